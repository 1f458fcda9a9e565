-- Admit a job: answer it from the cache, join it to an equal run, or start a new one.
local submission, plan = cjson.decode(ARGV[1]), ARGV[2]
local id, job = submission.id, submission.job
local unfinished, shared_key = brain_key(submission, 'jobs'), 'rq:shared:' .. submission.key
local known = redis.call('MGET', 'rq:job:' .. id, brain_key(submission, 'erased'), shared_key)

-- redis-py sends a command again if the connection breaks, so this may be the second time.
if known[1] then return report(id, true) end

if submission.idempotency_key then
  local first = redis.call('HMGET', 'rq:idempotent:' .. submission.idempotency_key, 'job', 'request')
  if first[1] then
    if first[2] ~= submission.request_digest then return {'mismatch'} end
    return report(first[1], true)
  end
end

-- A purge has cleared Redis since the API read the brain. This plan is older than the erasure, and would be missed.
if job.latest_epoch < tonumber(known[2] or 0) then return {'erased'} end

local cached_run = not submission.fresh and redis.call('GET', cache_key(submission.key))
local run = cached_run and load(cached_run)
job.cached = run and true or false
if not job.cached then
  local most = submission.max_waiting
  if has_at_least(unfinished, most) and has_at_least(unfinished, most + redis.call('ZCARD', brain_key(submission, 'active'))) then
    tally({refused = 1})
    return {'full'}
  end
  run = not submission.fresh and known[3] and load(known[3])
  -- A run that may drop channels times them by its first job's deadline, so only jobs with that deadline can share it.
  if run and run.stages[1].stages_after and submission.deadline ~= run.first_deadline then run = nil end
end

job.shared = run and not job.cached or false
if not run then
  run = {
    id = job.run, brain = submission.brain, latest_epoch = job.latest_epoch, key = submission.key, started = math.floor(now),
    deadline = submission.deadline, next_deadline = submission.deadline, graph_budget = submission.graph_budget, width = submission.width,
    first_deadline = submission.deadline, stages = submission.stages, jobs = {}, first_job = id, caches = not submission.fresh,
    user = job.user,
  }
  for _, stage in ipairs(run.stages) do
    stage.status, stage.attempts, stage.queue_wait, stage.slot_wait, stage.run = 'pending', 0, 0, 0, 0
  end
  redis.call('HSET', 'rq:run:' .. run.id, 'plan', plan)
  redis.call('ZADD', 'rq:asking', now, run.brain)
end

job.run, job.submitted, job.deadline = run.id, now, now + submission.deadline
redis.call('ZADD', 'rq:jobs', now, id)
redis.call('PEXPIRE', 'rq:run:' .. run.id, KEPT + 90000)
if submission.idempotency_key then
  local key = 'rq:idempotent:' .. submission.idempotency_key
  redis.call('HSET', key, 'job', id, 'request', submission.request_digest)
  redis.call('PEXPIRE', key, KEPT)
end

-- For usage/batches.lua, which takes these counts to PostgreSQL.
if job.kind == 'recall' or job.kind == 'followups' then
  local counted = submission.brain .. ':' .. math.floor(clock[1] / 86400)
  if redis.call('HINCRBY', 'rq:usage', counted .. ':recalls', '1') == 1 then
    redis.call('HSETNX', 'rq:usage', 'id', string.format('%.3f', now))
  end
  if job.cached then redis.call('HINCRBY', 'rq:usage', counted .. ':cache_hits', '1') end
end

if job.cached then
  close_job(id, job, 'succeeded')
  return report(id, true)
end

local deadline = job.shared and now - run.started + submission.deadline or submission.deadline
run.jobs[id] = deadline
run.deadline = math.max(run.deadline, deadline)
local packed = cmsgpack.pack(job)
redis.call('SET', 'rq:job:' .. id, packed, 'PX', whole(KEPT + submission.deadline))
redis.call('ZADD', unfinished, job.deadline, id)
redis.call('ZADD', brain_key(run, 'runs'), now + LISTED, run.id)
if not submission.fresh then redis.call('SET', shared_key, run.id, 'PX', whole(submission.deadline)) end
if not job.shared and not release_at_once(run) then
  save(run)
  redis.call('RPUSH', brain_key(run, 'waiting'), run.id)
  release(run)
  return report(id, true)
end
local wait, state = advance(run)
return run.status and report(id, true) or report_of(id, packed, state, nil, wait)
