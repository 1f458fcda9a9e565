-- All else that a worker does to a stage.
local LAST_WORDS = {finish = true, overrun = true, retry = true, fail = true, abandon = true, restart = true}

-- The slot is renewed even if the run has ended, because the worker's SQL statement may still be running.
local has_slot = action == 'renew' and holder ~= '' and extend_slot(queue, holder, tonumber(ARGV[7]))
if LAST_WORDS[action] then release_slot(queue, holder) end
if action == 'abandon' or not has_lease() then return false end
local key, elapsed = 'rq:run:' .. run.id, now - run.started

if action == 'renew' or action == 'take_slot' then
  if action == 'take_slot' then
    has_slot = take_slot(queue, holder, tonumber(ARGV[7]))
    move(run, stage, has_slot and 'running' or 'waiting_for_slot')
  end
  stage.lease = elapsed + LEASE
  save(run)
  return time_left(run, stage, has_slot)
end

-- An empty mark is stored before the embedding service is called, and the vector replaces it afterwards.
if action == 'pay' then
  return {redis.call('HSETNX', key, 'paid:' .. name, ''), redis.call('HGET', key, 'paid:' .. name)}
end
if action == 'paid' then
  return redis.call('HSET', key, 'paid:' .. name, ARGV[7])
end

if action == 'finish' then
  move(run, stage, 'succeeded')
  local result, cache_until, labels = ARGV[8], tonumber(ARGV[9]), cmsgpack.unpack(ARGV[10])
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
  close_run(run, 'succeeded', nil, result)
  local first, next_run = release(run, takes)
  return first and claim(next_run, first, stage.worker)
end

if action == 'overrun' then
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
