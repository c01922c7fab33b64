-- One leak, a bigger cache that fills early, and much garbage.
--
--     LUA_CPATH=~/.local/lib/lua/5.4/?.so lua5.4 leaky_server.lua && tenure report recording
local tenure = require("tenure")
assert(tenure.start({ directory = "recording", budget = 5 }))

local sessions, cache = {}, {}

local function open_session(number)
  sessions[#sessions + 1] = string.rep("s", 1000) .. number -- the leak
end

local function cache_page(number)
  cache[number % 8000] = cache[number % 8000] or string.rep("p", 4000) .. number
end

local function format_reply(number)
  for i = 1, 100 do
    local _ = { number, tostring(i) }
  end
end

local serve = coroutine.wrap(function()
  for number = 1, math.huge do
    cache_page(number)
    format_reply(number)
    if number % 5 == 0 then
      open_session(number)
    end
    coroutine.yield()
  end
end)

for _ = 1, 100000 do
  serve()
end
collectgarbage()
assert(tenure.stop())
