for _ = redis.call('LLEN', queue_key('ingest')) + 1, tonumber(ARGV[1]) do
  enqueue('ingest', 'step', '[]')
end
