-- Counts for the whole fleet: totals in rq:metrics, and the same for each ten seconds of the last hour.
-- counters.py reads them, and has these constants too.
local LATENCY_BOUNDS = {1, 2.5, 5, 10, 15, 25, 40, 60, 100, 150, 250, 500, 1000, 2500, 5000, 10000, 30000, 90000}
-- Those bounds are Prometheus's. For percentiles, each period also has buckets that are this many times the one before.
local BUCKET_GROWTH = 1.04
local recent = 'rq:metrics:' .. math.floor(clock[1] / 10) * 10

local function tally(field, amount)
  amount = amount or '1'
  redis.call('HINCRBY', 'rq:metrics', field, amount)
  if redis.call('HINCRBY', recent, field, amount) == tonumber(amount) then redis.call('EXPIRE', recent, 3720) end
end

local function observe_job(status, cached, milliseconds, id, problem, partial)
  tally('jobs:' .. status)
  if partial then tally('partial') end
  -- A worker writes the log's line later, so that no caller waits for it.
  if redis.call('RPUSH', 'rq:ended', id) > 20000 then redis.call('LPOP', 'rq:ended') end
  if cached then return tally('cache:hit') end
  if status ~= 'succeeded' then
    local index = 'rq:jobs:' .. status
    redis.call('ZADD', index, redis.call('HGET', 'rq:job:' .. id, 'submitted'), id)
    redis.call('ZREMRANGEBYSCORE', index, '-inf', now - 3600000)
    if problem then tally('failed:' .. problem.code) else return end
  end
  local bound = 'inf'
  for i = #LATENCY_BOUNDS, 1, -1 do
    if milliseconds <= LATENCY_BOUNDS[i] then bound = LATENCY_BOUNDS[i] end
  end
  tally('latency:' .. bound)
  tally('latency_us', whole(milliseconds * 1000))
  redis.call('HINCRBY', recent, 'took:' .. whole(math.log(math.max(milliseconds, 0.01)) / math.log(BUCKET_GROWTH)), 1)
end

local function observe_stage(stage)
  if not stage.queued_at then return end
  tally('stage:' .. stage.queue .. ':' .. stage.status)
  for _, counter in ipairs({'queue_wait', 'slot_wait', 'run'}) do
    if stage[counter] > 0 then tally('stage_us:' .. stage.queue .. ':' .. counter, whole(stage[counter] * 1000)) end
  end
end
