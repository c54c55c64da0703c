-- Labels where a program says its things are:  luahud scripts/examples/labels.lua -- ./game
-- The game prints, in its window's pixels:  {"label": {"orc": {"x": 320, "y": 200, "text": "orc 30 hp"}}}

local centered = style({ size = 12, align = "center" })

---@param frame Frame
function draw(frame)
  for _, key in ipairs(hud.keys("label.*.x")) do
    local label = key:sub(1, -3)
    -- What the game has stopped reporting goes away.
    if hud.age(key) < 1 then
      local x, y = hud.get(key) / frame.scale, hud.get(label .. ".y", 0) / frame.scale
      circle(x, y, 3, "gold")
      text(x, y - 22, hud.get(label .. ".text", label), "gold", centered)
    end
  end
end
