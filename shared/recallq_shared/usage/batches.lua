-- submit.lua counts in rq:usage, whose `id` is the time of its first count. That becomes rq:usage:taken until it is stored.
--   take MILLISECONDS   return the taken batch. If there is none, first take the open one, if it is that old
--   drop ID             delete the taken batch, unless it is already a later one
local action, argument = ARGV[1], ARGV[2]
local open, taken = 'rq:usage', 'rq:usage:taken'

if action == 'take' then
  local opened = tonumber(redis.call('HGET', open, 'id'))
  -- After a failover the clock may be behind the one that opened the batch.
  if opened and math.abs(now - opened) >= tonumber(argument) then redis.call('RENAMENX', open, taken) end
  return redis.call('HGETALL', taken)
end

if redis.call('HGET', taken, 'id') == argument then redis.call('DEL', taken) end
