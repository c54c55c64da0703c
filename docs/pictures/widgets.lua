-- Each widget, over white and over black.

---@param frame Frame
local function feed(frame)
  local step = frame.index
  hud.set("frame_ms", 12 + 2 * math.sin(step / 30) + math.sin(step * 12.9898) + (step == 200 and 14 or 0))
  hud.set("cpu_ms", 7 + math.sin(step / 25) + 0.4 * math.sin(step * 7.7))
  hud.set("gpu_ms", 4 + 1.5 * math.cos(step / 40))
  hud.set("player.hp", 80)
  hud.set("player.speed", 3.25)
  hud.set("player.zone", "The Very Long Corridor of the Northern Keep, second floor")
  if step == 0 then
    hud.set("player.last_save", "slot 2")
    hud.log("\27[32mINFO\27[0m level 2 loaded\n\27[33mWARN\27[0m texture cache is full\n\27[32mINFO\27[0m autosave written")
  end
end

---@param title string
---@param anchor Anchor
---@param fill function
local function panel(title, anchor, fill) ui.panel({ title = title, anchor = anchor, width = 296 }, fill) end

---@param frame Frame
function draw(frame)
  feed(frame)
  rect(0, 0, frame.width / 2, frame.height, "white")
  rect(frame.width / 2, 0, frame.width / 2, frame.height, "black")
  panel("ui.graph", "top-left", function()
    ui.graph("frame_ms", { budget = 16.7 })
    ui.graph({ "cpu_ms", "gpu_ms" })
  end)
  panel("ui.histogram", "top-left", function() ui.histogram("frame_ms") end)
  panel("ui.watch", "top", function()
    ui.watch("player.*")
    ui.watch("net.ping")
  end)
  panel("ui.label, value, separator, bar", "top", function()
    ui.label("Build 412", "gold")
    ui.value("draw calls", 1)
    ui.separator()
    ui.bar("stamina", 64, 100)
  end)
  panel("ui.log", "top", function() ui.log(3) end)
  panel("ui.table", "top-right", function()
    ui.table({ { name = "knight", hp = 92, x = 12.5 }, { name = "archer", hp = 64, x = 130.25 }, { name = "goblin", hp = 7, x = -3 } })
  end)
  panel("ui.inspect", "top-right", function()
    local state = { level = "keep", paused = false, position = { x = 1.5, y = -2 }, seen = {} }
    for index = 1, 320 do state.seen[index] = index * 7 end
    ui.inspect(state)
  end)
  ui.toast("saved", "ui.toast: game saved")
end
