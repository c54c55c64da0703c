-- Runs after the prelude. It sends output to the host, makes every path start at the script's folder, and keeps count
-- of open files. Scripts can replace any global, so each one that is used later is held in a local.

---@type table<string, function>
local native = rawget(_G, "native")
local env = _G --[[@as table<string, any>]]
local collect, error, next, select, tostring, type = collectgarbage, error, next, select, tostring, type
local concat, pack, gmatch, gsub = table.concat, table.pack, string.gmatch, string.gsub
local set_upvalue = debug.setupvalue

-- Output.

function env.print(...)
  local parts = pack(...)
  for index = 1, parts.n do parts[index] = tostring(parts[index]) end
  native.write(concat(parts, "\t") .. "\n")
end

local stdout, stderr, default_output = io.stdout, io.stderr, io.output
local file_metatable = debug.getmetatable(stdout)
local write_file = file_metatable.__index.write
local standard_writers = { [stdout] = native.write, [stderr] = native.write_error }

---@param file file*
---@return file*?, string?
local function write(file, ...)
  local write_standard = standard_writers[file]
  if not write_standard then return write_file(file, ...) end
  write_standard(concat({ ... }, "", 1, select("#", ...)))
  return file
end

file_metatable.__index.write = write
file_metatable.__metatable = false

function env.io.write(...) return write(default_output(), ...) end

-- Files. Descriptors belong to the whole process, and the collector does not know that they are scarce.

local file_type = io.type
local max_open_files = native.max_open_files()
local files = setmetatable({}, { __mode = "k" })
local opened_count = 0

local function make_room_for_a_file()
  if opened_count < max_open_files then return end
  collect()
  opened_count = 0
  for file in next, files do
    if file_type(file) == "file" then opened_count = opened_count + 1 end
  end
  if opened_count >= max_open_files then
    error("more than the limit of " .. max_open_files .. " open files; close some", 0)
  end
end

local function count_files(...)
  for index = 1, select("#", ...) do
    local file = select(index, ...)
    if file_type(file) then
      files[file] = true
      opened_count = opened_count + 1
    end
  end
  return ...
end

---Lua takes a number for a path too. What is no path is returned as it is, for Lua's own function to deal with.
---@param path any
---@return any
local function resolve(path)
  if type(path) == "string" or type(path) == "number" then return native.path(tostring(path)) end
  return path
end

for _, name in ipairs({ "open", "lines", "input", "output" }) do
  local original = env.io[name]
  env.io[name] = function(path, ...)
    path = resolve(path)
    if type(path) ~= "string" then return original(path, ...) end
    make_room_for_a_file()
    return count_files(original(path, ...))
  end
end

local open, remove, rename = env.io.open, os.remove, os.rename
local close_file = file_metatable.__index.close

---@param path string
function env.os.remove(path) return remove(resolve(path)) end

---@param from string
---@param to string
function env.os.rename(from, to) return rename(resolve(from), resolve(to)) end

-- Modules.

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
  if not chunk then error(message, 2) end
  return chunk()
end

---The paths that a list of templates gives for a module.
---@param name string
---@param templates string
---@param separator? string
---@param folder_separator? string
---@return fun(): string?
local function candidates(name, templates, separator, folder_separator)
  local separator_pattern = gsub(separator or ".", "%p", "%%%0")
  local stem = separator == "" and name or gsub(name, separator_pattern, function() return folder_separator or "/" end)
  local next_template = gmatch(templates, "[^;]+")
  return function()
    local template = next_template()
    return template and (gsub(template, "%?", function() return stem end))
  end
end

local package = env.package
package.path = "?.lua;?/init.lua;" .. gsub(package.path, ";?%./[^;]*", "")
package.cpath = resolve("?.so") .. ";" .. gsub(package.cpath, ";?%./[^;]*", "")

---@return string?, string?
function package.searchpath(...)
  local tried = {}
  for path in candidates(...) do
    local file = open(path)
    if file then
      close_file(file)
      return resolve(path)
    end
    tried[#tried + 1] = "no file '" .. resolve(path) .. "'"
  end
  return nil, concat(tried, "\n\t")
end

---@param name string
---@return function|string, string?
package.searchers[2] = function(name)
  local tried = {}
  for path in candidates(name, package.path) do
    local chunk, message, is_absent = native.compile(path)
    if chunk then return chunk, resolve(path) end
    if not is_absent then error(message, 0) end
    tried[#tried + 1] = "no file '" .. resolve(path) .. "'"
  end
  return concat(tried, "\n\t")
end
