-- Every kind of text and shape, in one draw call.

local caption = style({ font = "sans", size = 12, outline = false })
local sans = style({ font = "sans", size = 18, outline = false })
local mono = style({ size = 15, outline = false })
local MUTED <const> = 0x8892A4FF

---@param x number
---@param y number
local function languages(x, y)
  text(x, y, "LANGUAGES", MUTED, caption)
  for index, sample in ipairs({
    "Waffle AVATAR, naïve café, Ελληνικά, Русский",
    "日本語のテキスト 中文 한국어 60 fps",
    "مرحبا بالعالم 123 and שלום עולם",
    "नमस्ते दुनिया สวัสดีชาวโลก",
    "Emoji 🚀 👍🏽 👩‍💻 🇯🇵 ❤️",
  }) do
    text(x, y - 8 + index * 30, sample, nil, sans)
  end
end

---@param x number
---@param y number
local function monospace(x, y)
  text(x, y, "MONOSPACE", MUTED, caption)
  text(x, y + 22, "┌──────┬─────────┐\n│ a!=b │ 16.4 µs │\n│ 日本 │ ▁▂▃▅▇█▓ │\n└──────┴─────────┘", nil, mono)
  text(x, y + 110, "\27[32mINFO\27[0m \27[38;5;208mWARN\27[0m \27[97;41m FAIL \27[0m\tANSI", nil, mono)
end

---@param x number
---@param y number
local function styles(x, y)
  text(x, y, "STYLES", MUTED, caption)
  text(x, y + 22, "bold", nil, { font = "sans", size = 18, weight = "bold" })
  text(x + 50, y + 22, "italic", nil, { font = "sans", size = 18, italic = true })
  text(x + 105, y + 22, "spaced", nil, { font = "sans", size = 18, spacing = 3 })
  text(x + 200, y + 22, "edge", "#171a21", { font = "sans", size = 18, outline = "gold" })
  text(x + 255, y + 24, " background ", "black", { background = "#7be0a0", outline = false })
  local prose = "Lines break where Unicode allows."
  for index, align in ipairs({ "left", "center", "right" }) do
    local left = x + (index - 1) * 124
    rect(left, y + 58, 116, 66, 0xFFFFFF10)
    text(left + 4 + (index - 1) * 54, y + 64, prose, nil, { font = "sans", wrap = 108, align = align, outline = false })
  end
end

---@param x number
---@param y number
local function shapes(x, y)
  text(x, y, "SHAPES", MUTED, caption)
  y = y + 24
  rect(x, y, 44, 44, "#5cc8ff")
  rect(x + 54, y, 44, 44, "#7be0a0", { radius = 10 })
  rect(x + 108, y, 44, 44, "#c7a2ff", { radius = 10, stroke = 2 })
  circle(x + 184, y + 22, 22, "#ff9f6b")
  circle(x + 210, y + 22, 22, "#ff8fc7a0")
  circle(x + 264, y + 22, 22, "#e6e06b", { stroke = 3 })
  local wave = {}
  for step = 0, 70 do
    wave[#wave + 1] = x + step * 2
    wave[#wave + 1] = y + 78 + 18 * math.sin(step / 5)
  end
  polyline(wave, "#5cc8ff", 2)
  for step = 0, 3 do line(x + 154 + step * 10, y + 98, x + 170 + step * 14, y + 58, "white", 1 + step) end
  rect(x + 226, y + 58, 62, 42, 0xFFFFFF10)
  clip(x + 226, y + 58, 62, 42, function() text(x + 218, y + 60, "clipped", "gold", { font = "sans", size = 28 }) end)
end

function draw()
  rect(0, 0, 760, 372, 0x171A21FF)
  languages(20, 16)
  monospace(450, 16)
  styles(20, 222)
  shapes(450, 222)
end
