for i = 1, #ARGV, 2 do tally(ARGV[i], ARGV[i + 1]) end
