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

---Draws a value as `tostring` shows it, with the top left of its first line at x, y.
---@param x number
---@param y number
---@param value any
---@param color? Color
---@param style? Style
---@return number width
---@return number height
function text(x, y, value, color, style) end

---Draws what `string.format` would give, without making a string. A style may come before the format.
---@param x number
---@param y number
---@param color Color?
---@param format string|Style
---@param ... any
---@return number width
---@return number height
function textf(x, y, color, format, ...) end

---The size that `text` would return.
---@param value any
---@param style? Style
---@return number width
---@return number height
function measure(value, style) end

---Makes a style once, for reuse.
---@param fields StyleFields
---@return MadeStyle
function style(fields) end

---@class SheetFields
---@field image string A PNG grid of equal cells.
---@field columns? integer Default 16.
---@field rows? integer Default 16.
---@field first? integer The code point of the first cell. Default 0.
---@field kerning? "none"|"zones"|table<string, integer[]>

---Makes a font from a grid of bitmaps.
---@param fields SheetFields
---@return Sheet
function sheet(fields) end

---A colour from components between 0 and 1.
---@param r number
---@param g number
---@param b number
---@param a? number
---@return integer
function rgba(r, g, b, a) end

---@param x number
---@param y number
---@param w number
---@param h number
---@param color Color
---@param options? { radius?: number, stroke?: number }
function rect(x, y, w, h, color, options) end

---@param x1 number
---@param y1 number
---@param x2 number
---@param y2 number
---@param color Color
---@param width? number
function line(x1, y1, x2, y2, color, width) end

---@param points number[] x1, y1, x2, y2, ...
---@param color Color
---@param width? number
function polyline(points, color, width) end

---@param x number
---@param y number
---@param r number
---@param color Color
---@param options? { stroke?: number }
function circle(x, y, r, color, options) end

---Draws a PNG file. With only a width or a height, it keeps its proportions.
---@param x number
---@param y number
---@param path string
---@param options? { width?: number, height?: number, color?: Color }
---@return number width
---@return number height
function image(x, y, path, options) end

---Keeps what `fn` draws inside a rectangle.
---@param x number
---@param y number
---@param w number
---@param h number
---@param fn function
function clip(x, y, w, h, fn) end

---The functions of a program that embeds the HUD.
---@type table<string, fun(...: Value): ...: Value>
host = {}

---Live data, handlers, and state.
hud = {}

---This script's own plain data. It survives reloads.
---@type table<any, any>
hud.state = {}

---The latest value of a key.
---@param key string
---@param default? any
---@return any
function hud.get(key, default) end

---Seconds since a key's latest value came.
---@param key string
---@return number?
function hud.age(key) end

---Whether a key has ever had another value than its latest.
---@param key string
---@return boolean
function hud.changed(key) end

---The sorted keys that match a glob.
---@param glob? string
---@param options? { natural?: boolean } With `natural`, `cpu.9` comes before `cpu.10`.
---@return string[]
function hud.keys(glob, options) end

---@param key string
---@param value Value
function hud.set(key, value) end

---@param line any
function hud.log(line) end

---A key's numbers and their times, oldest first.
---@param key string
---@param seconds? number How far back. Default: all that is kept.
---@return number[] values
---@return number[] times
function hud.history(key, seconds) end

---Figures about a key's numbers. With none, only `count` is there.
---@param key string
---@param seconds? number How far back. Default: all that is kept.
---@return { count: integer, min: number, max: number, mean: number, p50: number, p99: number }
function hud.stats(key, seconds) end

---The last lines of the log, oldest first.
---@param n? integer
---@return string[]
function hud.lines(n) end

---@param seconds number
---@param fn function
function hud.every(seconds, fn) end

---Calls `fn` with each line that comes in, understood or not.
---@param fn fun(line: string)
function hud.on_line(fn) end

---Calls `fn` when a key is pressed, whichever program has the focus.
---@param keys string Such as "ctrl+f9".
---@param fn function
function hud.on_key(keys, fn) end

---@class Source
---@field stop fun(self: Source)

---Reads the lines of a file as it grows.
---@param path string
---@param options? { prefix?: string }
---@return Source
function hud.tail(path, options) end

---Reads the output of a program, run once or `every` so many seconds. Needs `--trust`.
---@param argv string[]
---@param options? { every?: number, prefix?: string }
---@return Source
function hud.command(argv, options) end

---Panels and widgets.
ui = {}

---@class PanelOptions
---@field anchor? Anchor
---@field x? number The distance from the anchor's side, inwards.
---@field y? number The same, from the top or bottom.
---@field width? number
---@field title? any
---@field background? Color|false

---Stacks the widgets that `fn` adds.
---@param options PanelOptions
---@param fn function
---@overload fun(fn: function)
function ui.panel(options, fn) end

---@param value any
---@param color? Color
function ui.label(value, color) end

---@param name any
---@param value any
function ui.value(name, value) end

---The keys that match a glob, or these keys, with their values.
---@param glob? string|string[]
function ui.watch(glob) end

---@class GraphOptions
---@field seconds? number
---@field min? number
---@field max? number
---@field budget? number A value to mark. What exceeds it turns red.
---@field floor? number A value to mark. What falls below it turns red.
---@field height? number

---@param keys string|string[]|number[] A key, a glob, keys, or the numbers themselves.
---@param options? GraphOptions
function ui.graph(keys, options) end

---@param key string
---@param options? GraphOptions
function ui.histogram(key, options) end

---@param name any
---@param value number?
---@param max? number
function ui.bar(name, value, max) end

---@param rows table A list of lists or of records, or a table of those under names.
---@param columns? string[] The header, which also chooses and orders the fields of records.
function ui.table(rows, columns) end

---@param value any
function ui.inspect(value) end

---@param n? integer Default 8.
function ui.log(n) end

function ui.separator() end

---Shows a message at the bottom. A later one with the same key replaces it.
---@param key string
---@param text any
---@param seconds? number Default 3.
function ui.toast(key, text, seconds) end
