-- Stands in for a game behind the HUD.

---@param frame Frame
function draw(frame)
  for y = 0, frame.height do
    local down = y / frame.height
    rect(0, y, frame.width, 1, { 0.16 + 0.7 * down, 0.25 + 0.35 * down, 0.5 })
  end
  circle(frame.width * 0.48, frame.height * 0.62, frame.height * 0.11, 0xFFE2A8FF)
  for layer, color in ipairs({ 0x6B4F7DFF, 0x453A63FF, 0x262845FF }) do
    for x = 0, frame.width do
      local ridge = frame.height * (0.54 + 0.12 * layer + 0.05 * math.sin(x / 90 + layer * 2) + 0.015 * math.sin(x / 23 * layer))
      line(x + 0.5, ridge, x + 0.501, frame.height + 2, color, 2)
    end
  end
  text(frame.width - 8, frame.height - 22, "the game", 0xFFFFFF50, { align = "right", outline = false })
end
