-- Take what an erasure names out of some runs that read the brain before it. ARGV: action, brain, epoch, user, names.
--   listed   return the IDs of the runs under each label, with nothing between them
--   drop     delete each run, with its query, outputs and result
--   strip    drop each run that is the user's, delete only the query of any other that has ended, and return how many
--            have not
local action, brain, erased_epoch, user = ARGV[1], {brain = ARGV[2]}, tonumber(ARGV[3]), ARGV[4]
local mark, unfinished = brain_key(brain, 'erased'), 0
redis.call('SET', mark, whole(math.max(erased_epoch, tonumber(redis.call('GET', mark) or 0))), 'PX', KEPT)

if action == 'listed' then
  local ids, period = {}, math.floor(now / LISTING_PERIOD)
  for i = 5, #ARGV do
    -- After a failover the clock may be behind the one that wrote a listing.
    for each = period - LISTED / LISTING_PERIOD, period + 1 do
      table.insert(ids, redis.call('GET', listing_prefix(brain, each) .. ARGV[i]) or '')
    end
  end
  return table.concat(ids)
end

local function drop(run)
  if not run.status then
    end_run(run, 'failed', {status = 410, code = 'result_erased',
      detail = 'The user or the brain that this recall is about has been erased.'})
  end
  redis.call('DEL', 'rq:run:' .. run.id)
end

for i = 5, #ARGV do
  local run, key = load(ARGV[i]), 'rq:run:' .. ARGV[i]
  local drops = run and (action == 'drop' or run.user == user)
  if run and run.latest_epoch < erased_epoch and not drops and not run.status then
    unfinished = unfinished + 1
  elseif not run or run.latest_epoch < erased_epoch then
    if drops then drop(run) else redis.call('HDEL', key, 'plan') end
    redis.call('ZREM', brain_key(brain, 'runs'), ARGV[i])
  end
end
return unfinished
