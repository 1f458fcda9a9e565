-- A slot that is free at the first try changes nothing about the run. ARGV: queue, holder, limit, and a lease's seconds.
return take_slot(ARGV[1], ARGV[2], tonumber(ARGV[3]))
