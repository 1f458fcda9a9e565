-- A queue's slots are a sorted set of holders, each scored by the end of its lease.
local action, queue, holder, lease, limit = ARGV[1], ARGV[2], ARGV[3], tonumber(ARGV[4]), tonumber(ARGV[5])
local slots = 'rq:slots:' .. queue
redis.call('ZREMRANGEBYSCORE', slots, '-inf', now)

if action == 'release' then
  redis.call('ZREM', slots, holder)
  redis.call('LPUSH', slots .. ':released', 1)
  redis.call('LTRIM', slots .. ':released', 0, 0)
  return 1
end

if not redis.call('ZSCORE', slots, holder) and (action == 'extend' or redis.call('ZCARD', slots) >= limit) then
  return 0
end
redis.call('ZADD', slots, 'GT', now + lease, holder)
return 1
