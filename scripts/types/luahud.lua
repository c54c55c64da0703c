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

---Draws any value as `tostring` would show it, with line breaks, tabs and ANSI colours. `x, y` is the top left of
---the first line. Bad UTF-8 shows as U+FFFD.
---@param x number
---@param y number
---@param value any
---@param color? Color
---@param style? Style
---@return number width
---@return number height
function text(x, y, value, color, style) end

---Draws the text of `string.format`, with no Lua string made. `%d` cuts a fraction, and `nil` for a number shows
---as `--`.
---@param x number
---@param y number
---@param color Color?
---@param style Style
---@param format string
---@param ... any
---@return number width
---@return number height
---@overload fun(x: number, y: number, color: Color?, format: string, ...: any): number, number
function textf(x, y, color, style, format, ...) end

---Measures what `text` would draw.
---@param value any
---@param style? Style
---@return number width
---@return number height
function measure(value, style) end

---Makes a style once. A plain table works wherever a style does, more slowly.
---@param fields StyleFields
---@return MadeStyle style
function style(fields) end

---Makes a font from a grid of bitmaps.
---@param fields SheetFields
---@return Sheet font
function sheet(fields) end

---Makes a colour from components between 0 and 1.
---@param r number
---@param g number
---@param b number
---@param a? number
---@return integer color
function rgba(r, g, b, a) end

---Draws a rectangle whose sides land on whole pixels. With `stroke`, only an edge of that width is drawn, inside
---them.
---@param x number
---@param y number
---@param w number
---@param h number
---@param color Color
---@param options? { radius?: number, stroke?: number }
function rect(x, y, w, h, color, options) end

---Draws a circle. With `stroke`, only an edge of that width is drawn.
---@param x number
---@param y number
---@param r number
---@param color Color
---@param options? { stroke?: number }
function circle(x, y, r, color, options) end

---Draws a line. A level or upright one lands on whole pixels. Any other is antialiased.
---@param x1 number
---@param y1 number
---@param x2 number
---@param y2 number
---@param color Color
---@param width? number
function line(x1, y1, x2, y2, color, width) end

---Draws lines through the points `{ x1, y1, x2, y2, ... }`. A NaN leaves a gap.
---@param points number[]
---@param color Color
---@param width? number
function polyline(points, color, width) end

---Draws a PNG file. With one of the two sizes, it keeps its proportions.
---@param x number
---@param y number
---@param path string
---@param options? { width?: number, height?: number, color?: Color }
---@return number width
---@return number height
function image(x, y, path, options) end

---Keeps what `fn` draws inside the rectangle. Clips nest.
---@param x number
---@param y number
---@param w number
---@param h number
---@param fn function
function clip(x, y, w, h, fn) end

---The latest value of a key.
---@param key string
---@param default? any
---@return any value
function hud.get(key, default) end

---The seconds since a key's latest value came, or `nil`.
---@param key string
---@return number? seconds
function hud.age(key) end

---Whether the key has ever had another value.
---@param key string
---@return boolean changed
function hud.changed(key) end

---The names that match, sorted as `<` sorts them, or with `natural = true` so that `cpu.9` comes before `cpu.10`.
---`*` matches any text, and `?` any character.
---@param glob? string
---@param options? { natural?: boolean }
---@return string[] keys
function hud.keys(glob, options) end

---Reads a key's last `seconds`, or all that is kept, oldest first. Times are on `frame.time`'s clock.
---@param key string
---@param seconds? number
---@return number[] values
---@return number[] times
function hud.history(key, seconds) end

---Figures about those numbers: `count`, and unless that is 0, `min`, `max`, `mean`, `p50` and `p99`.
---@param key string
---@param seconds? number
---@return Stats figures
function hud.stats(key, seconds) end

---The last lines of the log, oldest first.
---@param n? integer
---@return string[] lines
function hud.lines(n) end

---Sets a key.
---@param key string
---@param value Value
function hud.set(key, value) end

---Adds to the log.
---@param line any
function hud.log(line) end

---Calls `fn` after that many seconds, and so on. It is called at most once a frame.
---@param seconds number
---@param fn function
function hud.every(seconds, fn) end

---Calls `fn` with each line that comes in, understood or not. Lines that it cannot keep up with are skipped by it
---and counted; they still reach the store.
---@param fn fun(line: string)
function hud.on_line(fn) end

---Calls `fn` when a key such as `"ctrl+f9"` is pressed, whichever program has the focus. A key that types needs
---`ctrl`, `alt` or `super`, unless the script is trusted.
---@param keys string
---@param fn function
function hud.on_key(keys, fn) end

---Reads a file as it grows, from its last 256 KiB, through truncation and rotation. If the file is not there yet,
---an overlay says so and waits.
---@param path string
---@param options? { prefix?: string }
---@return Source handle
function hud.tail(path, options) end

---Reads the output of a program, run once or `every` so many seconds. The script must be trusted.
---@param argv string[]
---@param options? { every?: number, prefix?: string }
---@return Source handle
function hud.command(argv, options) end

---Stacks the widgets that `fn` adds, and sizes itself to them.
---@param options PanelOptions
---@param fn function
---@overload fun(fn: function)
function ui.panel(options, fn) end

---Any value as text, on as many rows as it has lines.
---@param value any
---@param color? Color
function ui.label(value, color) end

---A name and a value. `nil` shows as waiting.
---@param name any
---@param value any
function ui.value(name, value) end

---The keys that match a glob, in natural order, or a list of keys, with their values. A name that is no key, such
---as `player`, stands for `player.*`.
---@param keys? string|string[]
function ui.watch(keys) end

---A graph of a key, a glob's first six keys, a list of keys, or a list of numbers. A spike of one sample always
---shows.
---@param data string|string[]|number[]
---@param options? GraphOptions
function ui.graph(data, options) end

---How the recent numbers of a key are spread.
---@param key string
---@param options? GraphOptions
function ui.histogram(key, options) end

---A value out of `max`. The default `max` is the first power of ten, from 1, that the value has never passed.
---@param name any
---@param value number?
---@param max? number
function ui.bar(name, value, max) end

---Rows are lists or records, in a list or under names. `columns` is the header, and chooses the fields of records.
---A first row of text above other values is a header too.
---@param rows table
---@param columns? string[]
function ui.table(rows, columns) end

---A table as a tree.
---@param value any
function ui.inspect(value) end

---The last `n` lines of the log; by default 8.
---@param n? integer
function ui.log(n) end

---A thin rule.
function ui.separator() end

---A message at the bottom, by default for 3 s. A later one with the same key replaces it. Handlers may call this.
---@param key string
---@param text any
---@param seconds? number
function ui.toast(key, text, seconds) end
