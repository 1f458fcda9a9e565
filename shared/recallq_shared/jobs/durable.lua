for _ = redis.call('LLEN', 'ingest') + 1, tonumber(ARGV[1]) do
  enqueue('ingest', 'step', '[]')
end
