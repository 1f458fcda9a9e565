-- Read slots: leases, counted across the fleet, that bound how hard a channel works the database.
-- A queue's slots are a sorted set of holders, each scored by the end of its lease. A holder is the brain, the job, the
-- stage, the attempt and the worker, with a space between each.
local LEASE = 1000 * tonumber(ARGV[#ARGV])

local function brain_of(holder)
  return string.match(holder, '^%S*')
end

local function holds_any(slots, brain)
  for _, holder in ipairs(redis.call('ZRANGE', slots, 0, -1)) do
    if brain_of(holder) == brain then return true end
  end
end

local function extend_slot(queue, holder, milliseconds)
  local slots = 'rq:slots:' .. queue
  if (tonumber(redis.call('ZSCORE', slots, holder)) or 0) <= now then return false end
  redis.call('ZADD', slots, 'GT', now + milliseconds, holder)
  return true
end

-- The last free slot goes only to a brain that holds none.
local function take_slot(queue, holder, limit)
  local slots = 'rq:slots:' .. queue
  if has_at_least(slots, limit - 1) and (has_at_least(slots, limit) or holds_any(slots, brain_of(holder))) then
    return extend_slot(queue, holder, LEASE)
  end
  redis.call('ZADD', slots, now + LEASE, holder)
  return true
end

-- It wakes one waiting stage, and one of the holder's brain, which may be the only brain that can take the slot.
local function release_slot(queue, holder)
  local slots = 'rq:slots:' .. queue
  if holder == '' or redis.call('ZREM', slots, holder) == 0 then return end
  local signals = {slots .. ':released', slots .. ':released:' .. brain_of(holder)}
  if redis.call('EXISTS', unpack(signals)) == #signals then return end
  for _, signal in ipairs(signals) do
    if redis.call('EXISTS', signal) == 0 then
      redis.call('LPUSH', signal, 1)
      redis.call('PEXPIRE', signal, LEASE)
    end
  end
end
