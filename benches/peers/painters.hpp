// Dear ImGui and luahud's C interface behind the same calls.

#pragma once

#define GL_GLEXT_PROTOTYPES
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GL/gl.h>
#include <imgui.h>
#include <imgui_impl_opengl3.h>
#include <luahud.h>

#include <array>
#include <cstdio>
#include <cstdlib>

inline const int SCALE = getenv("SCALE") ? atoi(getenv("SCALE")) : 1, WIDTH = 1920 * SCALE, HEIGHT = 1080 * SCALE;
constexpr char FONT[] = "/usr/share/fonts/truetype/dejavu/DejaVuSansMono.ttf";

inline void check(bool has_worked, const char *what) {
    if (!has_worked) {
        fprintf(stderr, "%s failed %s\n", what, luahud_error());
        exit(1);
    }
}

inline void make_context() {
    EGLDisplay display = eglGetPlatformDisplay(EGL_PLATFORM_SURFACELESS_MESA, nullptr, nullptr);
    const EGLint version[] = {EGL_CONTEXT_MAJOR_VERSION, 3, EGL_CONTEXT_MINOR_VERSION, 3, EGL_NONE};
    check(eglInitialize(display, nullptr, nullptr) && eglBindAPI(EGL_OPENGL_API), "EGL");
    check(eglMakeCurrent(display, nullptr, nullptr, eglCreateContext(display, nullptr, nullptr, version)), "the context");
    GLuint framebuffer, color;
    glGenFramebuffers(1, &framebuffer);
    glGenTextures(1, &color);
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
    // BGRA, as a window and `luahud bench` have.
    glBindTexture(GL_TEXTURE_2D, color);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA, WIDTH, HEIGHT, 0, GL_BGRA, GL_UNSIGNED_BYTE, nullptr);
    glFramebufferTexture2D(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, color, 0);
}

template <class... Numbers> const char *formatted(const char *format, Numbers... numbers) {
    static char line[256];
    snprintf(line, sizeof line, format, numbers...);
    return line;
}

struct Imgui {
    ImDrawList *list = nullptr;
    float wrap = 0;

    Imgui() {
        ImGui::CreateContext();
        ImGuiIO &io = ImGui::GetIO();
        io.IniFilename = nullptr;
        io.DisplaySize = {float(WIDTH), float(HEIGHT)};
        ImFontConfig config;
        config.OversampleH = 1;
        config.PixelSnapH = true;
        // ImGui's size is the line's height. This one gives the same 8 px advance.
        io.Fonts->AddFontFromFileTTF(FONT, 15.5f * SCALE, &config);
        ImGui_ImplOpenGL3_Init("#version 330 core");
    }
    static ImVec2 at(int x, int y) { return {float(x * SCALE), float(y * SCALE)}; }
    void begin() {
        ImGui_ImplOpenGL3_NewFrame();
        ImGui::NewFrame();
        list = ImGui::GetBackgroundDrawList();
    }
    void set_wrap(float width) { wrap = width; }
    void text(int x, int y, const char *line, uint32_t color) { list->AddText(nullptr, 0, at(x, y), __builtin_bswap32(color), line, nullptr, wrap); }
    template <class... Numbers> void textf(int x, int y, uint32_t color, const char *format, Numbers... numbers) {
        text(x, y, formatted(format, numbers...), color);
    }
    void rect(int x, int y, int width, int height, uint32_t color) { list->AddRectFilled(at(x, y), at(x + width, y + height), __builtin_bswap32(color)); }
    void circle(int x, int y, int radius, uint32_t color) { list->AddCircleFilled(at(x, y), radius, __builtin_bswap32(color)); }
    void image(int x, int y, int width, int height) { list->AddImage(ImGui::GetIO().Fonts->TexID, at(x, y), at(x + width, y + height)); }
    void clip_begin(int x, int y, int width, int height) { list->PushClipRect(at(x, y), at(x + width, y + height), true); }
    void clip_end() { list->PopClipRect(); }
    void end() {
        ImGui::Render();
        ImGui_ImplOpenGL3_RenderDrawData(ImGui::GetDrawData());
    }
};

struct Luahud {
    luahud *hud;
    luahud_style style{};
    const char *sheet = getenv("SHEET");

    static void ok(luahud_status status) { check(status == LUAHUD_OK, "a call"); }

    Luahud() {
        luahud_options options{};
        options.get_proc_address = [](const char *name) { return reinterpret_cast<void *>(eglGetProcAddress(name)); };
        hud = luahud_open(&options);
        style.size = 13.3f;
        style.no_outline = true;
        begin();
        ok(luahud_font(hud, FONT, &style.font));
        end();
    }
    void begin() { ok(luahud_begin(hud, WIDTH, HEIGHT, SCALE)); }
    void set_wrap(float width) { style.wrap = width; }
    void text(int x, int y, const char *line, uint32_t color) { ok(luahud_text(hud, x, y, line, color, &style)); }
    template <class... Numbers> void textf(int x, int y, uint32_t color, const char *format, Numbers... numbers) {
        const std::array<double, sizeof...(numbers)> all{double(numbers)...};
        ok(luahud_textf(hud, x, y, color, &style, format, all.data(), all.size()));
    }
    void rect(int x, int y, int width, int height, uint32_t color) { ok(luahud_rect(hud, x, y, width, height, color, 0)); }
    void circle(int x, int y, int radius, uint32_t color) { ok(luahud_circle(hud, x, y, radius, color, 0)); }
    void image(int x, int y, int width, int height) { ok(luahud_image(hud, x, y, width, height, sheet, 0xFFFFFFFF)); }
    void clip_begin(int x, int y, int width, int height) { ok(luahud_clip_begin(hud, x, y, width, height)); }
    void clip_end() { ok(luahud_clip_end(hud)); }
    void end() { ok(luahud_end(hud)); }
};
