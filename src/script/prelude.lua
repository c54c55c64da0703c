-- Runs first in each script's state. It finishes the bindings, keeps every coroutine and finalizer within the
-- watchdog's reach, and makes paths start at the script's folder. Scripts can replace any global, so each one that is
-- used later is held in a local.

---@type table<string, function>
local native = rawget(_G, "native")
local env = _G --[[@as table<string, any>]]
local error, rawget, rawset, select, tostring, type = error, rawget, rawset, select, tostring, type
local setmetatable, xpcall, raw_metatable = setmetatable, xpcall, debug.getmetatable
local create, resume, close, status = coroutine.create, coroutine.resume, coroutine.close, coroutine.status
local concat, move, pack, tointeger = table.concat, table.move, table.pack, math.tointeger
local gmatch, gsub, rep = string.gmatch, string.gsub, string.rep
local within, is_stopped, resolve = native.within, native.is_stopped, native.resolve

-- Bindings that take a function or return a handle.

local start_clip, start_panel = env.clip, env.ui.panel
local clip_end = setmetatable({}, { __close = native.end_clip })
local panel_end = setmetatable({}, { __close = native.end_panel })

---@param x number
---@param y number
---@param w number
---@param h number
---@param fn function
function env.clip(x, y, w, h, fn)
  start_clip(x, y, w, h, fn)
  local _ <close> = clip_end
  return fn()
end

---@param options table|function
---@param fn? function
function env.ui.panel(options, fn)
  start_panel(options, fn)
  local _ <close> = panel_end
  return (type(options) == "function" and options or fn --[[@as function]])()
end

for _, name in ipairs({ "tail", "command" }) do
  local start = env.hud[name]
  env.hud[name] = function(...)
    local id = start(...)
    return { stop = function() native.stop_source(id) end }
  end
end

env.host = {}
for index, name in ipairs(native.host_names()) do
  env.host[name] = function(...) return native.host_call(index, ...) end
end

-- Guards.

---@param co thread
function env.coroutine.resume(co, ...)
  if type(co) ~= "thread" then return resume(co) end
  return within(co, resume, co, ...)
end

---@param co thread
function env.coroutine.close(co)
  if type(co) ~= "thread" then return close(co) end
  return within(co, close, co)
end

---@param co thread
---@param ok boolean
local function unwrap(co, ok, ...)
  if ok then return ... end
  if status(co) == "dead" then within(co, close, co) end
  error((...), 0)
end

---@param fn function
---@return function
function env.coroutine.wrap(fn)
  local co = create(fn)
  return function(...) return unwrap(co, within(co, resume, co, ...)) end
end

-- The hook is off inside a handler that the hook's own error calls, so a stop skips the handler.
---@param fn function
---@param handler function
function env.xpcall(fn, handler, ...)
  if type(handler) ~= "function" then return xpcall(fn, handler) end
  return xpcall(fn, function(cause)
    if is_stopped() then return cause end
    return handler(cause)
  end, ...)
end

-- The hook is off in finalizers too. So Lua never sees a script's __gc: a stand-in that dies with the object calls it,
-- in a coroutine.
local stand_ins = setmetatable({}, { __mode = "k" })
local stand_in = {
  ---@param self table
  __gc = function(self)
    local object = self[1]
    stand_ins[object] = nil
    local finalize = rawget(raw_metatable(object) or self, "__gc")
    if finalize and not is_stopped() then
      local co = create(function() finalize(object) end)
      within(co, resume, co)
    end
  end,
}

---@param object table
---@param metatable? table
---@return table
function env.setmetatable(object, metatable)
  if type(metatable) ~= "table" or rawget(metatable, "__gc") == nil then return setmetatable(object, metatable) end
  local finalize = rawget(metatable, "__gc")
  setmetatable(object, nil)
  rawset(metatable, "__gc", nil)
  setmetatable(object, metatable)
  rawset(metatable, "__gc", finalize)
  stand_ins[object] = stand_ins[object] or setmetatable({ object }, stand_in)
  return object
end

raw_metatable(io.stdout).__metatable = false

-- No hook fires inside one native call, so the long ones go in steps.
local STEP <const> = 4096

---@param from table
---@param first integer
---@param last integer
---@param start integer
---@param to? table
---@return table
function env.table.move(from, first, last, start, to)
  local low, high, place = tointeger(first), tointeger(last), tointeger(start)
  if not (low and high and place and high > low and high - low > STEP and place + (high - low) > place) then
    return move(from, first, last, start, to)
  end
  local steps, is_backward = (high - low) // STEP, place > low and place <= high
  for step = 0, steps do
    local offset = (is_backward and steps - step or step) * STEP
    move(from, low + offset, high - low - offset < STEP and high or low + offset + STEP - 1, place + offset, to)
  end
  return to or from
