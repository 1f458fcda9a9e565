-- End what is past its deadline, and send again what lost its worker.
for _, id in ipairs(redis.call('ZRANGEBYSCORE', 'rq:due', '-inf', now, 'LIMIT', 0, 200)) do
  local run = load(id)
  if run and not run.status then
    run.due = nil
    advance(run)
  else
    redis.call('ZREM', 'rq:due', id)
  end
end
redis.call('ZREMRANGEBYSCORE', 'rq:asking', '-inf', now - LATELY)
redis.call('ZREMRANGEBYSCORE', 'rq:jobs', '-inf', now - KEPT)

-- The queues' own lists stay short under any load, because most of a busy brain's recalls wait in that brain's list.
show_as_length(ARGV[1], math.min(redis.call('ZCARD', 'rq:due'), 1000))

-- Workers take turns, so that the fleet sweeps four times a second, and each worker at least once.
local next_turn = math.min(math.max(tonumber(redis.call('GET', 'rq:next_sweep')) or 0, now) + 250, now + 1000)
redis.call('SET', 'rq:next_sweep', whole(next_turn), 'PX', 2000)
return {math.floor(next_turn - now), redis.call('EXISTS', 'rq:ended')}
