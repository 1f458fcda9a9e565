-- What a worker does to a stage. After the claim, only the attempt that holds the lease is heard.
local action, run, name = ARGV[1], load(ARGV[2]), ARGV[3]
if not run or run.status then return false end
local stage, key, elapsed = find(run, name), 'rq:run:' .. run.id, now - run.started

local function time_left()
  return {whole(cutoff(run, stage) - elapsed), whole(graph_left(run))}
end

if action == 'claim' then
  if stage.status ~= 'queued' then return false end
  move(run, stage, 'running')
  stage.attempts, stage.lease, stage.worker = stage.attempts + 1, elapsed + LEASE, ARGV[4]
  advance(run)
  if run.status or not held(stage) then return false end
  local inputs, lost = {}, {}
  for before in pairs(stage.after or {}) do
    local output = redis.call('HGET', key, 'out:' .. before)
    table.insert(output and inputs or lost, {before, output or find(run, before).lost})
  end
  return {stage.attempts, time_left(), run.first_job, redis.call('HGET', key, 'plan'), inputs, lost}
end

if not held(stage) or stage.attempts ~= tonumber(ARGV[4]) then return false end

if action == 'renew' then
  if ARGV[5] ~= '' then move(run, stage, ARGV[5]) end
  stage.lease = elapsed + LEASE
  save(run)
  return time_left()
end

-- The mark goes down before the provider is called, and the vector replaces it afterwards.
if action == 'pay' then
  return {redis.call('HSETNX', key, 'paid:' .. name, ''), redis.call('HGET', key, 'paid:' .. name)}
end
if action == 'paid' then
  return redis.call('HSET', key, 'paid:' .. name, ARGV[5])
end

if action == 'succeed' then
  move(run, stage, 'succeeded')
  if stage == run.stages[#run.stages] then
    local result, carry, cache_until = ARGV[5], ARGV[6], tonumber(ARGV[7])
    redis.call('HSET', key, 'result', result, 'carry', carry)
    if run.caches and cache_until > now then
      redis.call('SET', cache_key(run.key), run.id, 'PXAT', whole(cache_until - 1))
    end
    for id, deadline in pairs(run.jobs) do
      if deadline < elapsed then end_job(id, 'failed', out_of_time({name = name, queue = stage.queue, status = 'running'})) end
    end
    end_run(run, 'succeeded')
    return 1
  end
  redis.call('HSET', key, 'out:' .. name, ARGV[5])
elseif action == 'overrun' then
  -- A job that joined since the claim may have brought more time.
  if cutoff(run, stage) - elapsed > 50 then retry(run, stage, out_of_time(stage)) else lose(run, stage, out_of_time(stage)) end
elseif action == 'retry' then
  retry(run, stage, cjson.decode(ARGV[5]))
else
  lose(run, stage, cjson.decode(ARGV[5]))
end
advance(run)
return 1
