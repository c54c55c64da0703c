-- The scenes of benches/scenes.lua as one would write them for LÖVE. Prints the median frame as JSON.

local ffi = require("ffi")
ffi.cdef("void glFinish(void);")
local gl, graphics = ffi.load("libGL.so.1"), love.graphics
local FORMAT = "e%04d:x=%08.2f,y=%08.2f,hp=%03d,t=%03d"
local COLORS = { { 1, 1, 1 }, { 1, 0.5, 0.5 }, { 0.5, 1, 0.5 }, { 0.5, 0.5, 1 }, { 1, 1, 0.5 }, { 1, 0.5, 1 }, { 0.5, 1, 1 }, { 0.75, 0.75, 0.75 } }

---@param i integer
---@param f integer
---@return string
local function formatted(i, f)
  return string.format(FORMAT, i, (i * 7919 + f * 13) % 100000 * 0.25, (i * 104729 + f * 7) % 100000 * 0.75, (i + f) % 1000, (i * 3 + f) % 1000)
end

---@param rows integer
---@param columns integer
---@param colors integer
---@param changing integer
---@return fun(f: integer)
local function lines(rows, columns, colors, changing)
  local made = {}
  for i = 0, rows * columns - 1 do made[i] = (changing == 0 or i % changing ~= 0) and formatted(i, 0) end
  return function(f)
    for i = 0, rows * columns - 1 do
      local color = COLORS[i % colors + 1]
      graphics.setColor(color[1], color[2], color[3])
      graphics.print(made[i] or formatted(i, f), i % columns * 320, math.floor(i / columns) * 16)
    end
  end
end

---@type table<string, fun(): fun(f: integer)>
local scenes = {
  hud = function() return lines(40, 1, 4, 4) end,
  ["wall-static"] = function() return lines(67, 6, 8, 0) end,
  ["wall-dynamic"] = function() return lines(67, 6, 8, 1) end,
  labels = function()
    local names, colors = {}, {}
    for i = 1, 10000 do names[i], colors[i] = ("unit%04d"):format(i - 1), { math.random(), math.random(), math.random() } end
    return function(f)
      for i = 1, 10000 do
        local color = colors[i]
        graphics.setColor(color[1], color[2], color[3])
        graphics.print(names[i], (i * 37 + f) % 1850, (i * 91 + f) % 1060)
      end
    end
  end,
  rectangles = function()
    return function(f)
      for row = 0, 99 do
        local y = row * 10 + f % 8
        for column = 0, 99 do
          graphics.setColor(0.25 + column / 255, 0.25, 0.25)
          graphics.rectangle("fill", column * 18, y, 12, 8)
        end
      end
    end
  end,
  graphs = function()
    local histories, points = {}, {}
    for graph = 1, 20 do
      histories[graph] = {}
      for i = 1, 2000 do histories[graph][i] = 10 + 5 * math.sin(i * 0.01 * graph) + i * 7919 % 13 / 6 end
    end
    return function()
      for graph, history in ipairs(histories) do
        local left, bottom = 20 + math.floor((graph - 1) / 5) * 320, 90 + (graph - 1) % 5 * 96
        for i = 1, 2000 do points[2 * i - 1], points[2 * i] = left + i * 0.136, bottom - history[i] * 2.8 end
        graphics.line(points)
      end
    end
  end,
  polylines = function()
    local points = {}
    for i = 1, 2000 do points[2 * i - 1], points[2 * i] = i * 0.9, 500 + 200 * math.sin(i * 0.01) + i * 7919 % 13 end
    return function(f)
      for graph = 1, 20 do
        graphics.setColor(COLORS[(graph + f) % 8 + 1])
        graphics.line(points)
      end
    end
  end,
}

---@return fun(): integer
function love.run()
  local file = assert(io.open("/usr/share/fonts/truetype/dejavu/DejaVuSansMono.ttf", "rb"))
  graphics.setFont(graphics.newFont(love.filesystem.newFileData(file:read("*a"), "font.ttf"), 13))
  graphics.setCanvas(graphics.newCanvas(1920, 1080))
  local scene, times = scenes[os.getenv("SCENE")](), {}
  for f = 0, tonumber(os.getenv("FRAMES")) - 1 do
    local start = love.timer.getTime()
    graphics.clear(0, 0, 0, 0)
    scene(f)
    graphics.flushBatch()
    gl.glFinish()
    times[f + 1] = (love.timer.getTime() - start) * 1000
    -- This ends the frame, so that LÖVE's streaming buffers are reused. It is not timed.
    local canvas = graphics.getCanvas()
    graphics.setCanvas()
    graphics.present()
    graphics.setCanvas(canvas)
    gl.glFinish()
  end
  table.sort(times)
  print(('{"frame_ms": %f}'):format(times[math.ceil(#times / 2)]))
  return function() return 0 end
end
