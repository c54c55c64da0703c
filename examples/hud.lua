-- The script that each example host runs. Edit it and save while one is running.

function draw()
  local hp = hud.get("player.hp", 0)
  rect(16, 16, 2 * hp, 12, "gold")
  textf(16, 32, nil, "%s has %d hp", host.player_name(), hp)
  ui.panel({ anchor = "top-right", title = "game" }, function() ui.graph("frame_ms", { budget = 16.7 }) end)
end
