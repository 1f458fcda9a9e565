-- Admit a job: answer it from the cache, join it to an equal run, or start a new one.
local order, plan = cjson.decode(ARGV[1]), ARGV[2]
local job_key = 'rq:job:' .. order.job
local unfinished = brain_key(order, 'jobs')

-- redis-py sends a command again if the connection breaks, so this may be the second time.
if redis.call('EXISTS', job_key) == 1 then return {order.job, report(order.job, true)} end

if order.idempotency_key then
  local first = redis.call('HMGET', 'rq:idempotent:' .. order.idempotency_key, 'job', 'request')
  if first[1] then
    return first[2] == order.request_digest and {first[1], report(first[1], true)} or 'mismatch'
  end
end

-- A purge has been through since the API read the brain, and would not come back for this plan.
if order.head < tonumber(redis.call('GET', brain_key(order, 'erased')) or 0) then return 'erased' end

local function reusable(pointer)
  local id = not order.fresh and redis.call('GET', pointer)
  return id and load(id)
end

local run = reusable(cache_key(order.key))
local cached = run and true
if not cached then
  redis.call('ZREMRANGEBYSCORE', unfinished, '-inf', now)
  if redis.call('ZCARD', unfinished) - redis.call('ZCARD', brain_key(order, 'active')) >= order.max_waiting then
    tally('refused')
    return 'full'
  end
  tally('cache:miss')
  run = reusable('rq:shared:' .. order.key)
  -- A run that may drop channels times them by its own deadline, so it serves only jobs that allow as long.
  if run and run.stages[1].optional and order.deadline ~= run.first_deadline then run = nil end
end

local shared = run and not cached
if not run then
  run = {
    id = order.run, brain = order.brain, head = order.head, key = order.key, started = math.floor(now),
    deadline = order.deadline, next_deadline = order.deadline, graph_budget = order.graph_budget, width = order.width,
    first_deadline = order.deadline, stages = order.stages, jobs = {}, first_job = order.job, caches = not order.fresh,
  }
  for _, stage in ipairs(run.stages) do
    stage.status, stage.attempts, stage.queue_wait, stage.slot_wait, stage.run = 'pending', 0, 0, 0, 0
  end
  redis.call('HSET', 'rq:run:' .. run.id, 'plan', plan)
  redis.call('ZREMRANGEBYSCORE', brain_key(run, 'runs'), '-inf', now)
  redis.call('RPUSH', brain_key(run, 'waiting'), run.id)
  redis.call('ZADD', 'rq:asking', now, run.brain)
end

redis.call('HSET', job_key, 'kind', order.kind, 'run', run.id, 'brain', order.brain, 'brain_name', order.brain_name,
  'token', order.token, 'head', order.head, 'submitted', now, 'deadline', now + order.deadline,
  'cached', cached and 1 or 0, 'shared', shared and 1 or 0)
redis.call('ZADD', 'rq:jobs', now, order.job)
redis.call('ZREMRANGEBYSCORE', 'rq:jobs', '-inf', now - KEPT)
keep(run, KEPT + 90000)
if order.idempotency_key then
  local key = 'rq:idempotent:' .. order.idempotency_key
  redis.call('HSET', key, 'job', order.job, 'request', order.request_digest)
  redis.call('PEXPIRE', key, KEPT)
end

if cached then
  end_job(order.job, 'succeeded')
else
  local deadline = shared and now - run.started + order.deadline or order.deadline
  run.jobs[order.job] = deadline
  run.deadline = math.max(run.deadline, deadline)
  redis.call('PEXPIRE', job_key, whole(KEPT + order.deadline))
  redis.call('ZADD', unfinished, now + order.deadline, order.job)
  if not order.fresh then redis.call('SET', 'rq:shared:' .. run.key, run.id, 'PX', whole(order.deadline)) end
  save(run)
  release(run)
end
return {order.job, report(order.job, true)}
