-- Show the number of due jobs as the length of a list, which is what KEDA reads. The queue's own list holds only a
-- message or two.
local list, jobs = ARGV[1], tonumber(ARGV[2])
if redis.call('LLEN', list) ~= jobs then
  redis.call('DEL', list)
  for _ = 1, jobs do redis.call('RPUSH', list, '') end
end
