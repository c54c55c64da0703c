-- Panels that must give way, are light or clear, or hold odd values.

---@param frame Frame
function draw(frame)
  local step = frame.index
  hud.set("fps", 60 - step * 7 % 13 - (step == 70 and 25 or 0))
  hud.set("bytes", 1e9 + step * 3)
  hud.set("gaps", step % 40 < 8 and 0 / 0 or step % 17 - 8)
  for index = 1, 30 do hud.set("entity." .. index .. ".hp", index * 1.5) end

  ui.panel({ title = "too tall", width = 220 }, function()
    ui.watch("entity.*")
    for _, key in ipairs({ "fps", "bytes", "gaps", "fps", "bytes", "gaps", "fps" }) do ui.graph(key) end
  end)
  ui.panel({ anchor = "bottom", title = "light", background = "#f4f4f0", width = 240 }, function()
    ui.graph("fps", { floor = 45 })
    ui.graph({ 3, 1, 4, 1, 5, 9, 2, 6 }, { height = 30, min = 0, max = 10 })
    ui.histogram("gaps", { height = 32 })
    ui.separator()
    ui.bar("no maximum", 420)
    ui.bar("waiting", nil)
  end)
  ui.panel({ anchor = "right", background = false, width = 216 }, function()
    ui.label("a clear panel with a line that is too long\nand a second")
    ui.value("a name that is far too long for its row", 12345.678)
    ui.table({ { "a long first cell", 1234, 5678, 9012, 3456, 7890 }, { "b", 1, 2.5, 3, 4, 5 } })
    ui.graph("bytes")
  end)
  ui.panel({ anchor = "right", width = 216 }, function() ui.graph("gaps") end)
end
