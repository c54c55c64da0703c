-- A bitmap font from a grid of 32 by 3 cells, with and without kerning.

local fixed = sheet({ image = "sheet.png", columns = 32, rows = 3, first = 32 })
local kerned = sheet({ image = "sheet.png", columns = 32, rows = 3, first = 32, kerning = "zones" })

function draw()
  rect(0, 0, 680, 232, 0x171A21FF)
  image(20, 12, "sheet.png", { color = 0x8892A4FF })
  text(20, 104, "To AVAST, Ty! 16.4 ms", nil, { font = fixed })
  text(20, 136, "To AVAST, Ty! 16.4 ms", "gold", { font = kerned, spacing = 1 })
  text(20, 168, "To AVAST, Ty!", "#5cc8ff", { font = kerned, spacing = 1, size = 48 })
end
