/* Draws one of everything through the C interface, and writes the pixels to standard output, bottom row first. */

#define GL_GLEXT_PROTOTYPES
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GL/gl.h>
#include <luahud.h>
#include <stdio.h>
#include <string.h>

enum { WIDTH = 640, HEIGHT = 480 };

static void *find_gl(const char *name) {
    void (*function)(void) = eglGetProcAddress(name);
    void *address;
    memcpy(&address, &function, sizeof address);
    return address;
}

static int draw(luahud *hud) {
    const double points[] = {10, 100, 60, 140, 110, 100}, numbers[] = {7, 2.5};
    luahud_style cells = {.no_outline = true};
    luahud_style fancy = {.font = 1, .size = 20, .wrap = 90, .background = 0x004000FF, .weight = 700, .align = 1, .italic = true};
    return luahud_set(hud, "ms", 10) || luahud_set_bool(hud, "p.ok", true) || luahud_set_text(hud, "p.state", "idle") ||
           luahud_log(hud, "a line") || luahud_begin(hud, WIDTH, HEIGHT, 1) ||
           luahud_sheet(hud, "sheet.png", 32, 3, 32, true, &cells.font) || luahud_text(hud, 10, 10, "To AV", 0xFFCC00FF, &cells) ||
           luahud_text(hud, 200, 10, "wrapped and centred", 0xFFFFFFFF, &fancy) ||
           luahud_textf(hud, 10, 50, 0xFFFFFFFF, NULL, "%d %.2f", numbers, 2) || luahud_rect(hud, 10, 70, 40, 20, 0xFF0000FF, 5) ||
           luahud_line(hud, 60, 70, 120, 90, 0x00FF00FF, 2) || luahud_polyline(hud, points, 3, 0x00FFFFFF, 3) ||
           luahud_image(hud, 10, 160, 200, 0, "sheet.png", 0xFF80FFFF) || luahud_clip_begin(hud, 10, 200, 30, 30) ||
           luahud_circle(hud, 40, 230, 25, 0x0000FFFF, 6) || luahud_clip_end(hud) || luahud_circle(hud, 90, 230, 9, 0x0000FFFF, 0) ||
           luahud_panel_begin(hud, "top-right", "game") || luahud_ui_label(hud, "label", 0) || luahud_ui_value(hud, "speed", 4.5) ||
           luahud_ui_watch(hud, "p.*") || luahud_ui_graph(hud, "ms", 16.7) || luahud_ui_histogram(hud, "ms") ||
           luahud_ui_bar(hud, "hp", 30, 80) || luahud_ui_separator(hud) || luahud_ui_log(hud, 2) || luahud_panel_end(hud) ||
           luahud_end(hud);
}

int main(void) {
    EGLDisplay display = eglGetPlatformDisplay(EGL_PLATFORM_SURFACELESS_MESA, NULL, NULL);
    const EGLint version[] = {EGL_CONTEXT_MAJOR_VERSION, 3, EGL_CONTEXT_MINOR_VERSION, 3, EGL_NONE};
    eglInitialize(display, NULL, NULL);
    eglBindAPI(EGL_OPENGL_API);
    eglMakeCurrent(display, NULL, NULL, eglCreateContext(display, NULL, NULL, version));
    GLuint framebuffer, color;
    glGenFramebuffers(1, &framebuffer);
    glGenRenderbuffers(1, &color);
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
    glBindRenderbuffer(GL_RENDERBUFFER, color);
    glRenderbufferStorage(GL_RENDERBUFFER, GL_RGBA8, WIDTH, HEIGHT);
    glFramebufferRenderbuffer(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_RENDERBUFFER, color);
    glClearColor(0, 0, 0, 1);
    glClear(GL_COLOR_BUFFER_BIT);

    luahud *hud = luahud_open(&(luahud_options){.get_proc_address = find_gl});
    if (!hud || draw(hud)) {
        fprintf(stderr, "%s\n", luahud_error());
        return 1;
    }
    static unsigned char pixels[HEIGHT][WIDTH][4];
    glReadPixels(0, 0, WIDTH, HEIGHT, GL_RGBA, GL_UNSIGNED_BYTE, pixels);
    return fwrite(pixels, sizeof pixels, 1, stdout) != 1 || luahud_close(hud);
}
