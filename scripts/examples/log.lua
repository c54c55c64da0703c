-- A log viewer that counts errors:  LOG=/var/log/syslog luahud scripts/examples/log.lua

local path = os.getenv("LOG") or "game.log"
-- A relative path would start at this script's folder.
if not path:find("^/") then path = (os.getenv("PWD") or ".") .. "/" .. path end
hud.tail(path)
hud.state.errors = hud.state.errors or 0

hud.on_line(function(line)
  if line:lower():find("error", 1, true) then
    hud.state.errors = hud.state.errors + 1
    ui.toast("error", line)
  end
end)
hud.on_key("ctrl+f9", function() hud.state.errors = 0 end)

function draw()
  ui.panel({ title = path, width = 720 }, function()
    ui.value("errors (Ctrl+F9 resets)", hud.state.errors)
    ui.separator()
    ui.log(12)
  end)
end
