-- How a run begins and ends, and what happens when it is late. `progress.lua` has what lies between. Keys:
--   rq:job:ID            one caller's job: a table, in MessagePack
--   rq:run:ID            hash: `state` (another such table), `plan`, `out:STAGE`, and at last `result`
--   rq:due               unfinished runs, by when they must next be looked at
--   rq:asking            brains, by when they last began a run
--   rq:quiet             the last brain to begin a run with none waiting, until QUIET_LINGERS after that run
--   rq:brain:B:jobs      unfinished jobs, by deadline: what admission counts
--   rq:brain:B:waiting   runs that have not been released to the queues, oldest first
--   rq:brain:B:active    runs that have
--   rq:brain:B:runs      runs that the next purge must look at, because they may hold a query
--   rq:brain:B:about:P:X runs that succeeded in a period, by what an erasure may name: an item, a user, or `all`
--   rq:brain:B:erased    the epoch of the last erasure that has been purged
local KEPT = 15 * 60 * 1000
-- A run is cached for 20 minutes at most, and kept for KEPT after its last hit.
local LISTED = 40 * 60 * 1000
local LISTING_PERIOD = LISTED / 2
local MAX_ATTEMPTS = 3
local LATELY = 5000
local QUIET_LINGERS = 250

local function brain_key(run, name)
  return 'rq:brain:' .. run.brain .. ':' .. name
end

local function load_job(id)
  local job = redis.call('GET', 'rq:job:' .. id)
  return job and cmsgpack.unpack(job)
end

local function listing_prefix(run, period)
  return brain_key(run, 'about:' .. whole(period) .. ':')
end

-- A listing is a string of runs' IDs, all of one length. It only grows, and lapses whole.
local function list_under(run, labels)
  local period = math.floor(now / LISTING_PERIOD)
  local prefix, lapses = listing_prefix(run, period), whole((period + 1) * LISTING_PERIOD + LISTED)
  for _, label in ipairs(labels) do
    if redis.call('APPEND', prefix .. label, run.id) == #run.id then redis.call('PEXPIREAT', prefix .. label, lapses) end
  end
end

local function cache_key(key)
  return 'rq:cache:' .. (redis.call('GET', 'rq:cache') or 0) .. ':' .. key
end

local function still_on_queue(run, stage)
  local oldest = oldest_sent_at(stage.queue)
  return oldest and oldest < run.started + stage.sent_at + 1
end

-- A `Report` of jobs.py: an array in MessagePack, whose second to fourth members are in that form already.
local function report_of(id, job, state, result, wait)
  local ARRAY_OF_SIX, NIL = '\150', '\192'
  return ARRAY_OF_SIX .. cmsgpack.pack(id) .. job .. (state or NIL) .. (result or NIL) .. cmsgpack.pack(wait, now)
end

local function close_job(id, job, status, problem)
  job.status, job.finished, job.error, job.listeners = status, now, problem, nil
  local packed = cmsgpack.pack(job)
  redis.call('SET', 'rq:job:' .. id, packed, 'PX', KEPT)
  observe_job(id, job, problem)
  return packed
end

-- Jobs that have ended, and are sent to those who wait for them once their run is saved.
local unannounced = {}

-- A job is partial if it succeeded without a stage that failed.
local function end_job(id, status, problem, partial)
  local job = load_job(id)
  if not job or job.status then return end
  local listeners = job.listeners or {}
  job.partial = partial or nil
  table.insert(unannounced, {id = id, listeners = listeners, job = close_job(id, job, status, problem)})
  redis.call('ZREM', 'rq:brain:' .. whole(job.brain) .. ':jobs', id)
end

local function announce(state, result)
  for _, ended in ipairs(unannounced) do
    for channel in pairs(ended.listeners) do redis.call('PUBLISH', channel, report_of(ended.id, ended.job, state, result, 0)) end
  end
  unannounced = {}
end

-- A brain has only a small window of runs on the queues, so a flood waits in its own brain's list.
-- The window is halved while other brains are asking too, so that their tasks find a free core as well as a thread.
-- It is halved again while one with no backlog is being served.
local function window_of(run, backlog)
  local window = tonumber(redis.call('GET', 'rq:window') or 4) * run.width
  if backlog <= window or redis.call('ZCOUNT', 'rq:asking', now - LATELY, '+inf') < 2 then return window end
  local quiet = redis.call('GET', 'rq:quiet')
  return math.ceil(window / (quiet and quiet ~= run.brain and 4 or 2))
end

-- Send a run's first stages. The first for which `takes` holds is left to the caller, and returned.
local function begin(run, takes)
  redis.call('ZADD', brain_key(run, 'active'), run.started + run.deadline, run.id)
  run.released = true
  local taken
  for _, stage in ipairs(run.stages) do
    if not (stage.after_to or stage.companion) then
      -- Time spent in the brain's waiting list counts as queue wait.
      stage.status, stage.since, stage.queued_at = 'queued', 0, 0
      taken = taken or takes and takes(run, stage) and stage
      if stage == taken then mark_queued(run, stage) else send(run, stage) end
    end
  end
  return taken
end

-- Begin a new run, unless it must wait behind others.
local function release_at_once(run)
  if redis.call('EXISTS', brain_key(run, 'waiting')) == 1 then return false end
  redis.call('SET', 'rq:quiet', run.brain, 'PX', LATELY)
  if has_at_least(brain_key(run, 'active'), window_of(run, 0)) then return false end
  begin(run)
  return true
