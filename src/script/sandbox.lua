-- Runs last, unless the script is trusted. It closes every way to change or take anything outside the HUD.
--
-- All that a script can reach, and why it is safe or where it is guarded:
--
--   base, coroutine, math,  They touch only the script's own state. Bytecode, which can break Lua, is closed here.
--   string, table, utf8
--   debug                   Closed here: it reaches past every other guard.
--   os                      The clock and the process's own variables are readable. All else is closed here.
--   io                      Files open only to be read, and only those that sys/file.rs allows. Standard input is
--                           closed here. The two outputs only append, through the filter in output.rs.
--   package                 Lua modules are read as io's files are. Native ones are closed here.
--   images, sheets, fonts   They are read as io's files are, and count towards the script's memory (assets.rs).
--   hud                     The store has its own limits. hud.tail reads as io does. hud.command, and hotkeys that
--                           type, are refused in api/handlers.rs.
--   host                    What the host chose to offer.

---@type table<string, function>
local native = rawget(_G, "native")
local env = _G --[[@as table<string, any>]]
local byte, error, find, load, select, type = string.byte, error, string.find, load, select, type
local needs_trust = ", which needs " .. native.trust_name()

---@param what string
local function refuse(what) error(what .. needs_trust, 3) end

---@param what string
---@return function
local function closed(what)
  return function() refuse(what) end
end

-- The standard streams. They are the host's own, so their place, buffering and input are not the script's to touch.

local file_methods = debug.getmetatable(io.stdout).__index
local is_standard = { [io.stdin] = true, [io.stdout] = true, [io.stderr] = true }

---@param name string
---@param replacement function What the method does for a standard stream.
local function guard_method(name, replacement)
  local original = file_methods[name]
  file_methods[name] = function(file, ...)
    if is_standard[file] then return replacement(file) end
    return original(file, ...)
  end
end

guard_method("read", closed("reading a standard stream takes its input"))
guard_method("lines", closed("reading a standard stream takes its input"))
guard_method("seek", function() return nil, "the standard streams only append" end)
guard_method("setvbuf", function() return true end)
guard_method("flush", function(file) return file end)

local default_input, default_output, lines, open, read = io.input, io.output, io.lines, io.open, io.read

function env.io.read(...)
  if is_standard[default_input()] then refuse("io.read takes the program's input") end
  return read(...)
end

---@param path? string
function env.io.lines(path, ...)
  if path == nil and is_standard[default_input()] then refuse("io.lines with no path takes the program's input") end
  return lines(path, ...)
end

function env.io.flush() return file_methods.flush(default_output()) end

-- Writing, programs and the process.

---@param path string
---@param mode? string
function env.io.open(path, mode)
  if type(mode) == "string" and find(mode, "[wa+]") then refuse("io.open with mode '" .. mode .. "' writes a file") end
  return open(path, mode)
end

---@param file? file*|string
function env.io.output(file)
  if file ~= nil and type(file) ~= "userdata" then refuse("io.output with a name writes a file") end
  return default_output(file --[[@as file*]])
end

for name, effect in pairs({
  ["io.popen"] = "starts a program",
  ["io.tmpfile"] = "writes a file",
  ["os.execute"] = "starts a program",
  ["os.exit"] = "ends the process",
  ["os.remove"] = "removes a file",
  ["os.rename"] = "renames a file",
  ["os.setlocale"] = "changes the whole process",
  ["os.tmpname"] = "writes a file",
  ["package.loadlib"] = "loads a native module",
  ["string.dump"] = "makes bytecode",
}) do
  local library, field = name:match("(.*)%.(.*)")
  env[library][field] = closed(name .. " " .. effect)
end

for name in pairs(debug) do
  env.debug[name] = closed("debug." .. name .. " is in the debug library")
end

-- Code.

local BYTECODE_MARK <const> = 27

---@param chunk string|function
---@param name? string
---@return function?, string?
function env.load(chunk, name, _, ...)
  if type(chunk) == "string" and byte(chunk) == BYTECODE_MARK then return nil, "the chunk is bytecode" .. needs_trust end
  if select("#", ...) > 0 then return load(chunk, name, "t", (...)) end
  return load(chunk, name, "t")
end

env.package.path = "?.lua;?/init.lua"
env.package.searchers[3] = function() return "it may be a native module" .. needs_trust end
env.package.searchers[4] = nil
