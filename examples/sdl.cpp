// A C++ game with SDL2 attaches an overlay to its window. Its own GL context and events are left alone.
//
//   c++ examples/sdl.cpp $(pkg-config --cflags --libs luahud sdl2 gl) -o game && ./game examples/hud.lua

#include <SDL.h>
#include <SDL_opengl.h>
#include <luahud.h>

#include <cstdio>
#include <memory>

int main(int count, char **arguments) {
    SDL_Init(SDL_INIT_VIDEO);
    SDL_Window *window = SDL_CreateWindow("SDL game", 40, 40, 640, 360, SDL_WINDOW_OPENGL);
    SDL_GL_CreateContext(window);

    luahud_options options{};
    options.follow_title = "SDL game";
    std::unique_ptr<luahud, decltype(&luahud_close)> hud(luahud_open(&options), luahud_close);
    if (!hud) {
        std::fprintf(stderr, "%s\n", luahud_error());
        return 1;
    }
    auto player_name = [](void *, const luahud_value *, size_t, luahud_value *result) {
        result->text = "C++";
        return true;
    };
    luahud_add_script(hud.get(), count > 1 ? arguments[1] : "hud.lua");
    luahud_add_function(hud.get(), "player_name", player_name, nullptr);
    luahud_set_integer(hud.get(), "player.hp", 80);

    for (SDL_Event event{}; event.type != SDL_QUIT; SDL_WaitEventTimeout(&event, 10)) {
        Uint32 start = SDL_GetTicks();
        luahud_pump(hud.get());
        glClearColor(0.2f, 0.2f, 0.4f, 1);
        glClear(GL_COLOR_BUFFER_BIT);
        SDL_GL_SwapWindow(window);
        luahud_set(hud.get(), "frame_ms", SDL_GetTicks() - start);
    }
    return 0;
}
