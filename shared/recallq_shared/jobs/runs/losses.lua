-- Actions: mark the time in a key; report a job as lost; count the jobs that were reported after a time.
local action, argument = ARGV[1], ARGV[2]
-- A lost job can be asked about for 15 minutes, so none is reported twice.
local REMEMBERED = 3600000

if action == 'mark' then
  local mark = whole(math.max(now, tonumber(redis.call('GET', argument) or 0)))
  redis.call('SET', argument, mark)
  -- So that a period in which nothing happened can be told from one of which there is no record.
  tally({marks = 1})
  return mark
end

if action == 'report' and redis.call('ZADD', 'rq:lost', 'NX', now, argument) == 1 then
  redis.call('PEXPIRE', 'rq:lost', REMEMBERED)
  tally({['jobs:failed'] = 1, ['failed:job_lost'] = 1})
end

if action == 'count' then return redis.call('ZCOUNT', 'rq:lost', argument, '+inf') end
