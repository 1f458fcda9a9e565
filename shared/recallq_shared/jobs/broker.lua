-- Runs before every script. Redis's clock is the fleet's only one for leases and deadlines.
local clock = redis.call('TIME')
local now = clock[1] * 1000 + clock[2] / 1000

local function whole(number)
  return string.format('%d', math.ceil(number))
end
