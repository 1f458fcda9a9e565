-- The state machine of a run. Keys:
--   rq:job:ID            hash: one caller's job
--   rq:run:ID            hash: `state` (a table, in MessagePack), `plan`, `out:STAGE`, and then `result`, `round_state` and `rests_on`
--   rq:due               unfinished runs, by when they must next be looked at
--   rq:asking            brains, by when they last began a run
--   rq:quiet             the last brain to begin a run with none waiting, until QUIET_LINGERS after that run
--   rq:brain:B:jobs      unfinished jobs, by deadline: what admission counts
--   rq:brain:B:waiting   runs that have not been released to the queues, oldest first
--   rq:brain:B:active    runs that have
--   rq:brain:B:runs      runs that the next purge must look at, because they may hold a query
--   rq:brain:B:about:X   runs by what an erasure may name: an item's ID, a user's digest, or `all`
--   rq:brain:B:erased    the epoch of the last erasure that has been purged
-- Times inside a run are milliseconds since `run.started`.
local KEPT = 15 * 60 * 1000
-- A run is cached for 20 minutes at most, and kept for KEPT after its last hit.
local LISTED = 40 * 60 * 1000
local MAX_ATTEMPTS = 3
-- A message that has left its queue, and whose stage is still unclaimed after this long, went down with a worker.
local RESEND_AFTER = 2000
local LATELY = 5000
local QUIET_LINGERS = 250
local ENDED = {succeeded = true, failed = true, skipped = true}
local SPENT_ON = {queued = 'queue_wait', waiting_for_slot = 'slot_wait', running = 'run'}

local function brain_key(run, name)
  return 'rq:brain:' .. run.brain .. ':' .. name
end

local function load(id)
  local state = redis.call('HGET', 'rq:run:' .. id, 'state')
  return state and cmsgpack.unpack(state)
end

local function find(run, name)
  for _, stage in ipairs(run.stages) do
    if stage.name == name then return stage end
  end
end

local function keep(run, milliseconds)
  redis.call('PEXPIRE', 'rq:run:' .. run.id, whole(milliseconds))
  redis.call('ZADD', brain_key(run, 'runs'), now + milliseconds, run.id)
end

local function list_under(run, label)
  local key = brain_key(run, 'about:' .. label)
  redis.call('ZREMRANGEBYSCORE', key, '-inf', now)
  redis.call('ZADD', key, now + LISTED, run.id)
  redis.call('PEXPIRE', key, LISTED)
end

local function cache_key(key)
  return 'rq:cache:' .. (redis.call('GET', 'rq:cache') or 0) .. ':' .. key
end

local function held(stage)
  return stage.status == 'running' or stage.status == 'waiting_for_slot'
end

-- The graph budget pays for all the time that any attempt of any graph stage has spent running.
local function graph_left(run)
  local left = run.graph_budget
  for _, stage in ipairs(run.stages) do
    if stage.queue == 'graph' then
      left = left - stage.run - (stage.status == 'running' and now - run.started - stage.since or 0)
    end
  end
  return left
end

-- An optional stage stops early enough to leave time for those after it.
local function cutoff(run, stage)
  if not stage.optional then return run.deadline end
  return run.first_deadline - math.min(1000, 0.15 * run.first_deadline) * (stage.stages_after or 1)
end

local function move(run, stage, status)
  local elapsed, counter = now - run.started, SPENT_ON[stage.status]
  if counter then stage[counter] = stage[counter] + elapsed - stage.since end
  stage.status, stage.since = status, elapsed
end

local function mark_queued(run, stage)
  move(run, stage, 'queued')
  stage.queued_at, stage.sent_at = stage.queued_at or stage.since, stage.since
end

local function send(run, stage)
  mark_queued(run, stage)
  enqueue(stage.queue, run.id, cjson.encode({run.id, stage.name, run.brain}))
end

local function still_on_queue(run, stage)
  local oldest = oldest_sent_at(stage.queue)
  return oldest and oldest < run.started + stage.sent_at + 1
end

-- A job is partial if it succeeded without a stage that failed.
local function end_job(id, status, problem, partial)
  local key = 'rq:job:' .. id
  local job = redis.call('HMGET', key, 'status', 'brain', 'submitted', 'cached')
  if job[1] or not job[2] then return end
  redis.call('HSET', key, 'status', status, 'finished', now, 'error', problem and cjson.encode(problem) or '')
  if partial then redis.call('HSET', key, 'partial', 1) end
  redis.call('PEXPIRE', key, KEPT)
  redis.call('ZREM', 'rq:brain:' .. job[2] .. ':jobs', id)
  observe_job(status, job[4] == '1', now - job[3], id, problem, partial)
  if job[4] ~= '1' then redis.call('PUBLISH', 'rq:done', id) end
end

local function save(run, due)
  redis.call('HSET', 'rq:run:' .. run.id, 'state', cmsgpack.pack(run))
  if due then redis.call('ZADD', 'rq:due', run.started + due, run.id) end
end

