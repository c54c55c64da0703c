/* A blue SDL2 game that fills the screen, and knows nothing of any HUD. */
#include <SDL.h>

int main(void) {
    SDL_Init(SDL_INIT_VIDEO);
    SDL_Window *window = SDL_CreateWindow("sdl game", 0, 0, 640, 400, SDL_WINDOW_FULLSCREEN_DESKTOP);
    while (window && !SDL_QuitRequested()) {
        SDL_Surface *surface = SDL_GetWindowSurface(window);
        if (surface) {
            SDL_FillRect(surface, NULL, SDL_MapRGB(surface->format, 0, 0, 255));
            SDL_UpdateWindowSurface(window);
        }
        SDL_Delay(30);
    }
    SDL_Quit();
    return window ? 0 : 1;
}
