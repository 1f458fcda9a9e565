-- Runs before every script. Redis's clock is the fleet's only one for leases and deadlines.
local clock = redis.call('TIME')
local now = clock[1] * 1000 + clock[2] / 1000

local function whole(number)
  return string.format('%d', math.ceil(number))
end

-- Put a task on its queue, in version 2 of Celery's message protocol. Sent from here, the
-- message and the state that calls for it are one atomic step, and no crash falls between them.
local function enqueue(queue, label, arguments)
  local id = label .. '-' .. redis.call('INCR', 'rq:messages') .. '-' .. clock[2]
  redis.call('LPUSH', queue, cjson.encode({
    body = '[' .. arguments .. ',{},{}]',
    ['content-type'] = 'application/json',
    ['content-encoding'] = 'utf-8',
    headers = {lang = 'py', task = 'recallq.' .. queue, id = id, argsrepr = arguments, kwargsrepr = '{}', sent_at = now},
    properties = {correlation_id = id, delivery_tag = id, delivery_info = {exchange = '', routing_key = queue}},
  }))
end
