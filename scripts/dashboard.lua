-- What luahud shows when it is given no script: a graph of each number that changes, the other values, and the log.

local GRAPH_HEIGHT <const> = 100
local MOST_KEYS <const> = 2000

---@type string[], string[]
local graphed, others = {}, {}
local sorted_at = -math.huge

-- Sorts the keys into those to graph, as many as fit, and the others.
---@param frame Frame
local function sort_keys(frame)
  local room = (frame.height - 64) // GRAPH_HEIGHT
  graphed, others = {}, {}
  for index, key in ipairs(hud.keys()) do
    if not (key:find("^sys%.") or key:find("^proc%.")) then
      local is_moving = #graphed < room and index <= MOST_KEYS and hud.changed(key) and type(hud.get(key)) == "number"
      local list = is_moving and graphed or others
      list[#list + 1] = key
    end
  end
  -- A long list is sorted less often.
  sorted_at = frame.time + #others / 10000
end

---@param is_alone boolean
local function system(is_alone)
  if is_alone then
    ui.graph("sys.cpu", { min = 0, max = 100, seconds = 30 })
    ui.bar("memory MiB", hud.get("sys.memory"), hud.get("sys.memory_total"))
    ui.watch({ "sys.load", "sys.net_rx", "sys.net_tx" })
  else
    ui.watch({ "sys.cpu", "sys.memory" })
  end
  if hud.get("proc.cpu") then
    ui.separator()
    ui.watch("proc.*")
  end
end

---@param frame Frame
function draw(frame)
  if frame.time >= sorted_at then sort_keys(frame) end
  local has_log = #hud.lines(1) > 0

  ui.panel(function()
    for _, key in ipairs(graphed) do ui.graph(key) end
  end)
  ui.panel({ anchor = #graphed > 0 and "top-right" or "top-left", title = "system" }, function()
    system(#graphed + #others == 0 and not has_log)
  end)
  if #others > 0 then
    ui.panel({ anchor = #graphed > 0 and "top-right" or "top-left", title = "values" }, function() ui.watch(others) end)
  end
  if has_log then
    ui.panel({ anchor = "bottom", title = "log" }, function() ui.log(8) end)
  end
end
