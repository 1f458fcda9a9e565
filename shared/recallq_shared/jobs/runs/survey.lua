-- What operators see of the runs. Redis serves nobody else meanwhile, so each action looks at a bounded number.
local SAMPLE, SCAN = 1000, 1000

-- Runs on the queues, and their brains. A brain holds runs back only while it has some of these.
local function released()
  local runs, brains, seen = {}, {}, {}
  for _, id in ipairs(redis.call('ZRANGE', 'rq:due', 0, SAMPLE - 1)) do
    local run = load(id)
    if run and not run.status then
      table.insert(runs, run)
      if not seen[run.brain] then table.insert(brains, run) end
      seen[run.brain] = true
    end
  end
  return runs, brains
end

-- Beyond the sample, each run that is looked at stands for several.
local function pressure()
  local queues, backlogs = {}, {}
  local function count(stage, status, weight, waited)
    local queue = queues[stage.queue] or {queued = 0, waiting_for_slot = 0, running = 0, oldest_ms = 0}
    queues[stage.queue], queue[status] = queue, queue[status] + weight
    if status == 'queued' then queue.oldest_ms = math.max(queue.oldest_ms, waited) end
  end

  local runs, brains = released()
  local weight = math.max(1, redis.call('ZCARD', 'rq:due') / SAMPLE)
  for _, run in ipairs(runs) do
    for _, stage in ipairs(run.stages) do
      if SPENT_ON[stage.status] then count(stage, stage.status, weight, stage.queue_wait + now - run.started - stage.since) end
    end
  end
  for _, brain in ipairs(brains) do
    backlogs[brain.brain] = redis.call('ZCOUNT', brain_key(brain, 'jobs'), now, '+inf')
    local waiting = brain_key(brain, 'waiting')
    local ids, length = redis.call('LRANGE', waiting, 0, math.ceil(SAMPLE / 4 / #brains)), redis.call('LLEN', waiting)
    for _, id in ipairs(ids) do
      local run = load(id)
      for _, stage in ipairs(run and now < run.started + run.deadline and run.stages or {}) do
        if not stage.after_to then count(stage, 'queued', weight * length / #ids, now - run.started) end
      end
    end
  end
  return cjson.encode({now = math.floor(now), queues = queues, backlogs = backlogs})
end

local function unfinished(before)
  local found, _, brains = {}, released()
  for _, brain in ipairs(brains) do
    for _, id in ipairs(redis.call('ZRANGE', brain_key(brain, 'jobs'), 0, math.ceil(2 * SAMPLE / #brains))) do
      local submitted = tonumber(redis.call('ZSCORE', 'rq:jobs', id))
      if submitted and submitted < before then table.insert(found, {id, submitted}) end
    end
  end
  table.sort(found, function(a, b) return a[2] > b[2] end)
  return found
end

local function indexed(index, before)
  local flat = redis.call('ZREVRANGEBYSCORE', index, before, '-inf', 'WITHSCORES', 'LIMIT', 0, SCAN)
  local found = {}
  for i = 1, #flat, 2 do table.insert(found, {flat[i], tonumber(flat[i + 1])}) end
  return found, #found == SCAN
end

local function passes(filter, id)
  local job = load_job(id)
  if not job then return false end
  local finished = job.finished
  return (filter.brain or job.brain_name) == job.brain_name and (filter.kind or job.kind) == job.kind
    and (job.partial or not filter.partial) and (finished or now) - job.submitted >= (filter.min_ms or 0)
    and (not filter.finished_from or (finished and finished >= filter.finished_from))
    and (not filter.finished_before or (finished and finished < filter.finished_before))
end

-- The newest jobs that pass a filter and, unless that was all of them, the microsecond at which the search stopped.
local function search(filter)
  local before, candidates, more = (filter.before - 0.5) / 1000, nil, false
  if filter.status == 'queued' or filter.status == 'running' then
    candidates = unfinished(before)
  else
    local own_index = filter.status == 'failed' or filter.status == 'cancelled'
    candidates, more = indexed(own_index and 'rq:jobs:' .. filter.status or 'rq:jobs', before)
  end
  local reports, reached = {}, nil
  for _, candidate in ipairs(candidates) do
    if #reports == filter.limit then more = true break end
    local id = candidate[1]
    if passes(filter, id) then
      local found = report(id, false)
      if found then table.insert(reports, found) end
    end
    reached = candidate[2]
  end
  return {reports, more and whole(reached * 1000 - 0.5)}
end

if ARGV[1] == 'pressure' then return pressure() end
return search(cjson.decode(ARGV[2]))
