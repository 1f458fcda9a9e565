-- What a worker does to a stage. After the claim, any attempt but the one that holds the lease is ignored.
-- ARGV: action, run, stage, queue, slot holder, attempt (in a claim, the worker), the action's own, and a lease's seconds.
-- The holder is empty until the stage has asked for a slot.
local action, name, queue, holder = ARGV[1], ARGV[3], ARGV[4], ARGV[5]
local run = load(ARGV[2])
local LAST_WORDS = {succeed = true, overrun = true, retry = true, fail = true, abandon = true, restart = true}

-- The slot is renewed even if the run has ended, because the worker's SQL statement may still be running.
local has_slot = action == 'renew' and holder ~= '' and extend_slot(queue, holder, tonumber(ARGV[7]))
if holder ~= '' and LAST_WORDS[action] then release_slot(queue, holder) end
if not run or run.status or action == 'abandon' then return false end
local stage, key, elapsed = find(run, name), 'rq:run:' .. run.id, now - run.started

local function time_left(its_run, of)
  return {whole(cutoff(its_run, of) - (now - its_run.started)), whole(graph_left(its_run)), has_slot and 1 or 0}
end

-- Give a queued stage to a worker.
-- A worker that has just run a stage `before` it has the plan, and that stage's inputs and output.
local function claim(its_run, wanted, worker, before)
  move(its_run, wanted, 'running')
  wanted.attempts, wanted.lease, wanted.worker = wanted.attempts + 1, now - its_run.started + LEASE, worker
  advance(its_run)
  if its_run.status or not held(wanted) then return false end
  local its_key, inputs, lost = 'rq:run:' .. its_run.id, {}, {}
  for earlier in pairs(wanted.after or {}) do
    local code = find(its_run, earlier).lost
    local has_it = before and (earlier == before.name or (before.after or {})[earlier])
    table.insert(code and lost or inputs, {earlier, code or not has_it and redis.call('HGET', its_key, 'out:' .. earlier)})
  end
  local plan = not before and redis.call('HGET', its_key, 'plan')
  return {its_run.id, wanted.name, wanted.queue, wanted.attempts, time_left(its_run, wanted), its_run.first_job, plan, inputs, lost}
end

if action == 'claim' then return stage.status == 'queued' and claim(run, stage, ARGV[6]) end

if not held(stage) or stage.attempts ~= tonumber(ARGV[6]) then return false end

if action == 'renew' or action == 'take_slot' then
  if action == 'take_slot' then
    has_slot = take_slot(queue, holder, tonumber(ARGV[7]))
    move(run, stage, has_slot and 'running' or 'waiting_for_slot')
  end
  stage.lease = elapsed + LEASE
  save(run)
  return time_left(run, stage)
end

-- An empty mark is stored before the embedding service is called, and the vector replaces it afterwards.
if action == 'pay' then
  return {redis.call('HSETNX', key, 'paid:' .. name, ''), redis.call('HGET', key, 'paid:' .. name)}
end
if action == 'paid' then
  return redis.call('HSET', key, 'paid:' .. name, ARGV[7])
end

if action == 'succeed' then
  move(run, stage, 'succeeded')
  -- The worker takes a next stage itself if it serves that queue and no task waits there. That spares a message and a claim.
  local output, queues = ARGV[7], cmsgpack.unpack(ARGV[8])
  local function takes(each)
    return queues[each.queue] and redis.call('EXISTS', queue_key(each.queue)) == 0
  end

  if stage == run.stages[#run.stages] then
    local cache_until, labels = tonumber(ARGV[9]), cmsgpack.unpack(ARGV[10])
    table.insert(labels, 'all')
    labels[#labels + 1] = run.user
    list_under(run, labels)
    if run.caches and cache_until > now then
      redis.call('SET', cache_key(run.key), run.id, 'PXAT', whole(cache_until - 1))
    end
    for id, deadline in pairs(run.jobs) do
      if deadline < elapsed then
        end_job(id, 'failed', out_of_time({name = name, queue = stage.queue, status = 'running'}))
        run.keeps_plan = true
      end
    end
    close_run(run, 'succeeded', nil, output)
    local first, next_run = release(run, takes)
    return first and claim(next_run, first, stage.worker) or false
  end
  redis.call('HSET', key, 'out:' .. name, output)
  for _, each in ipairs(run.stages) do
    if each.status == 'pending' and ready(run, each) and takes(each) then
      mark_queued(run, each)
      return claim(run, each, stage.worker, stage)
    end
  end
elseif action == 'overrun' then
  -- A job that joined since the claim may have brought more time.
  if cutoff(run, stage) - elapsed > 50 then retry(run, stage, out_of_time(stage)) else lose(run, stage, out_of_time(stage)) end
elseif action == 'restart' then
  -- Every stage runs again, on a new plan. A query embedding that was paid for is kept.
  run.latest_epoch, run.caches = tonumber(ARGV[8]), false
  redis.call('HSET', key, 'plan', ARGV[7])
  for _, each in ipairs(run.stages) do
    redis.call('HDEL', key, 'out:' .. each.name)
    move(run, each, 'pending')
    each.lost = nil
  end
elseif action == 'retry' then
  retry(run, stage, cjson.decode(ARGV[7]))
else
  lose(run, stage, cjson.decode(ARGV[7]))
end
advance(run)
return false
