-- Add to some counters, if any are given, and bring them all up to date.
if ARGV[1] then tally(cjson.decode(ARGV[1])) end
sum_tallies()
