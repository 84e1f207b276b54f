-- Strings, tables, closures, coroutines, errors and the collector. It prints no address or time.
local words = {}
for i = 1, 3000 do
  words[i] = string.format("%s-%04x", ("ab"):rep(i % 23), i * 2654435761 % 65521)
end
table.sort(words)
local text = table.concat(words, " ")
print(#text, words[1], words[1500], text:find("abab%-00%x%x"))
print(select(2, text:gsub("(%a+)%-(%x+)", "%2:%1")), text:upper():reverse():sub(1, 24))

local function counter(step)
  local total = 0
  return function() total = total + step; return total end
end
local next_odd, sum = counter(2), 0.0
for _ = 1, 1000 do sum = sum + 1 / (next_odd() - 1) ^ 2 end
print(string.format("%.10f", math.sqrt(8 * sum)), 7 // -2, 7 % -2, 1 << 62, math.tointeger(2 ^ 31))

local primes = coroutine.wrap(function()
  local composite = {}
  for n = 2, 5000 do
    if not composite[n] then
      for multiple = n * n, 5000, n do composite[multiple] = true end
      coroutine.yield(n)
    end
  end
end)
local last
for prime in primes do last = prime end
print(last)

local Vector = {}
Vector.__add = function(a, b) return setmetatable({x = a.x + b.x}, Vector) end
Vector.__tostring = function(v) return "<" .. v.x .. ">" end
print(setmetatable({x = 1}, Vector) + setmetatable({x = 2}, Vector))
print(pcall(function() return nil .. "x" end))
print(load("return 1 +"))
print(load(string.dump(function(a) return a * 6 end))(7))
print(string.unpack("<i4z", string.pack("<i4z", -5, utf8.char(228, 8364))))
words = nil
collectgarbage()
