-- What `step.lua` and `stage.lua` share. After the claim, any attempt but the one that holds the lease is ignored.
-- ARGV: action, run, stage, queue, slot holder, attempt (in a claim, the worker), the action's own, and a lease's seconds.
-- The holder is empty until the stage has asked for a slot. An action that may claim a stage begins its own arguments
-- with the queues that the worker serves. All but a claim end them with the stages that the worker has ended without a
-- report, each as its name, the milliseconds since, and its output; and then with how many those are.
local action, name, queue, holder = ARGV[1], ARGV[3], ARGV[4], ARGV[5]
local run, named = load(ARGV[2]), {}
for _, each in ipairs(run and not run.status and run.stages or {}) do named[each.name] = each end
local stage = named[name]

local function hold(its_run, wanted, worker, since)
  move(its_run, wanted, 'running', since)
  wanted.attempts, wanted.lease, wanted.worker = wanted.attempts + 1, now - its_run.started + LEASE, worker
end

-- End the stages that the worker reports late, begin those that it went on to, and return the outputs that are new.
-- Each call lists all of them again. If any has gone to another attempt, return false.
local function catch_up()
  local outputs, count_at = {}, #ARGV - 1
  for i = count_at - 3 * ARGV[count_at], count_at - 1, 3 do
    local ended, ago, output = named[ARGV[i]], ARGV[i + 1], ARGV[i + 2]
    if ended.attempts ~= 1 or not (held(ended) or ended.status == 'succeeded') then return false end
    if held(ended) then
      outputs[ended.name] = output
      move(run, ended, 'succeeded', math.max(now - run.started - ago, ended.since))
      for place, each in ipairs(run.stages) do
        if can_begin(run, place) then
          each.queued_at = ended.since
          hold(run, each, ended.worker, ended.since)
        end
      end
    end
  end
  return outputs
end

local function has_lease()
  local outputs = stage and catch_up()
  if not outputs or not held(stage) or stage.attempts ~= tonumber(ARGV[6]) then return false end
  for ended, output in pairs(action ~= 'finish' and outputs or {}) do
    redis.call('HSET', 'rq:run:' .. run.id, 'out:' .. ended, output)
  end
  return true
end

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
  hold(its_run, wanted, worker)
  local inputs, lost = {}, {}
  for i = (wanted.after_from or 0) + 1, wanted.after_to or 0 do
    local earlier = its_run.stages[i]
    local has_it = before and (earlier == before or ((before.after_from or 0) < i and i <= (before.after_to or 0)))
    local given = earlier.lost or not has_it and redis.call('HGET', 'rq:run:' .. its_run.id, 'out:' .. earlier.name)
    table.insert(earlier.lost and lost or inputs, {earlier.name, given})
  end
  return {wanted.name, wanted.queue, wanted.attempts, time_left(its_run, wanted), inputs, lost}
end

-- The stages that a worker may go on to without asking: all that are left of a run that it has just begun alone, if it
-- would be given each of them now. After a failure there are none, so that the next is blamed on the right stage.
local function ahead(its_run, first, companion)
  local stages = {}
  for _, each in ipairs(its_run.stages) do
    local is_given = each == first or each == companion
    if each.stages_after or each.attempts > (is_given and 1 or 0) then return {} end
    if not is_given then
      if each.status ~= 'pending' or not takes(its_run, each) then return {} end
      table.insert(stages, {each.name, each.queue})
    end
  end
  return stages
end

-- Returns what a `_Claim` is made from, with the leases of a queued stage and, if the worker takes it, its companion.
local function claim(its_run, wanted, worker)
  local leases = {give(its_run, wanted, worker)}
  local companion = take_next(its_run)
  if companion then leases[2] = give(its_run, companion, worker) end
  local plan, rest = redis.call('HGET', 'rq:run:' .. its_run.id, 'plan'), ahead(its_run, wanted, companion)
  go_on(its_run)
  return {its_run.id, its_run.first_job, plan, rest, leases}
end
