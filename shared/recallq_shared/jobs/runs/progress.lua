-- How a run's stages follow one another. Times inside a run are milliseconds since `run.started`.
-- A message that has left its queue, and whose stage is still unclaimed after this long, went down with a worker.
local RESEND_AFTER = 2000
local ENDED = {succeeded = true, failed = true, skipped = true}
local SPENT_ON = {queued = 'queue_wait', waiting_for_slot = 'slot_wait', running = 'run'}

local function load(id)
  local state = redis.call('HGET', 'rq:run:' .. id, 'state')
  return state and cmsgpack.unpack(state)
end

-- Any further fields of the run's hash, and their values, are written with it. Returns what was saved.
local function save(run, ...)
  local state = cmsgpack.pack(run)
  redis.call('HSET', 'rq:run:' .. run.id, 'state', state, ...)
  return state
end

local function held(stage)
  return stage.status == 'running' or stage.status == 'waiting_for_slot'
end

-- A stage that the run can do without stops early enough to leave time for those after it.
local function cutoff(run, stage)
  if not stage.stages_after then return run.deadline end
  return run.first_deadline - math.min(1000, 0.15 * run.first_deadline) * stage.stages_after
end

-- It happens now, unless an earlier time is given.
local function move(run, stage, status, at)
  local elapsed, counter = at or now - run.started, SPENT_ON[stage.status]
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

local function can_begin(run, place)
  local stage = run.stages[place]
  if stage.status ~= 'pending' then return false end
  if stage.companion then
    local leader = run.stages[place + 1]
    if leader.status == 'pending' or leader.status == 'queued' then return false end
  end
  for i = (stage.after_from or 0) + 1, stage.after_to or 0 do
    if not ENDED[run.stages[i].status] then return false end
  end
  return run.released
end

-- Send each stage that can begin, and `save` the run. Returns the milliseconds until a deadline or a lease falls due, and
-- what was saved. Its place in rq:due is moved only forward. If it comes up too early, the sweep puts it back.
local function go_on(run, ...)
  local due = run.next_deadline
  for place, stage in ipairs(run.stages) do
    if can_begin(run, place) then send(run, stage) end
    if held(stage) then due = math.min(due, stage.lease) end
    if stage.status == 'queued' then due = math.min(due, stage.since + RESEND_AFTER) end
    if not ENDED[stage.status] then due = math.min(due, cutoff(run, stage)) end
  end
  if due < (run.due or math.huge) then
    run.due = due
    redis.call('ZADD', 'rq:due', whole(run.started + due), run.id)
  end
  return due - (now - run.started), save(run, ...)
end
