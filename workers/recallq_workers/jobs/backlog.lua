-- Show the number of due jobs. The queue's own list holds only a message or two.
show_as_length(ARGV[1], tonumber(ARGV[2]))
