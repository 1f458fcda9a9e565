-- The key holds the time at which the token's allowance will be whole again. Returns the seconds to wait, or 0.
local key, cost = 'rq:rate:' .. ARGV[1], 60000 / tonumber(ARGV[2])
local whole_at = math.max(tonumber(redis.call('GET', key) or 0), now) + cost
local excess = whole_at - now - 60000
if excess > 0.01 then return math.ceil(excess / 1000) end
redis.call('SET', key, whole_at, 'PX', 61000)
return 0
