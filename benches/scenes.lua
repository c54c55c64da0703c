-- The scenes of docs/performance.md. SCENE chooses one, STYLE its look, and COUNT multiplies what it draws.

local FONT <const> = "/usr/share/fonts/truetype/dejavu/DejaVuSansMono.ttf"
local FORMAT <const> = "e%04d:x=%08.2f,y=%08.2f,hp=%03d,t=%03d"
local COLORS <const> = { 0xFFFFFFFF, 0xFF8080FF, 0x80FF80FF, 0x8080FFFF, 0xFFFF80FF, 0xFF80FFFF, 0x80FFFFFF, 0xC0C0C0FF }
local count = tonumber(os.getenv("COUNT")) or 1
local look = ({
  plain = style({ font = FONT, size = 13.3, outline = false }),
  default = style({ size = 13.3 }),
  sans = style({ font = "sans", size = 12, outline = false }),
})[os.getenv("STYLE") or "plain"]
local text, textf, rect = text, textf, rect

---@param format string
---@param i integer
---@param f integer
---@return string
local function formatted(format, i, f)
  return string.format(format, i, (i * 7919 + f * 13) % 100000 * 0.25, (i * 104729 + f * 7) % 100000 * 0.75, (i + f) % 1000, (i * 3 + f) % 1000)
end

---@param format string
---@param rows integer
---@param columns integer
---@param colors integer
---@param changing integer Every line whose number this divides changes in each frame; 0 for none.
---@param with_string_format? boolean
---@return fun(f: integer)
local function lines(format, rows, columns, colors, changing, with_string_format)
  local made = {}
  for i = 0, rows * columns - 1 do made[i] = (changing == 0 or i % changing ~= 0) and formatted(format, i, 0) end
  return function(f)
    for i = 0, rows * columns - 1 do
      local x, y, color, line = i % columns * 320, i // columns * 16, COLORS[i % colors + 1], made[i]
      if line or with_string_format then
        text(x, y, line or formatted(format, i, f), color, look)
      else
        textf(x, y, color, look, format, i, (i * 7919 + f * 13) % 100000 * 0.25, (i * 104729 + f * 7) % 100000 * 0.75, (i + f) % 1000, (i * 3 + f) % 1000)
      end
    end
  end
end

---@param total integer
---@param each fun(x: integer, y: integer, i: integer, f: integer)
---@return fun(f: integer)
local function scattered(total, each)
  return function(f)
    for i = 1, total do each((i * 37 + f) % 1850, (i * 91 + f) % 1060, i, f) end
  end
end

---@param fill fun(f: integer)
---@return fun(f: integer)
local function panel(fill)
  return function(f) ui.panel(function() fill(f) end) end
end

