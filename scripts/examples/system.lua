-- A system monitor:  luahud --fps 2 scripts/examples/system.lua

function draw()
  ui.panel({ anchor = "top-right", title = os.date("%a %d %b %H:%M") }, function()
    ui.graph("sys.cpu", { min = 0, max = 100, seconds = 60 })
    for core = 1, #hud.keys("sys.cpu.*") do ui.bar("core " .. core, hud.get("sys.cpu." .. core), 100) end
    ui.bar("memory MiB", hud.get("sys.memory"), hud.get("sys.memory_total"))
    ui.separator()
    ui.graph({ "sys.net_rx", "sys.net_tx" }, { seconds = 60 })
  end)
end
