-- Runs before every script. Redis's clock is the fleet's only one for leases and deadlines.
-- `Script` puts the protocol number into each string that begins with rq: in single quotes.
local clock = redis.call('TIME')
local now = clock[1] * 1000 + clock[2] / 1000

local function whole(number)
  return string.format('%d', math.ceil(number))
end

-- Whether a sorted set, scored by when its members lapse, has so many that have not. Lapsed ones go once they matter.
local function has_at_least(set, count)
  local size = redis.call('ZCARD', set)
  return size >= count and size - redis.call('ZREMRANGEBYSCORE', set, '-inf', now) >= count
end

-- Show a count as the length of a list, which is what KEDA reads.
local function show_as_length(list, count)
  if redis.call('LLEN', list) ~= count then
    redis.call('DEL', list)
    for _ = 1, count do redis.call('RPUSH', list, '') end
  end
end
