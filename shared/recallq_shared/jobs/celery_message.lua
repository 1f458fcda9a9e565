-- The only Lua that knows what a Celery message looks like. It runs before every script, after `broker.lua`.
-- The workers' side is `recallq_workers/runtime/celery_adapter.py`, and `test_celery_adapter.py` compares the
-- message with one that Celery makes.

-- The list that Celery knows the queue by.
local function queue_key(queue)
  return 'rq:queue:' .. queue
end

local messages_sent = 0

-- Put a task on its queue, in version 2 of Celery's message protocol. Sent from here, the
-- message and the state that calls for it are one atomic step, and no crash falls between them.
local function enqueue(queue, label, arguments)
  messages_sent = messages_sent + 1
  local id = label .. '-' .. clock[1] .. '-' .. clock[2] .. '-' .. whole(messages_sent)
  redis.call('LPUSH', queue_key(queue), cjson.encode({
    body = '[' .. arguments .. ',{},{}]',
    ['content-type'] = 'application/json',
    ['content-encoding'] = 'utf-8',
    headers = {lang = 'py', task = 'recallq.' .. queue, id = id, argsrepr = arguments, kwargsrepr = '{}', sent_at = now},
    properties = {correlation_id = id, delivery_tag = id, delivery_info = {exchange = '', routing_key = queue_key(queue)}},
  }))
end

-- When the oldest message on a queue was sent, or nil if the queue is empty.
local function oldest_sent_at(queue)
  local oldest = redis.call('LINDEX', queue_key(queue), -1)
  return oldest and (cjson.decode(oldest).headers.sent_at or 0) or nil
end
