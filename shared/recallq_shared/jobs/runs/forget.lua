-- Drop those of a brain's runs that read it before an erasure: their queries, outputs and results.
local brain, erased_epoch = {brain = ARGV[1]}, tonumber(ARGV[2])
local mark = brain_key(brain, 'erased')
redis.call('SET', mark, whole(math.max(erased_epoch, tonumber(redis.call('GET', mark) or 0))), 'PX', KEPT)
for i = 3, #ARGV do
  local run = load(ARGV[i])
  if not run or run.head < erased_epoch then
    if run and not run.status then
      end_run(run, 'failed', {status = 410, code = 'result_erased',
        detail = 'Something in this brain was erased after the recall was submitted. Ask again.'})
    end
    redis.call('DEL', 'rq:run:' .. ARGV[i])
    redis.call('ZREM', brain_key(brain, 'runs'), ARGV[i])
  end
end
