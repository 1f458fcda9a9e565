-- End what is past its deadline, and send again what lost its worker.
for _, id in ipairs(redis.call('ZRANGEBYSCORE', 'rq:due', '-inf', now, 'LIMIT', 0, 200)) do
  local run = load(id)
  if run and not run.status then advance(run) else redis.call('ZREM', 'rq:due', id) end
end
redis.call('ZREMRANGEBYSCORE', 'rq:asking', '-inf', now - LATELY)
