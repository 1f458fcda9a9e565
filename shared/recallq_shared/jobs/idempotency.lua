-- Note a durable job's key where `runs/submit.lua` looks for a recall's. Returns 0 if a recall has it already.
local key, job, request, seconds = 'rq:idempotent:' .. ARGV[1], ARGV[2], ARGV[3], ARGV[4]
local first = redis.call('HGET', key, 'job')
-- A job ID's prefix tells its kind. Another durable job's entry is overwritten: it may have been rolled back, and
-- PostgreSQL catches true repeats.
if first and first:sub(1, 2) ~= job:sub(1, 2) then return 0 end
redis.call('HSET', key, 'job', job, 'request', request)
return redis.call('EXPIRE', key, seconds)
