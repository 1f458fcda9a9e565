-- Counts for the whole fleet: totals in rq:metrics, and the same for each ten seconds of the last hour.
-- counters.py reads them, and has these constants too.
local LATENCY_BOUNDS = {1, 2.5, 5, 10, 15, 25, 40, 60, 100, 150, 250, 500, 1000, 2500, 5000, 10000, 30000, 90000}
-- Those bounds are Prometheus's. For percentiles, each period also has buckets that are this many times the one before.
local BUCKET_GROWTH = 1.04
local SUMMED_AT_ONCE = 64

-- Add the tallies that wait in rq:tallies to the counters. Whoever reads the counters does this first.
local function sum_tallies()
  local periods = {}
  for _, packed in ipairs(redis.call('LPOP', 'rq:tallies', SUMMED_AT_ONCE) or {}) do
    local start, counts = cmsgpack.unpack(packed)
    local sums = periods[start] or {}
    periods[start] = sums
    for field, amount in pairs(counts) do sums[field] = (sums[field] or 0) + amount end
  end
  for start, sums in pairs(periods) do
    local period = 'rq:metrics:' .. start
    for field, amount in pairs(sums) do
      redis.call('HINCRBY', period, field, whole(amount))
      if field:sub(1, 5) ~= 'took:' then redis.call('HINCRBY', 'rq:metrics', field, whole(amount)) end
    end
    redis.call('EXPIREAT', period, whole(start + 3720))
  end
end

-- A recall adds to some twenty counters, which costs far less for many recalls at once.
local function tally(counts)
  local start = math.floor(clock[1] / 10) * 10
  if redis.call('RPUSH', 'rq:tallies', cmsgpack.pack(start, counts)) >= SUMMED_AT_ONCE then sum_tallies() end
end

local function observe_job(id, job, problem)
  local milliseconds, code = job.finished - job.submitted, problem and problem.code
  -- A worker writes the log's line later, so that no caller waits for it.
  local ending = {
    job_id = id, kind = job.kind, brain = job.brain_name, status = job.status, elapsed_ms = milliseconds,
    cached = job.cached, code = code,
  }
  if redis.call('RPUSH', 'rq:ended', cmsgpack.pack(ending)) > 20000 then redis.call('LPOP', 'rq:ended') end
  if job.status ~= 'succeeded' then
    local index = 'rq:jobs:' .. job.status
    redis.call('ZADD', index, job.submitted, id)
    redis.call('ZREMRANGEBYSCORE', index, '-inf', now - 3600000)
  end
  local counts = {['jobs:' .. job.status] = 1, partial = job.partial and 1 or nil, [job.cached and 'cache:hit' or 'cache:miss'] = 1}
  if code then counts['failed:' .. code] = 1 end
  if job.status ~= 'cancelled' and not job.cached then
    local bound = 'inf'
    for i = #LATENCY_BOUNDS, 1, -1 do
      if milliseconds <= LATENCY_BOUNDS[i] then bound = LATENCY_BOUNDS[i] end
    end
    counts['latency:' .. bound], counts.latency_us = 1, math.ceil(milliseconds * 1000)
    counts['took:' .. whole(math.log(math.max(milliseconds, 0.01)) / math.log(BUCKET_GROWTH))] = 1
  end
  tally(counts)
end

local function observe_stages(stages)
  local counts = {}
  local function add(field, amount)
    if amount > 0 then counts[field] = (counts[field] or 0) + math.ceil(amount) end
  end
  for _, stage in ipairs(stages) do
    if stage.queued_at then
      add('stage:' .. stage.queue .. ':' .. stage.status, 1)
      add('stage_us:' .. stage.queue .. ':queue_wait', stage.queue_wait * 1000)
      add('stage_us:' .. stage.queue .. ':slot_wait', stage.slot_wait * 1000)
      add('stage_us:' .. stage.queue .. ':run', stage.run * 1000)
    end
  end
  tally(counts)
end