---@type table<string, fun(): fun(f: integer)>
local scenes = {
  hud = function() return lines(FORMAT, 40, 1, 4, 4) end,
  ["hud-format"] = function() return lines(FORMAT, 40, 1, 4, 4, true) end,
  ["wall-static"] = function() return lines(FORMAT, 67, 6, 8, 0) end,
  ["wall-dynamic"] = function() return lines(FORMAT, 67, 6, 8, 1) end,
  ["wall-dynamic-format"] = function() return lines(FORMAT, 67, 6, 8, 1, true) end,
  ["wall-signs"] = function() return lines("é%04d:x=%08.2fµy=%08.2f°hp=%03d,t=%03d", 67, 6, 8, 1) end,
  ["wall-shaped"] = function() return lines("مرحبا بالعالم %d שלום עולם नमस्ते दुनिया", 67, 6, 8, 0) end,
  ["wall-japanese"] = function() return lines("敵%04d 位置 %08.2f と %08.2f 体力 %03d", 67, 6, 8, 1) end,
  ["wall-ansi"] = function() return lines("\27[32me%04d\27[0m:x=%08.2f,y=%08.2f,\27[31mhp=%03d\27[0m,t=%03d", 67, 6, 8, 1) end,
  ["wall-lines"] = function() return lines("e%04d:x=%08.2f\ny=%08.2f\nhp=%03d,t=%03d", 67, 6, 8, 1) end,
  labels = function()
    local names, colors, total = {}, {}, 10000 * count
    for i = 1, total do names[i], colors[i] = ("unit%04d"):format((i - 1) % 10000), i * 2654435761 & 0xFFFFFFFF | 0x404040FF end
    return function(f)
      for i = 1, total do text((i * 37 + f) % 1850, (i * 91 + f) % 1060, names[i], colors[i], look) end
    end
  end,
  rectangles = function()
    return function(f)
      for row = 0, 99 do
        local y = row * 10 + f % 8
        for column = 0, 99 do rect(column * 18, y, 12, 8, 0x404040FF + (column << 24)) end
      end
    end
  end,
  graphs = function()
    local keys, samples = {}, 2000 * count
    for graph = 1, 20 do
      keys[graph] = "graph" .. graph
      for i = 1, samples do hud.set(keys[graph], 10 + 5 * math.sin(i * 0.01 * graph) + i * 7919 % 13 / 6) end
    end
    -- The samples that a key gets in one frame count as a burst, which is spread evenly.
    return function(f)
      for column = 0, 3 do
        ui.panel({ x = 8 + column * 320, y = 8 }, function()
          for row = 1, 5 do
            local key = keys[column * 5 + row]
            if f % 300 == 0 then hud.set(key, 10) end
            ui.graph(key, { seconds = 1000 })
          end
        end)
      end
    end
  end,
  polylines = function()
    local points = {}
    for i = 1, 2000 do points[2 * i - 1], points[2 * i] = i * 0.9, 500 + 200 * math.sin(i * 0.01) + i * 7919 % 13 end
    return function(f)
      for graph = 1, 20 do polyline(points, COLORS[(graph + f) % 8 + 1]) end
    end
  end,
  ["table-style"] = function() return scattered(1000, function(x, y) text(x, y, "unit0000", 0xFFFFFFFF, { size = 13, font = "mono", outline = false }) end) end,
  ["made-style"] = function() return scattered(1000, function(x, y) text(x, y, "unit0000", 0xFFFFFFFF, look) end) end,
  ["two-styles"] = function()
    local looks = { look, style({ size = 11, outline = false }) }
    return scattered(1000, function(x, y, i) text(x, y, "unit0000", 0xFFFFFFFF, looks[i % 2 + 1]) end)
  end,
  ["string-colors"] = function() return scattered(1000, function(x, y, i) text(x, y, "unit0000", i % 2 == 0 and "tomato" or "#80ff80", look) end) end,
  numbers = function() return scattered(1000, function(x, y, i, f) text(x, y, i * 1.25 + f, 0xFFFFFFFF, look) end) end,
  centered = function()
    local centered = style({ align = "center", background = "#0008" })
    return scattered(1000, function(x, y) text(x, y, "unit0000", 0xFFFFFFFF, centered) end)
  end,
  wrapped = function()
    local wrapped = style({ font = FONT, size = 13.3, outline = false, wrap = 200 })
    return scattered(100, function(x, y, i, f) textf(x, y, nil, wrapped, "Entity %d took %d points of damage from a trap in the northern corridor, and fled.", i, f) end)
  end,
  sheets = function()
    local cells = style({ font = sheet({ image = "../scripts/sheet.png", columns = 32, rows = 3, first = 32, kerning = "zones" }), outline = false })
    return scattered(1000, function(x, y, i, f) textf(x, y, nil, cells, "hp %05d", i * 31 + f) end)
  end,
  images = function() return scattered(1000, function(x, y) image(x, y, "../scripts/sheet.png", { width = 60 }) end) end,
  clips = function() return scattered(1000, function(x, y) clip(x, y, 40, 12, function() text(x, y, "unit0000", nil, look) end) end) end,
  circles = function() return scattered(1000, function(x, y) circle(x, y, 6, 0xFFFFFFFF) end) end,
  widgets = function()
    local rows = { { name = "knight", hp = 92 }, { name = "archer", hp = 64 }, { name = "goblin", hp = 7 } }
    return panel(function(f)
      hud.set("frame_ms", 10 + f % 7)
      hud.log("line " .. f)
      ui.label("label")
      ui.value("frame", f)
      ui.watch()
      ui.graph("frame_ms")
      ui.histogram("frame_ms")
      ui.bar("bar", f % 100, 100)
      ui.table(rows)
      ui.inspect(rows)
      ui.separator()
      ui.log(5)
    end)
  end,
  keys = function()
    for i = 1, 10000 * count do hud.set("entity." .. i .. ".hp", i) end
    return panel(function(f)
      hud.set("entity.1.hp", f)
      ui.watch("entity.*")
    end)
  end,
}
local scene = scenes[os.getenv("SCENE") or "hud"]()

---@param frame Frame
function draw(frame) scene(frame.index) end
