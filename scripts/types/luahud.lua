---@meta
-- What luahud gives to scripts, for the Lua language server. Nothing here is run.

---`0xRRGGBBAA`, a CSS colour such as `"#fc0"` or `"tomato"`, or `{ r, g, b [, a] }` from 0 to 1.
---@alias Color integer|string|number[]

---@alias Value number|boolean|string

---@alias Anchor "top-left"|"top"|"top-right"|"left"|"center"|"right"|"bottom-left"|"bottom"|"bottom-right"

---What `draw` is given.
---@class Frame
---@field width number In logical pixels.
---@field height number In logical pixels.
---@field time number Seconds since the start, without pauses.
---@field dt number Seconds since the last frame.
---@field index integer Counts frames from 0.
---@field scale number Device pixels to a logical pixel.

---@class Sheet: userdata

---@class MadeStyle: userdata

---@class StyleFields
---@field font? "mono"|"sans"|string|Sheet A built-in font, a family, the path of a font file, or a sheet.
---@field size? number The em (default 14), or a sheet's cell height.
---@field outline? boolean|Color A thin edge. Default: a dark one.
---@field weight? integer|"light"|"normal"|"regular"|"medium"|"semibold"|"bold"|"black"
---@field italic? boolean
---@field background? Color|false
---@field align? "left"|"center"|"right" Where each line lies about x.
---@field wrap? number|false The width at which lines break.
---@field spacing? number Added between glyphs.
---@field line_height? number In pixels, or below 4 a multiple of the font's own.

---@alias Style MadeStyle|StyleFields

---@class SheetFields
---@field image string A PNG grid of equal cells.
---@field columns? integer Default 16.
---@field rows? integer Default 16.
---@field first? integer The code point of the first cell. Default 0.
---@field kerning? "none"|"zones"|table<string, integer[]>

---@class PanelOptions
---@field anchor? Anchor
---@field x? number The distance from the anchor's side, inwards.
---@field y? number The same, from the top or bottom.
---@field width? number
---@field title? any
---@field background? Color|false

---@class GraphOptions
---@field seconds? number
---@field min? number
---@field max? number
---@field budget? number A value to mark. What exceeds it turns red.
---@field floor? number A value to mark. What falls below it turns red.
---@field height? number

---With no numbers, only `count` is there.
---@class Stats
---@field count integer
---@field min number
---@field max number
---@field mean number
---@field p50 number
---@field p99 number

---@class Source
---@field stop fun(self: Source)

---The functions of a program that embeds the HUD.
---@type table<string, fun(...: Value): ...: Value>
host = {}

---Live data, handlers, and state.
hud = {}

---This script's own plain data. It survives reloads.
---@type table<any, any>
hud.state = {}

---Panels and widgets.
ui = {}

-- The rest of this file is made from the list of bindings.
