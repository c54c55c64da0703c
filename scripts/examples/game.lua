-- A game's frame times and entities:  luahud scripts/examples/game.lua -- ./game
-- The game prints:  frame_ms=16.4  and  {"entity": {"orc": {"hp": 30, "state": "idle"}}}

function draw()
  local entities = {}
  for _, key in ipairs(hud.keys("entity.*.hp")) do
    local name = key:match("^entity%.(.*)%.hp$")
    entities[#entities + 1] = { name = name, hp = hud.get(key), state = hud.get("entity." .. name .. ".state") }
  end

  ui.panel({ anchor = "top-right", title = "frames" }, function()
    ui.graph("frame_ms", { budget = 16.7 })
    ui.histogram("frame_ms")
  end)
  ui.panel({ anchor = "top-right", title = "entities" }, function() ui.table(entities, { "name", "state", "hp" }) end)
end
