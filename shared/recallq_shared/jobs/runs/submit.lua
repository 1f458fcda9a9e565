-- Admit a job: answer it from the cache, join it to an equal run, or start a new one.
local submission, plan = cjson.decode(ARGV[1]), ARGV[2]
local job_key = 'rq:job:' .. submission.job
local unfinished = brain_key(submission, 'jobs')

-- redis-py sends a command again if the connection breaks, so this may be the second time.
if redis.call('EXISTS', job_key) == 1 then return {submission.job, report(submission.job, true)} end

if submission.idempotency_key then
  local first = redis.call('HMGET', 'rq:idempotent:' .. submission.idempotency_key, 'job', 'request')
  if first[1] then
    return first[2] == submission.request_digest and {first[1], report(first[1], true)} or 'mismatch'
  end
end

-- A purge has cleared Redis since the API read the brain. This plan is older than the erasure, and would be missed.
if submission.latest_epoch < tonumber(redis.call('GET', brain_key(submission, 'erased')) or 0) then return 'erased' end

local function reusable(pointer)
  local id = not submission.fresh and redis.call('GET', pointer)
  return id and load(id)
end

local run = reusable(cache_key(submission.key))
local cached = run and true
if not cached then
  redis.call('ZREMRANGEBYSCORE', unfinished, '-inf', now)
  if redis.call('ZCARD', unfinished) - redis.call('ZCARD', brain_key(submission, 'active')) >= submission.max_waiting then
    tally('refused')
    return 'full'
  end
  tally('cache:miss')
  run = reusable('rq:shared:' .. submission.key)
  -- A run that may drop channels times them by its first job's deadline, so only jobs with that deadline can share it.
  if run and run.stages[1].optional and submission.deadline ~= run.first_deadline then run = nil end
end

local shared = run and not cached
if not run then
  run = {
    id = submission.run, brain = submission.brain, latest_epoch = submission.latest_epoch, key = submission.key, started = math.floor(now),
    deadline = submission.deadline, next_deadline = submission.deadline, graph_budget = submission.graph_budget, width = submission.width,
    first_deadline = submission.deadline, stages = submission.stages, jobs = {}, first_job = submission.job, caches = not submission.fresh,
    user = submission.user,
  }
  for _, stage in ipairs(run.stages) do
    stage.status, stage.attempts, stage.queue_wait, stage.slot_wait, stage.run = 'pending', 0, 0, 0, 0
  end
  redis.call('HSET', 'rq:run:' .. run.id, 'plan', plan)
  redis.call('ZREMRANGEBYSCORE', brain_key(run, 'runs'), '-inf', now)
  if redis.call('RPUSH', brain_key(run, 'waiting'), run.id) == 1 then redis.call('SET', 'rq:quiet', run.brain, 'PX', LATELY) end
  list_under(run, 'all')
  if run.user then list_under(run, run.user) end
  redis.call('ZADD', 'rq:asking', now, run.brain)
end

redis.call('HSET', job_key, 'kind', submission.kind, 'run', run.id, 'brain', submission.brain, 'brain_name', submission.brain_name,
  'token', submission.token, 'latest_epoch', submission.latest_epoch, 'submitted', now, 'deadline', now + submission.deadline,
  'cached', cached and 1 or 0, 'shared', shared and 1 or 0, 'stamp', submission.stamp)
if submission.user then redis.call('HSET', job_key, 'user', submission.user) end
redis.call('ZADD', 'rq:jobs', now, submission.job)
redis.call('ZREMRANGEBYSCORE', 'rq:jobs', '-inf', now - KEPT)
keep(run, KEPT + 90000)
if submission.idempotency_key then
  local key = 'rq:idempotent:' .. submission.idempotency_key
  redis.call('HSET', key, 'job', submission.job, 'request', submission.request_digest)
  redis.call('PEXPIRE', key, KEPT)
end

-- For usage/batches.lua, which takes these counts to PostgreSQL.
if submission.kind == 'recall' or submission.kind == 'followups' then
  local counted = submission.brain .. ':' .. math.floor(clock[1] / 86400)
  redis.call('HSETNX', 'rq:usage', 'id', string.format('%.3f', now))
  redis.call('HINCRBY', 'rq:usage', counted .. ':recalls', 1)
  if cached then redis.call('HINCRBY', 'rq:usage', counted .. ':cache_hits', 1) end
end

if cached then
  end_job(submission.job, 'succeeded')
else
  local deadline = shared and now - run.started + submission.deadline or submission.deadline
  run.jobs[submission.job] = deadline
  run.deadline = math.max(run.deadline, deadline)
  redis.call('PEXPIRE', job_key, whole(KEPT + submission.deadline))
  redis.call('ZADD', unfinished, now + submission.deadline, submission.job)
  if not submission.fresh then redis.call('SET', 'rq:shared:' .. run.key, run.id, 'PX', whole(submission.deadline)) end
  save(run)
  release(run)
end
return {submission.job, report(submission.job, true)}
