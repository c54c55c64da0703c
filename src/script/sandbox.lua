-- Runs after the prelude, unless the script is trusted. It closes every way to change anything outside the HUD.

local env = _G --[[@as table<string, any>]]
local error, find, load, open, select, type = error, string.find, load, io.open, select, type

---@param what string
---@return function
local function closed(what)
  return function() error(what .. ", which needs --trust", 2) end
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

---@param path string
---@param mode? string
function env.io.open(path, mode)
  if type(mode) == "string" and find(mode, "[wa+]") then closed("io.open with mode '" .. mode .. "' writes a file")() end
  return open(path, mode)
end

local output = io.output

---@param file? file*|string
function env.io.output(file)
  if file ~= nil and type(file) ~= "userdata" then closed("io.output with a name writes a file")() end
  return output(file --[[@as file*]])
end

---@param chunk string|function
---@param name? string
---@return function?, string?
function env.load(chunk, name, _, ...)
  local loaded, message
  if select("#", ...) > 0 then
    loaded, message = load(chunk, name, "t", (...))
  else
    loaded, message = load(chunk, name, "t")
  end
  if loaded then return loaded end
  if type(message) == "string" and find(message, "binary chunk", 1, true) then
    message = "the chunk is bytecode, which needs --trust"
  end
  return nil, message
end

env.package.path = "?.lua;?/init.lua"
env.package.searchers[3] = function() return "a native module needs --trust" end
env.package.searchers[4] = nil
