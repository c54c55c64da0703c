// The text scenes for Dear ImGui and for luahud's C interface, in one host. Prints the median frame as JSON.
// Usage: native imgui|luahud|luahud-snprintf|luahud-set SCENE FRAMES

#define GL_GLEXT_PROTOTYPES
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GL/gl.h>
#include <imgui.h>
#include <imgui_impl_opengl3.h>
#include <luahud.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <vector>

namespace {

constexpr int WIDTH = 1920, HEIGHT = 1080;
constexpr char FONT[] = "/usr/share/fonts/truetype/dejavu/DejaVuSansMono.ttf";
constexpr char FORMAT[] = "e%04d:x=%08.2f,y=%08.2f,hp=%03d,t=%03d";
constexpr uint32_t COLORS[] = {0xFFFFFFFF, 0xFF8080FF, 0x80FF80FF, 0x8080FFFF, 0xFFFF80FF, 0xFF80FFFF, 0x80FFFFFF, 0xC0C0C0FF};

using Numbers = std::array<double, 5>;

Numbers numbers(int i, int f) {
    return {double(i), (i * 7919 + f * 13) % 100000 * 0.25, (i * 104729 + f * 7) % 100000 * 0.75, double((i + f) % 1000), double((i * 3 + f) % 1000)};
}

const char *formatted(const Numbers &n) {
    static char line[64];
    snprintf(line, sizeof line, FORMAT, int(n[0]), n[1], n[2], int(n[3]), int(n[4]));
    return line;
}

void check(bool has_worked, const char *what) {
    if (!has_worked) {
        fprintf(stderr, "%s failed %s\n", what, luahud_error());
        exit(1);
    }
}

void make_context() {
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

struct Imgui {
    ImDrawList *list = nullptr;

    Imgui() {
        ImGui::CreateContext();
        ImGuiIO &io = ImGui::GetIO();
        io.IniFilename = nullptr;
        io.DisplaySize = {WIDTH, HEIGHT};
        ImFontConfig config;
        config.OversampleH = 1;
        config.PixelSnapH = true;
        // ImGui's size is the line's height. This one gives the same 8 px advance.
        io.Fonts->AddFontFromFileTTF(FONT, 15.5f, &config);
        ImGui_ImplOpenGL3_Init("#version 330 core");
    }
    void begin() {
        ImGui_ImplOpenGL3_NewFrame();
        ImGui::NewFrame();
        list = ImGui::GetBackgroundDrawList();
    }
    void text(int x, int y, const char *line, uint32_t color) { list->AddText({float(x), float(y)}, __builtin_bswap32(color), line); }
    void textf(int x, int y, const Numbers &n, uint32_t color) { text(x, y, formatted(n), color); }
    void end() {
        ImGui::Render();
        ImGui_ImplOpenGL3_RenderDrawData(ImGui::GetDrawData());
    }
};

struct Luahud {
    luahud *hud;
    luahud_style style{};
    bool with_snprintf;

    explicit Luahud(bool snprintf) : with_snprintf(snprintf) {
        luahud_options options{};
        options.get_proc_address = [](const char *name) { return reinterpret_cast<void *>(eglGetProcAddress(name)); };
        hud = luahud_open(&options);
        style.size = 13.3f;
        style.no_outline = true;
        begin();
        check(luahud_font(hud, FONT, &style.font) == LUAHUD_OK, "the font");
        end();
    }
    void begin() { check(luahud_begin(hud, WIDTH, HEIGHT, 1) == LUAHUD_OK, "begin"); }
    void text(int x, int y, const char *line, uint32_t color) { check(luahud_text(hud, x, y, line, color, &style) == LUAHUD_OK, "text"); }
    void textf(int x, int y, const Numbers &n, uint32_t color) {
        if (with_snprintf) return text(x, y, formatted(n), color);
        check(luahud_textf(hud, x, y, color, &style, FORMAT, n.data(), n.size()) == LUAHUD_OK, "textf");
    }
    void end() { check(luahud_end(hud) == LUAHUD_OK, "end"); }
};

template <class Frame> void time(int frames, Frame frame) {
    std::vector<double> times;
    for (int f = 0; f < frames; f++) {
        auto start = std::chrono::steady_clock::now();
        frame(f);
        times.push_back(std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count());
    }
    std::sort(times.begin(), times.end());
    printf("{\"frame_ms\": %f}\n", times[times.size() / 2]);
}

template <class Painter> void run(Painter painter, const std::string &scene, int frames) {
    const bool is_labels = scene == "labels", is_hud = scene == "hud";
    const int count = is_labels ? 10000 : is_hud ? 40 : 402, columns = is_hud ? 1 : 6, colors = is_hud ? 4 : 8;
    const int changing = is_hud ? 4 : scene == "wall-dynamic";
    std::vector<std::string> made;
    for (int i = 0; i < count; i++) made.push_back(is_labels ? "unit" + std::to_string(10000 + i).substr(1) : formatted(numbers(i, 0)));
    time(frames, [&](int f) {
        glClear(GL_COLOR_BUFFER_BIT);
        painter.begin();
        for (int i = 0; i < count; i++) {
            if (is_labels) {
                painter.text((i * 37 + f) % 1850, (i * 91 + f) % 1060, made[i].c_str(), i * 2654435761u | 0x404040FF);
            } else if (changing && i % changing == 0) {
                painter.textf(i % columns * 320, i / columns * 16, numbers(i, f), COLORS[i % colors]);
            } else {
                painter.text(i % columns * 320, i / columns * 16, made[i].c_str(), COLORS[i % colors]);
            }
        }
        painter.end();
        glFinish();
    });
}

}  // namespace

int main(int count, char **arguments) {
    check(count == 4, "the usage");
    const std::string painter = arguments[1];
    const int frames = atoi(arguments[3]);
    make_context();
    if (painter == "imgui") {
        run(Imgui(), arguments[2], frames);
    } else if (painter == "luahud-set") {
        Luahud host(false);
        time(frames, [&](int) {
            for (int i = 0; i < 1000; i++) luahud_set(host.hud, i % 2 ? "frame_ms" : "player.position.x", i);
        });
    } else {
        run(Luahud(painter == "luahud-snprintf"), arguments[2], frames);
    }
}
