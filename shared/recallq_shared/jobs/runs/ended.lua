-- Take the jobs whose ends are yet to be logged.
local ended = {}
for _, id in ipairs(redis.call('LPOP', 'rq:ended', ARGV[1]) or {}) do
  local job = redis.call('HMGET', 'rq:job:' .. id, 'kind', 'brain_name', 'status', 'submitted', 'finished', 'cached', 'error')
  if job[3] then
    table.insert(ended, cjson.encode({
      job_id = id, kind = job[1], brain = job[2], status = job[3], elapsed_ms = job[5] - job[4], cached = job[6] == '1',
      code = job[7] ~= '' and cjson.decode(job[7]).code or nil,
    }))
  end
end
return ended
