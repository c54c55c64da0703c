-- Calls every binding with wild arguments, and prints how many calls have worked. SEED and BIG vary it.

math.randomseed(tonumber(os.getenv("SEED")) or 4)
local bindings, worked = { string.format }, 0
for _, name in ipairs({ "text", "textf", "measure", "style", "sheet", "rgba", "rect", "line", "polyline", "circle", "image", "clip" }) do
  bindings[#bindings + 1] = _G[name]
end
for _, library in ipairs({ hud, ui }) do
  local names = {}
  for name in pairs(library) do
    -- These would run the wild functions later, outside pcall.
    if name ~= "state" and name ~= "every" and name ~= "on_line" and name ~= "tail" then names[#names + 1] = name end
  end
  table.sort(names)
  for _, name in ipairs(names) do bindings[#bindings + 1] = library[name] end
end

local function pick(list) return list[math.random(#list)] end

local depth, call = 0, function() end
local function reenter()
  depth = depth + 1
  if depth < 3 then call() end
  depth = depth - 1
  return "reentered"
end

local cycle = { 1, 2 }
cycle.self, cycle[3] = cycle, cycle
local big = ("x"):rep(tonumber(os.getenv("BIG")) or 100000000)
local numbers = { 0, 1, 2, 7, 40, 300, -1, -50, 0.5, 1e-300, 1e9, 1e15, 1e300, -1e300, 0 / 0, 1 / 0, -1 / 0, math.maxinteger, math.mininteger, 0xFF00FFFF }
local others = {
  "", "a", "a*", "red", "sans", "center", "zones", "ctrl+f1", "%d %s %5.2f", "%q%c%", "\xFF\0\27[31", "日本 אב 🚀\n\t", "../scripts/sheet.png",
  true, false, {}, { 1, 2, 3, 4 }, { "a", "b" }, { { a = 1 }, { 2 } }, cycle, io.stdout, style({}), coroutine.create(print), reenter, error,
  setmetatable({}, { __tostring = reenter }), setmetatable({}, { __tostring = error }), setmetatable({}, { __index = error, __len = error }),
}
local fields = {
  "font", "size", "outline", "weight", "align", "wrap", "spacing", "line_height", "background", "image", "columns", "rows", "first", "kerning",
  "radius", "stroke", "width", "height", "color", "anchor", "x", "y", "title", "seconds", "min", "max", "budget",
}

local function value()
  local kind = math.random(1000)
  if kind <= 500 then return pick(numbers) end
  if kind <= 750 then return pick(others) end
  if kind <= 850 then return { [pick(fields)] = value() } end
  if kind <= 900 then return { value(), value(), value(), value() } end
  return kind == 1000 and big or nil
end

function call()
  local arguments, count = {}, math.random(0, 6)
  for index = 1, count do arguments[index] = value() end
  local ok, message = pcall(pick(bindings), table.unpack(arguments, 1, count))
  assert(ok or not tostring(message):find("this is a bug", 1, true), message)
  worked = worked + (ok and 1 or 0)
end

function draw()
  for index = 1, 600 do
    if index % 10 == 0 then coroutine.wrap(call)() else call() end
    if index % 100 == 0 then setmetatable({}, { __gc = reenter }) end
  end
  print(worked)
end
