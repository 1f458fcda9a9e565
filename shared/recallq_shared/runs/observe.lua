-- Counts for the whole fleet: totals in rq:metrics, and the same for each ten seconds of the last hour.
local LATENCY_BOUNDS = {1, 2.5, 5, 10, 15, 25, 40, 60, 100, 150, 250, 500, 1000, 2500, 5000, 10000, 30000}

local function tally(field)
  local recent = 'rq:metrics:' .. math.floor(clock[1] / 10) * 10
  redis.call('HINCRBY', 'rq:metrics', field, 1)
  if redis.call('HINCRBY', recent, field, 1) == 1 then redis.call('EXPIRE', recent, 3660) end
end

local function observe_job(status, cached, milliseconds)
  tally('jobs:' .. status)
  if cached then return tally('cache:hit') end
  local bound = 'inf'
  for i = #LATENCY_BOUNDS, 1, -1 do
    if milliseconds <= LATENCY_BOUNDS[i] then bound = LATENCY_BOUNDS[i] end
  end
  tally('latency:' .. bound)
  redis.call('HINCRBYFLOAT', 'rq:metrics', 'latency_ms', string.format('%.3f', milliseconds))
end

local function observe_stage(stage)
  if not stage.queued_at then return end
  local prefix = 'stage:' .. stage.queue .. ':'
  redis.call('HINCRBY', 'rq:metrics', prefix .. stage.status, 1)
  for _, counter in ipairs({'queue_wait', 'slot_wait', 'run'}) do
    redis.call('HINCRBY', 'rq:metrics', prefix .. counter .. '_us', whole(math.max(stage[counter], 0) * 1000))
  end
end
