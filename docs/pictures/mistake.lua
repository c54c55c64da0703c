-- Fails on purpose, to show the banner.

function draw()
  text(8, hud.get("player.y"), "player", "gold")
end
