// The scenes of benches/scenes.lua for Dear ImGui and for luahud's C interface. Prints the median frame as JSON.
// Usage: native imgui|luahud SCENE FRAMES

#include <algorithm>
#include <chrono>
#include <map>
#include <string>
#include <vector>

#include "painters.hpp"

namespace {

constexpr uint32_t WHITE = 0xFFFFFFFF;
constexpr uint32_t COLORS[] = {WHITE, 0xFF8080FF, 0x80FF80FF, 0x8080FFFF, 0xFFFF80FF, 0xFF80FFFF, 0x80FFFFFF, 0xC0C0C0FF};
constexpr char FORMAT[] = "e%04d:x=%08.2f,y=%08.2f,hp=%03d,t=%03d";
const std::map<std::string, const char *> WALLS = {
    {"wall-dynamic", FORMAT},
    {"wall-lines", "e%04d:x=%08.2f\ny=%08.2f\nhp=%03d,t=%03d"},
    {"wall-japanese", "敵%04d 位置 %08.2f と %08.2f 体力 %03d"},
    {"wall-ansi", "\033[32me%04d\033[0m:x=%08.2f,y=%08.2f,\033[31mhp=%03d\033[0m,t=%03d"},
};

int frames;

template <class Frame> void time(Frame frame) {
    std::vector<double> times;
    for (int f = 0; f < frames; f++) {
        auto start = std::chrono::steady_clock::now();
        frame(f);
        times.push_back(std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count());
    }
    std::sort(times.begin(), times.end());
    printf("{\"frame_ms\": %f}\n", times[times.size() / 2]);
}

// Times frames in which `each` is called with a place, its number and the frame's, so many times.
template <class Painter, class Each> void scattered(Painter &painter, int count, Each each) {
    time([&](int f) {
        glClear(GL_COLOR_BUFFER_BIT);
        painter.begin();
        for (int i = 0; i < count; i++) each((i * 37 + f) % 1850, (i * 91 + f) % 1060, i, f);
        painter.end();
        glFinish();
    });
}

// Every line whose number `changing` divides changes in each frame; 0 for none.
template <class Painter> void lines(Painter &painter, const char *format, int count, int columns, int colors, int changing) {
    const auto with_numbers = [](int i, int f, auto use) {
        use(i, (i * 7919 + f * 13) % 100000 * 0.25, (i * 104729 + f * 7) % 100000 * 0.75, (i + f) % 1000, (i * 3 + f) % 1000);
    };
    std::vector<std::string> made;
    for (int i = 0; i < count; i++) with_numbers(i, 0, [&](auto... numbers) { made.push_back(formatted(format, numbers...)); });
    scattered(painter, count, [&](int, int, int i, int f) {
        const int x = i % columns * 320, y = i / columns * 16;
        if (!changing || i % changing) return painter.text(x, y, made[i].c_str(), COLORS[i % colors]);
        with_numbers(i, f, [&](auto... numbers) { painter.textf(x, y, COLORS[i % colors], format, numbers...); });
    });
}

template <class Painter> void run(Painter &painter, const std::string &scene) {
    const auto thousand = [&](auto each) { scattered(painter, 1000, each); };
    if (scene == "hud") return lines(painter, FORMAT, 40, 1, 4, 4);
    if (scene == "wall-static") return lines(painter, FORMAT, 402, 6, 8, 0);
    if (WALLS.count(scene)) return lines(painter, WALLS.at(scene), 402, 6, 8, 1);
    if (scene == "made-style") return thousand([&](int x, int y, int, int) { painter.text(x, y, "unit0000", WHITE); });
    if (scene == "numbers") return thousand([&](int x, int y, int i, int f) { painter.textf(x, y, WHITE, "%g", i * 1.25 + f); });
    if (scene == "circles") return thousand([&](int x, int y, int, int) { painter.circle(x, y, 6, WHITE); });
    if (scene == "images") return thousand([&](int x, int y, int, int) { painter.image(x, y, 60, 7); });
    if (scene == "clips") {
        return thousand([&](int x, int y, int, int) {
            painter.clip_begin(x, y, 40, 12);
            painter.text(x, y, "unit0000", WHITE);
            painter.clip_end();
        });
    }
    if (scene == "rectangles") {
        return scattered(painter, 10000, [&](int, int, int i, int f) {
            painter.rect(i % 100 * 18, i / 100 * 10 + f % 8, 12, 8, 0x404040FF + (uint32_t(i % 100) << 24));
        });
    }
    if (scene == "wrapped") {
        painter.set_wrap(200);
        return scattered(painter, 100, [&](int x, int y, int i, int f) {
            painter.textf(x, y, WHITE, "Entity %d took %d points of damage from a trap in the northern corridor, and fled.", i, f);
        });
    }
    check(scene == "labels", "finding the scene");
    std::vector<std::string> names;
    for (int i = 0; i < 10000; i++) names.push_back(formatted("unit%04d", i));
    scattered(painter, 10000, [&](int x, int y, int i, int) { painter.text(x, y, names[i].c_str(), i * 2654435761u | 0x404040FF); });
}

// Also the scenes that ImGui has no match for.
void run_luahud(const std::string &scene) {
    Luahud painter;
    luahud *hud = painter.hud;
    if (scene == "set") {
        return time([&](int) {
            for (int i = 0; i < 1000; i++) luahud_set(hud, i % 2 ? "frame_ms" : "player.position.x", i);
        });
    }
    if (scene == "sheets") {
        painter.begin();
        Luahud::ok(luahud_sheet(hud, painter.sheet, 32, 3, 32, true, &painter.style.font));
        painter.end();
        painter.style.size = 0;
        return scattered(painter, 1000, [&](int x, int y, int i, int f) { painter.textf(x, y, WHITE, "hp %05d", i * 31 + f); });
    }
    if (scene == "centered") {
        painter.style = {};
        painter.style.align = 1;
        painter.style.background = 0x88;
        return run(painter, "made-style");
    }
    if (scene == "keys") {
        for (int i = 1; i <= 10000; i++) luahud_set_integer(hud, formatted("entity.%d.hp", i), i);
        return scattered(painter, 1, [&](int, int, int, int f) {
            luahud_set_integer(hud, "entity.1.hp", f);
            Luahud::ok(luahud_ui_watch(hud, "entity.*"));
        });
    }
    if (scene == "widgets") {
        return scattered(painter, 1, [&](int, int, int, int f) {
            check(!(luahud_set_integer(hud, "frame_ms", 10 + f % 7) || luahud_log(hud, formatted("line %d", f)) ||
                    luahud_ui_label(hud, "label", 0) || luahud_ui_value(hud, "frame", f) || luahud_ui_watch(hud, "*") ||
                    luahud_ui_graph(hud, "frame_ms", 0) || luahud_ui_histogram(hud, "frame_ms") ||
                    luahud_ui_bar(hud, "bar", f % 100, 100) || luahud_ui_separator(hud) || luahud_ui_log(hud, 5)),
                  "a widget");
        });
    }
    run(painter, scene);
}

}  // namespace

int main(int count, char **arguments) {
    check(count == 4, "the usage");
    frames = atoi(arguments[3]);
    make_context();
    if (std::string(arguments[1]) == "imgui") {
        Imgui painter;
        run(painter, arguments[2]);
    } else {
        run_luahud(arguments[2]);
    }
}
