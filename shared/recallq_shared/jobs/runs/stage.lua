-- What a worker does to a stage. After the claim, any attempt but the one that holds the lease is ignored.
-- ARGV: action, run, stage, queue, slot holder, attempt (in a claim, the worker), the action's own, and a lease's seconds.
local action, run, name, queue, holder = ARGV[1], load(ARGV[2]), ARGV[3], ARGV[4], ARGV[5]
local LAST_WORDS = {succeed = true, overrun = true, retry = true, fail = true, abandon = true, restart = true}

-- The slot is renewed even if the run has ended, because the worker's SQL statement may still be running.
local has_slot = action == 'renew' and extend_slot(queue, holder, tonumber(ARGV[7]))
if LAST_WORDS[action] then release_slot(queue, holder) end
if not run or run.status or action == 'abandon' then return false end
local stage, key, elapsed = find(run, name), 'rq:run:' .. run.id, now - run.started

local function time_left(of)
  return {whole(cutoff(run, of) - elapsed), whole(graph_left(run)), has_slot and 1 or 0}
end

-- Give a queued stage to a worker, and a read slot with it if it may take one of the queue's `slots`.
local function claim(wanted, worker, slots)
  move(run, wanted, 'running')
  wanted.attempts, wanted.lease, wanted.worker = wanted.attempts + 1, elapsed + LEASE, worker
  advance(run)
  if run.status or not held(wanted) then return false end
  holder = table.concat({run.brain, run.first_job, wanted.name, wanted.attempts, worker}, ' ')
  has_slot = slots > 0 and take_slot(wanted.queue, holder, slots)
  local inputs, lost = {}, {}
  for before in pairs(wanted.after or {}) do
    local output = redis.call('HGET', key, 'out:' .. before)
    table.insert(output and inputs or lost, {before, output or find(run, before).lost})
  end
  local plan = redis.call('HGET', key, 'plan')
  return {wanted.name, wanted.queue, wanted.attempts, time_left(wanted), run.first_job, holder, plan, inputs, lost}
end

-- A stage that has just become ready and is on one of these queues, unless other tasks are waiting there.
local function next_on(queues)
  for _, each in ipairs(run.stages) do
    if each.status == 'pending' and queues[each.queue] and ready(run, each) and redis.call('LLEN', queue_key(each.queue)) == 0 then
      return each
    end
  end
end

if action == 'claim' then return stage.status == 'queued' and claim(stage, ARGV[6], tonumber(ARGV[7])) end

if not held(stage) or stage.attempts ~= tonumber(ARGV[6]) then return false end

if action == 'renew' or action == 'take_slot' then
  if action == 'take_slot' then
    has_slot = take_slot(queue, holder, tonumber(ARGV[7]))
    move(run, stage, has_slot and 'running' or 'waiting_for_slot')
  end
  stage.lease = elapsed + LEASE
  save(run)
  return time_left(stage)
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
  if stage == run.stages[#run.stages] then
    local result, round_state, cache_until, rests_on = ARGV[7], ARGV[8], tonumber(ARGV[9]), ARGV[10]
    for _, item in ipairs(cjson.decode(rests_on)) do list_under(run, whole(item)) end
    redis.call('HSET', key, 'result', result, 'round_state', round_state, 'rests_on', rests_on)
    if run.caches and cache_until > now then
      redis.call('SET', cache_key(run.key), run.id, 'PXAT', whole(cache_until - 1))
    end
    for id, deadline in pairs(run.jobs) do
      if deadline < elapsed then end_job(id, 'failed', out_of_time({name = name, queue = stage.queue, status = 'running'})) end
    end
    end_run(run, 'succeeded')
    return false
  end
  redis.call('HSET', key, 'out:' .. name, ARGV[7])
  -- The worker takes the next stage itself if it serves that queue. That spares a message and a claim.
  local queues = cjson.decode(ARGV[11])
  local following = next_on(queues)
  if following then
    mark_queued(run, following)
    return claim(following, stage.worker, queues[following.queue])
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