end

-- Begin as many of a brain's waiting runs as its window allows. Returns the stage that is left to the caller, if any,
-- and its run, which the caller must save.
local function release(brain_run, takes)
  local waiting, taken, its_run = brain_key(brain_run, 'waiting'), nil, nil
  local backlog = redis.call('LLEN', waiting)
  local window = backlog > 0 and window_of(brain_run, backlog)
  for _ = 1, backlog do
    if has_at_least(brain_key(brain_run, 'active'), window) then break end
    local run = load(redis.call('LPOP', waiting))
    if run and not run.status then
      local stage = begin(run, not taken and takes)
      if stage then taken, its_run = stage, run else go_on(run) end
    end
  end
  return taken, its_run
end

local function close_run(run, status, problem, result)
  local key, partial, needless = 'rq:run:' .. run.id, false, {}
  run.status = status
  for _, stage in ipairs(run.stages) do
    if not ENDED[stage.status] then
      move(run, stage, problem and problem.stage == stage.name and 'failed' or 'skipped')
    end
    partial = partial or (status == 'succeeded' and stage.status == 'failed')
    stage.after_from, stage.after_to, stage.stages_after, stage.companion, stage.lease, stage.sent_at = nil
    table.insert(needless, 'out:' .. stage.name)
    table.insert(needless, 'paid:' .. stage.name)
  end
  observe_stages(run.stages)
  -- The plan is kept only for an operator's retry of a job that did not succeed.
  if status == 'succeeded' and not run.keeps_plan then
    table.insert(needless, 'plan')
    redis.call('ZREM', brain_key(run, 'runs'), run.id)
  else
    redis.call('ZREMRANGEBYSCORE', brain_key(run, 'runs'), '-inf', now)
    redis.call('ZADD', brain_key(run, 'runs'), now + LISTED, run.id)
  end
  for id in pairs(run.jobs) do end_job(id, status, problem, partial) end
  run.jobs, run.first_job = {}, nil
  announce(save(run, unpack(result and {'result', result} or {})), result)
  redis.call('HDEL', key, unpack(needless))
  redis.call('PEXPIRE', key, KEPT)
  local pointers = redis.call('MGET', 'rq:shared:' .. run.key, 'rq:quiet')
  if pointers[1] == run.id then redis.call('DEL', 'rq:shared:' .. run.key) end
  if pointers[2] == run.brain then redis.call('PEXPIRE', 'rq:quiet', QUIET_LINGERS) end
  redis.call('ZREM', 'rq:due', run.id)
  redis.call('ZREM', brain_key(run, 'active'), run.id)
  if not run.released then redis.call('LREM', brain_key(run, 'waiting'), 1, run.id) end
end

local function end_run(run, status, problem)
  close_run(run, status, problem)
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
  if not stage.stages_after then return end_run(run, 'failed', problem) end
  move(run, stage, 'failed')
  stage.lost = problem.code
end

local function retry(run, stage, problem)
  if stage.attempts >= MAX_ATTEMPTS then return lose(run, stage, problem) end
  send(run, stage)
end

local function expire_jobs(run)
  local elapsed, late = now - run.started, nil
  for _, stage in ipairs(run.stages) do
    local follows_next = stage.companion and stage.status == 'pending'
    if not (ENDED[stage.status] or follows_next) then late = late or stage end
  end
  run.next_deadline = run.deadline
  for id, deadline in pairs(run.jobs) do
    if deadline <= elapsed then
      end_job(id, 'failed', out_of_time(late))
      run.jobs[id], run.keeps_plan = nil, true
    else
      run.next_deadline = math.min(run.next_deadline, deadline)
    end
  end
  if next(run.jobs) == nil then end_run(run, 'failed', out_of_time(late)) end
end

-- Do all that is due, save the run, and return the milliseconds until more will be, and what was saved.
local function advance(run)
  if not run.status then expire_jobs(run) end
  local elapsed = now - run.started
  for _, stage in ipairs(run.stages) do
    if run.status then return 0 end
    if stage.stages_after and not ENDED[stage.status] and elapsed >= cutoff(run, stage) then
      lose(run, stage, out_of_time(stage))
    elseif held(stage) and elapsed >= stage.lease then
      retry(run, stage, {status = 503, code = 'worker_lost', detail = 'The ' .. stage.name .. ' stage lost its worker '
        .. MAX_ATTEMPTS .. ' times and was set aside. See the logs of the ' .. stage.queue .. ' workers.'})
    elseif stage.status == 'queued' and elapsed - stage.since >= RESEND_AFTER then
      if still_on_queue(run, stage) then move(run, stage, 'queued') else send(run, stage) end
    end
  end
  if run.status then return 0 end
  local wait, state = go_on(run)
  announce(state)
  return wait, state
end

-- A job as the API shows it, once all that is due has been done. False if Redis has lost it.
local function report(id, with_result)
  local packed = redis.call('GET', 'rq:job:' .. id)
  if not packed then return false end
  local job, wait = cmsgpack.unpack(packed), 0
  if not job.status then
    local run = load(job.run)
    if not run then return false end
    wait = advance(run)
    packed = redis.call('GET', 'rq:job:' .. id)
  end
  local stored = redis.call('HMGET', 'rq:run:' .. job.run, 'state', unpack(with_result and {'result'} or {}))
  return report_of(id, packed, stored[1], stored[2], wait)
end
