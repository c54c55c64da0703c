-- A made-up game, to show what a HUD can do. Edit this file and save: the picture changes at once.

local title = style({ font = "sans", size = 26, weight = "bold" })
local hint = style({ font = "sans", size = 14 })
local tag = style({ size = 12, align = "center" })

local units = {
  { name = "knight", state = "patrol", hp = 92, color = "#5cc8ff" },
  { name = "archer", state = "aiming", hp = 64, color = "#7be0a0" },
  { name = "goblin", state = "fleeing", hp = 17, color = "#ff9f6b" },
}
local events = { "level 2 loaded in 412 ms", "autosave written", "goblin spotted knight", "path cache rebuilt" }

-- A real program would print these numbers, as in: frame_ms=16.4 player.hp=80
---@param frame Frame
local function simulate(frame)
  local t, is_spike = frame.time, frame.index % 173 == 90
  hud.set("frame_ms", 11 + 1.5 * math.sin(t * 1.3) + math.sin(frame.index * 12.9898) + (is_spike and 12 or 0))
  hud.set("player.hp", 70 + math.floor(25 * math.sin(t / 3)))
  hud.set("player.speed", 4 + 2 * math.sin(t))
  hud.set("player.state", t % 6 < 4 and "running" or "jumping")
  if frame.index % 120 == 0 then hud.log(("%5.1f  %s"):format(t, events[frame.index // 120 % #events + 1])) end
end

---@param x number
---@param y number
---@param radius number
---@param time number
local function radar(x, y, radius, time)
  circle(x, y, radius, 0x171A21F0)
  circle(x, y, radius * 0.62, 0xFFFFFF24, { stroke = 1 })
  circle(x, y, radius * 0.28, 0xFFFFFF24, { stroke = 1 })
  line(x, y, x + radius * math.cos(time), y + radius * math.sin(time), 0x7BE0A080, 1.5)
  for index, unit in ipairs(units) do
    local angle, distance = time * 0.2 * index + index * 1.9, radius * (0.3 + 0.13 * index)
    local ux, uy = x + distance * math.cos(angle), y + distance * math.sin(angle)
    circle(ux, uy, 4, unit.color)
    text(ux, uy + 6, unit.name, unit.color, tag)
  end
end

---@param frame Frame
function draw(frame)
  simulate(frame)

  text(20, 14, "luahud", 0xFFCC00FF, title)
  text(20, 48, "Edit scripts/demo.lua and save.\nCtrl+Shift+F12 hides this, and Ctrl-C ends it.", nil, hint)
  radar(120, 200, 100, frame.time)

  ui.panel({ anchor = "top-right", title = "game" }, function()
    ui.graph("frame_ms", { budget = 16.7 })
    ui.separator()
    ui.watch("player.*")
    ui.bar("stamina", 60 + math.floor(35 * math.sin(frame.time / 2)), 100)
    ui.separator()
    ui.table(units, { "name", "state", "hp" })
  end)
  ui.panel({ anchor = "bottom-left", title = "log" }, function() ui.log(4) end)
end
