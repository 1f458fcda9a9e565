-- Read a job, or cancel it. Its run goes on while any other job wants it.
-- ARGV: action, job, and a channel on which to send the job once it has ended, if the caller will wait for that.
local action, id, listener = ARGV[1], ARGV[2], ARGV[3]
local job = load_job(id)
if not job then return false end

if not job.status then
  local run = load(job.run)
  if not run then return false end
  if action == 'cancel' then
    end_job(id, 'cancelled')
    run.jobs[id], run.keeps_plan = nil, true
    if next(run.jobs) == nil then end_run(run, 'cancelled') else advance(run) end
  elseif listener and not (job.listeners or {})[listener] then
    job.listeners = job.listeners or {}
    job.listeners[listener] = true
    redis.call('SET', 'rq:job:' .. id, cmsgpack.pack(job), 'KEEPTTL')
  end
end
return report(id, action ~= 'peek')
