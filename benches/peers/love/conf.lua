---@param settings table
function love.conf(settings)
  settings.window.vsync, settings.modules.audio, settings.modules.sound = 0, false, false
end
