-- Claim a stage, or succeed in one that is not the last. These are frequent, so this script has none of the code
-- that ends a run. It leaves what is overdue to the sweep.
if action == 'claim' then
  return stage and stage.status == 'queued' and now - run.started < cutoff(run, stage) and claim(run, stage, ARGV[6])
end

release_slot(queue, holder)
if not has_lease() then return false end
move(run, stage, 'succeeded')
local following = take_next(run)
local reply = following and give(run, following, stage.worker, stage)
go_on(run, 'out:' .. name, ARGV[8])
return reply
