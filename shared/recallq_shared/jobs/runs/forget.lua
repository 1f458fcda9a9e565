-- Take what an erasure names out of some runs that read the brain before it. ARGV: action, brain, epoch, runs.
--   drop    delete each run, with its query, outputs and result
--   strip   delete only the query of each run that has ended, and return how many have not
local action, brain, erased_epoch = ARGV[1], {brain = ARGV[2]}, tonumber(ARGV[3])
local mark, unfinished = brain_key(brain, 'erased'), 0
redis.call('SET', mark, whole(math.max(erased_epoch, tonumber(redis.call('GET', mark) or 0))), 'PX', KEPT)

local function drop(run)
  if not run.status then
    end_run(run, 'failed', {status = 410, code = 'result_erased',
      detail = 'The user or the brain that this recall is about has been erased.'})
  end
  redis.call('DEL', 'rq:run:' .. run.id)
  if run.user then redis.call('ZREM', brain_key(brain, 'about:' .. run.user), run.id) end
end

for i = 4, #ARGV do
  local run, key = load(ARGV[i]), 'rq:run:' .. ARGV[i]
  if run and run.latest_epoch < erased_epoch and action == 'strip' and not run.status then
    unfinished = unfinished + 1
  elseif not run or run.latest_epoch < erased_epoch then
    if run and action == 'drop' then drop(run) else redis.call('HDEL', key, 'plan') end
    redis.call('ZREM', brain_key(brain, 'runs'), ARGV[i])
  end
end
return unfinished
