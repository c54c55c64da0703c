-- Makes scripts/sheet.png from the built-in proportional font.
for cell = 0, 94 do
  local look = { font = "sans", size = 18, outline = false, align = "center", line_height = 24 }
  text(cell % 32 * 20 + 10, cell // 32 * 24, string.char(32 + cell), nil, look)
end
