-- Edit this file and save: the HUD changes at once, and a mistake only shows a banner.
-- Give it numbers from another terminal with:  luahud send frame_ms=16.4 player.hp=80

---@param frame Frame
function draw(frame)
  textf(16, frame.height - 32, 0xFFCC00FF, "hello from hud.lua, %.0f s in", frame.time)

  ui.panel({ anchor = "top-right", title = "my program" }, function()
    ui.graph("frame_ms", { budget = 16.7 })
    ui.watch("player.*")
    ui.log(5)
  end)
end
