-- What luahud shows when it is given no script: a graph of each number that changes, the other values, and the log.

local GRAPH_WIDTH <const>, GRAPH_HEIGHT <const> = 296, 96
local ROW <const>, MARGIN <const>, PANEL_HEIGHT <const> = 18, 8, 46
-- No screen shows more keys than this, so beyond it they are only listed.
local MOST_KEYS <const> = 2000

---@type string[], string[]|string
local graphed, others = {}, {}
local next_sorting = -math.huge

-- Sorts the keys into those to graph, as many as there is room for, and the others.
---@param room integer
---@return integer count
local function sort_keys(room)
  local keys, rest = hud.keys("*", { natural = true }), {}
  graphed = {}
  -- Keys such as ball.12.x come in crowds, so those with no number go first.
  for _, is_numbered in ipairs({ false, true }) do
    for index = 1, math.min(#keys, MOST_KEYS) do
      local key = keys[index]
      if (key:find("%d") ~= nil) == is_numbered and not (key:find("^sys%.") or key:find("^proc%.")) then
        local list = #graphed < room and hud.changed(key) and type(hud.get(key)) == "number" and graphed or rest
        list[#list + 1] = key
      end
    end
  end
  others = #keys > MOST_KEYS and "*" or rest
  return #keys
end

local function graphs()
  for _, key in ipairs(graphed) do ui.graph(key) end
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
  if hud.get("proc.cpu") then ui.watch("proc.*") end
end

---@param frame Frame
function draw(frame)
  local is_narrow = frame.width < 2 * GRAPH_WIDTH + 3 * MARGIN
  local log_rows = #hud.lines(is_narrow and 3 or math.min(8, frame.height // (4 * ROW)))
  if frame.time >= next_sorting then
    local taken = 2 * MARGIN + PANEL_HEIGHT + log_rows * ROW + (is_narrow and 3 * ROW or ROW)
    -- Many keys are sorted less often.
    next_sorting = frame.time + sort_keys(math.floor((frame.height - taken) / GRAPH_HEIGHT)) // 100 / 100
  end
  local has_others, is_alone = #others > 0, #graphed + #others + log_rows == 0

  if is_narrow and not is_alone then
    return ui.panel(function()
      graphs()
      if has_others then ui.watch(others) end
      if log_rows > 0 then ui.log(log_rows) end
    end)
  end
  -- Two columns, which share the width when there is little of it.
  local width = frame.width < 1280 and GRAPH_WIDTH or nil
  local left_width = width and math.min(480, frame.width - GRAPH_WIDTH - 3 * MARGIN)
  local side = #graphed + log_rows > 0 and "top-right" or "top-left"
  ui.panel({ width = left_width }, graphs)
  if log_rows > 0 then ui.panel({ title = "log", width = left_width }, function() ui.log(log_rows) end) end
  ui.panel({ anchor = side, title = "system", width = width }, function() system(is_alone) end)
  if has_others then ui.panel({ anchor = side, title = "values", width = width }, function() ui.watch(others) end) end
end