-- A brain has only a small window of runs on the queues, so a flood waits in its own brain's list.
-- The window is halved while other brains are asking too, so that their tasks find a free core as well as a thread.
-- It is halved again while one with no backlog is being served.
local function release(brain_run)
  local waiting, active = brain_key(brain_run, 'waiting'), brain_key(brain_run, 'active')
  local window = tonumber(redis.call('GET', 'rq:window') or 4) * brain_run.width
  if redis.call('LLEN', waiting) > window and redis.call('ZCOUNT', 'rq:asking', now - LATELY, '+inf') > 1 then
    local quiet = tonumber(redis.call('GET', 'rq:quiet'))
    window = math.ceil(window / (quiet and quiet ~= brain_run.brain and 4 or 2))
  end
  redis.call('ZREMRANGEBYSCORE', active, '-inf', now)
  while redis.call('ZCARD', active) < window do
    local id = redis.call('LPOP', waiting)
    if not id then return end
    local run = load(id)
    if run and not run.status then
      redis.call('ZADD', active, run.started + run.deadline, id)
      run.released = true
      for _, stage in ipairs(run.stages) do
        if not stage.after then
          -- Time spent in the brain's waiting list counts as queue wait.
          stage.status, stage.since, stage.queued_at = 'queued', 0, 0
          send(run, stage)
        end
      end
      save(run, math.min(run.deadline / 2, now - run.started + RESEND_AFTER))
      redis.call('ZADD', 'rq:due', 'LT', run.started + run.next_deadline, id)
    end
  end
end

local function end_run(run, status, problem)
  local key = 'rq:run:' .. run.id
  local partial = false
  run.status = status
  for _, stage in ipairs(run.stages) do
    if not ENDED[stage.status] then
      move(run, stage, problem and problem.stage == stage.name and 'failed' or 'skipped')
    end
    partial = partial or (status == 'succeeded' and stage.status == 'failed')
    observe_stage(stage)
    redis.call('HDEL', key, 'out:' .. stage.name, 'paid:' .. stage.name)
  end
  for id in pairs(run.jobs) do end_job(id, status, problem, partial) end
  run.jobs = {}
  save(run)
  keep(run, KEPT)
  if redis.call('GET', 'rq:shared:' .. run.key) == run.id then redis.call('DEL', 'rq:shared:' .. run.key) end
  if tonumber(redis.call('GET', 'rq:quiet')) == run.brain then redis.call('PEXPIRE', 'rq:quiet', QUIET_LINGERS) end
  redis.call('ZREM', 'rq:due', run.id)
  redis.call('ZREM', brain_key(run, 'active'), run.id)
  if not run.released then redis.call('LREM', brain_key(run, 'waiting'), 1, run.id) end
  release(run)
end

local function out_of_time(stage)
  local doing = {
    pending = 'waiting behind other recalls of this brain', queued = 'waiting for a worker',
    waiting_for_slot = 'waiting for a read slot', running = 'still running',
  }
  return {
    status = 504, code = 'deadline_exceeded', stage = stage.name,
    detail = 'The deadline passed while the ' .. stage.name .. ' stage was ' .. doing[stage.status]
      .. '. Try again, allow more time, or see whether the ' .. stage.queue .. ' queue needs more workers or slots.',
  }
end

local function lose(run, stage, problem)
  problem.stage = stage.name
  if not stage.optional then return end_run(run, 'failed', problem) end
  move(run, stage, 'failed')
  stage.lost = problem.code
end

local function retry(run, stage, problem)
  if stage.attempts >= MAX_ATTEMPTS then return lose(run, stage, problem) end
  send(run, stage)
end

local function ready(run, stage)
  for name in pairs(stage.after or {}) do
    if not ENDED[find(run, name).status] then return false end
  end
  return run.released
end

local function expire_jobs(run)
  local elapsed, late = now - run.started, nil
  for _, stage in ipairs(run.stages) do
    if not ENDED[stage.status] then late = late or stage end
  end
  run.next_deadline = run.deadline
  for id, deadline in pairs(run.jobs) do
    if deadline <= elapsed then
      end_job(id, 'failed', out_of_time(late))
      run.jobs[id] = nil
    else
      run.next_deadline = math.min(run.next_deadline, deadline)
    end
  end
  if next(run.jobs) == nil then end_run(run, 'failed', out_of_time(late)) end
end

-- Do all that is due, save the run, and return the milliseconds until more will be.
local function advance(run)
  if not run.status then expire_jobs(run) end
  local elapsed, due = now - run.started, run.next_deadline
  for _, stage in ipairs(run.stages) do
    if run.status then return 0 end
    if stage.optional and not ENDED[stage.status] and elapsed >= cutoff(run, stage) then
      lose(run, stage, out_of_time(stage))
    elseif held(stage) and elapsed >= stage.lease then
      retry(run, stage, {status = 503, code = 'worker_lost', detail = 'The ' .. stage.name .. ' stage lost its worker '
        .. MAX_ATTEMPTS .. ' times and was set aside. See the logs of the ' .. stage.queue .. ' workers.'})
    elseif stage.status == 'pending' and ready(run, stage) then
      send(run, stage)
    elseif stage.status == 'queued' and elapsed - stage.since >= RESEND_AFTER then
      if still_on_queue(run, stage) then move(run, stage, 'queued') else send(run, stage) end
    end
    if held(stage) then due = math.min(due, stage.lease) end
    if stage.status == 'queued' then due = math.min(due, stage.since + RESEND_AFTER) end
    if stage.optional and not ENDED[stage.status] then due = math.min(due, cutoff(run, stage)) end
  end
  if run.status then return 0 end
  save(run, due)
  return due - elapsed
end

-- A job as the API shows it: its hash, its run's state, result and `RoundState`, and when to look again.
local function report(id, with_result)
  local key = 'rq:job:' .. id
  local job = redis.call('HMGET', key, 'run', 'status')
  if not job[1] then return false end
  local wait = 0
  if not job[2] then
    local run = load(job[1])
    if not run then return false end
    wait = advance(run)
  end
  local fields = with_result and {'state', 'result', 'round_state', 'rests_on'} or {'state'}
  return {redis.call('HGETALL', key), redis.call('HMGET', 'rq:run:' .. job[1], unpack(fields)), whole(wait), whole(now)}
end