end

---@param text string
---@param count integer
---@param separator? string
---@return string
function env.string.rep(text, count, separator)
  local times = tointeger(count)
  if not times or times <= STEP then return rep(text, count, separator) end
  local block = rep(text, STEP, separator) .. (separator or "")
  if block == "" then return "" end
  return rep(block, (times - 1) // STEP) .. rep(text, (times - 1) % STEP + 1, separator)
end

-- Output and files.

function env.print(...)
  local parts = pack(...)
  for index = 1, parts.n do parts[index] = tostring(parts[index]) end
  native.write(concat(parts, "\t") .. "\n")
end

local file_methods, output, stdout, file_type = raw_metatable(io.stdout).__index, io.output, io.stdout, io.type
local write = file_methods.write

---@param file file*
---@return file*?, string?
local function write_method(file, ...)
  if file ~= stdout then return write(file, ...) end
  for index = 1, select("#", ...) do native.write(concat({ (select(index, ...)) })) end
  return stdout
end

file_methods.write = write_method
function env.io.write(...) return write_method(output(), ...) end

-- Descriptors belong to the whole process, and the collector does not know that they are scarce.
local files, opened, most_files = setmetatable({}, { __mode = "k" }), 0, native.most_files()
local collect, next = collectgarbage, next

local function make_room_for_a_file()
  if opened < most_files then return end
  collect()
  opened = 0
  for file in next, files do
    if file_type(file) == "file" then opened = opened + 1 end
  end
  if opened >= most_files then error("more than the limit of " .. most_files .. " open files; close some", 0) end
end

local function count_files(...)
  for index = 1, select("#", ...) do
    local file = select(index, ...)
    if file_type(file) then files[file], opened = true, opened + 1 end
  end
  return ...
end

for _, name in ipairs({ "open", "lines", "input", "output" }) do
  local call = env.io[name]
  env.io[name] = function(path, ...)
    if type(path) ~= "string" then return call(path, ...) end
    make_room_for_a_file()
    return count_files(call(resolve(path), ...))
  end
end

local remove = os.remove

---@param path string
function env.os.remove(path) return remove(resolve(path)) end

local rename, set_upvalue = os.rename, debug.setupvalue

---@param from string
---@param to string
function env.os.rename(from, to) return rename(resolve(from), resolve(to)) end

---@param path string
---@return function?, string?
function env.loadfile(path, _, ...)
  local chunk, message = native.compile(path or "")
  if not chunk then return nil, message end
  if select("#", ...) > 0 then set_upvalue(chunk, 1, (...)) end
  return chunk
end

---@param path string
function env.dofile(path)
  local chunk, message = native.compile(path or "")
  return (chunk or error(message, 2))()
end

local package = env.package
package.path = "?.lua;?/init.lua;" .. gsub(package.path, ";?%./[^;]*", "")
package.cpath = resolve("?.so") .. ";" .. gsub(package.cpath, ";?%./[^;]*", "")

---@param name string
---@return function|string, string?
package.searchers[2] = function(name)
  local stem, tried = gsub(name, "%.", "/"), {}
  for template in gmatch(package.path, "[^;]+") do
    local path = gsub(template, "%?", function() return stem end)
    local chunk, message, is_absent = native.compile(path)
    if chunk then return chunk, resolve(path) end
    if not is_absent then error(message, 0) end
    tried[#tried + 1] = "no file '" .. resolve(path) .. "'"
  end
  return concat(tried, "\n\t")
end

-- The frame.

local frame = {}
---@type function?
local main
local has_draw = false

---@param width number
---@param height number
---@param time number
---@param dt number
---@param index integer
---@param scale number
local function run(width, height, time, dt, index, scale)
  frame.width, frame.height, frame.time, frame.dt, frame.index, frame.scale = width, height, time, dt, index, scale
  if has_draw then
    local draw = rawget(env, "draw")
    draw(frame)
  elseif main then
    main(frame)
  else
    local chunk, message = native.compile()
    main = chunk or error(message, 0)
    main(frame)
    native.loaded(rawget(env, "draw"))
    has_draw = rawget(env, "draw") ~= nil
  end
end

env.hud.state = native.ready(run, env.hud, native.format)
env.native = nil
