-- Runs first in each script's state. It finishes the bindings, keeps every coroutine and finalizer within the stop
-- switch's reach, and runs each frame. Scripts can replace any global, so each one that is used later is held in a local.

---@type table<string, function>
local native = rawget(_G, "native")
local env = _G --[[@as table<string, any>]]
local error, rawget, type = error, rawget, type
local setmetatable, xpcall, raw_metatable = setmetatable, xpcall, debug.getmetatable
local create, resume, close, status = coroutine.create, coroutine.resume, coroutine.close, coroutine.status
local move, rep, tointeger = table.move, string.rep, math.tointeger
local within, is_stopped, was_stopped = native.within, native.is_stopped, native.was_stopped
local set_metatable_unfinalized = native.set_metatable_unfinalized

-- Bindings that take a function or return a handle.

local start_clip, start_panel = env.clip, env.ui.panel
local clip_end = setmetatable({}, { __close = native.end_clip })
local panel_end = setmetatable({}, { __close = native.end_panel })

---@param x number
---@param y number
---@param w number
---@param h number
---@param fn function
function env.clip(x, y, w, h, fn, ...)
  start_clip(x, y, w, h, fn, ...)
  local _ <close> = clip_end
  return fn()
end

---@param options table|function
---@param fn? function
function env.ui.panel(options, fn, ...)
  start_panel(options, fn, ...)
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
---@return boolean, any
local function close_coroutine(co)
  if type(co) ~= "thread" then return close(co) end
  -- Nothing could stop the __close methods of a coroutine that a stop has killed, so they are not run.
  if was_stopped(co) then return false, "the coroutine was stopped at the time limit" end
  return within(co, close, co)
end

env.coroutine.close = close_coroutine

---@param co thread
---@param ok boolean
local function unwrap(co, ok, ...)
  if ok then return ... end
  local cause = ...
  if status(co) == "dead" then
    -- An error in a __close method takes the place of the first one, as it does in Lua's own function.
    local is_closed, last_cause = close_coroutine(co)
    if not is_closed then cause = last_cause end
  end
  error(cause, 0)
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
  -- This call raises Lua's own errors for a protected metatable, or for what is no table.
  setmetatable(object, nil)
  set_metatable_unfinalized(object, metatable)
  stand_ins[object] = stand_ins[object] or setmetatable({ object }, stand_in)
  return object
end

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
  local steps = (high - low) // STEP
  local is_backward = place > low and place <= high
  for step = 0, steps do
    local offset = (is_backward and steps - step or step) * STEP
    local is_last_part = high - low - offset < STEP
    move(from, low + offset, is_last_part and high or low + offset + STEP - 1, place + offset, to)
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
local function run_frame(width, height, time, dt, index, scale)
  frame.width, frame.height, frame.scale = width, height, scale
  frame.time, frame.dt, frame.index = time, dt, index
  if has_draw then
    local draw = rawget(env, "draw")
    draw(frame)
  elseif main then
    main(frame)
  else
    main = native.compile_main()
    main(frame)
    native.check_top_level(rawget(env, "draw"))
    has_draw = rawget(env, "draw") ~= nil
  end
end

env.hud.state = native.export(run_frame, env.hud, native.format)
