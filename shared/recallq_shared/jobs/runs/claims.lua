-- What `step.lua` and `stage.lua` share. After the claim, any attempt but the one that holds the lease is ignored.
-- ARGV: action, run, stage, queue, slot holder, attempt (in a claim, the worker), the action's own, and a lease's seconds.
-- The holder is empty until the stage has asked for a slot. An action that may claim a stage begins its own arguments
-- with the queues that the worker serves.
local action, name, queue, holder = ARGV[1], ARGV[3], ARGV[4], ARGV[5]
local run, stage = load(ARGV[2]), nil
for _, each in ipairs(run and not run.status and run.stages or {}) do
  if each.name == name then stage = each end
end
local has_lease = stage and held(stage) and stage.attempts == tonumber(ARGV[6])

-- The graph budget pays for all the time that any attempt of any graph stage has spent running.
local function time_left(its_run, of, has_slot)
  local elapsed, budget = now - its_run.started, its_run.graph_budget
  for _, each in ipairs(its_run.stages) do
    if each.queue == 'graph' then budget = budget - each.run - (each.status == 'running' and elapsed - each.since or 0) end
  end
  return {math.ceil(cutoff(its_run, of) - elapsed), math.ceil(budget), has_slot and 1 or 0}
end

-- A worker takes a stage without a message if it serves that queue and no task waits there.
local function takes(its_run, wanted)
  return now - its_run.started < cutoff(its_run, wanted) and string.find(ARGV[7], ' ' .. wanted.queue .. ' ', 1, true)
    and redis.call('EXISTS', queue_key(wanted.queue)) == 0
end

local function take_next(its_run)
  for place, each in ipairs(its_run.stages) do
    if can_begin(its_run, place) and takes(its_run, each) then
      mark_queued(its_run, each)
      return each
    end
  end
end

-- Returns what a `Lease` is made from. A worker that has just run a stage `before` has that stage's inputs and output.
local function give(its_run, wanted, worker, before)
  move(its_run, wanted, 'running')
  wanted.attempts, wanted.lease, wanted.worker = wanted.attempts + 1, now - its_run.started + LEASE, worker
  local inputs, lost = {}, {}
  for i = (wanted.after_from or 0) + 1, wanted.after_to or 0 do
    local earlier = its_run.stages[i]
    local has_it = before and (earlier == before or ((before.after_from or 0) < i and i <= (before.after_to or 0)))
    local given = earlier.lost or not has_it and redis.call('HGET', 'rq:run:' .. its_run.id, 'out:' .. earlier.name)
    table.insert(earlier.lost and lost or inputs, {earlier.name, given})
  end
  return {its_run.id, wanted.name, wanted.queue, wanted.attempts, time_left(its_run, wanted), its_run.first_job, inputs, lost}
end

-- Returns the plan, and the leases of a queued stage and of its companion, if the worker takes that too.
local function claim(its_run, wanted, worker)
  local reply = {redis.call('HGET', 'rq:run:' .. its_run.id, 'plan'), give(its_run, wanted, worker)}
  local companion = take_next(its_run)
  if companion then reply[3] = give(its_run, companion, worker) end
  go_on(its_run)
  return reply
end
