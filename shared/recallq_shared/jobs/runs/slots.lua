-- Read slots: leases, counted across the fleet, that bound how hard a channel works the database.
-- A queue's slots are a sorted set of holders, each scored by the end of its lease. A holder is the job, the stage,
-- the attempt and the worker, with a space between each.
local function extend_slot(queue, holder, milliseconds)
  local slots = 'rq:slots:' .. queue
  if (tonumber(redis.call('ZSCORE', slots, holder)) or 0) <= now then return false end
  redis.call('ZADD', slots, 'GT', now + milliseconds, holder)
  return true
end

local function take_slot(queue, holder, limit)
  local slots = 'rq:slots:' .. queue
  redis.call('ZREMRANGEBYSCORE', slots, '-inf', now)
  if redis.call('ZCARD', slots) >= limit then return extend_slot(queue, holder, LEASE) end
  redis.call('ZADD', slots, now + LEASE, holder)
  return true
end

local function release_slot(queue, holder)
  local slots = 'rq:slots:' .. queue
  if redis.call('ZREM', slots, holder) == 1 and redis.call('EXISTS', slots .. ':released') == 0 then
    redis.call('LPUSH', slots .. ':released', 1)
  end
end
