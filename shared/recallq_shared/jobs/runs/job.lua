-- Read a job, or cancel it. Its run goes on while any other job wants it.
local action, id = ARGV[1], ARGV[2]

if action == 'cancel' then
  local job = redis.call('HMGET', 'rq:job:' .. id, 'run', 'status')
  local run = job[1] and not job[2] and load(job[1])
  if run then
    end_job(id, 'cancelled')
    run.jobs[id] = nil
    if next(run.jobs) == nil then end_run(run, 'cancelled') else save(run) end
  end
end
return report(id, action ~= 'peek')
