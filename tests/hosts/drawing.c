/* Draws one of everything through the C interface, and writes the pixels to standard output, bottom row first. */

#include "offscreen.h"

static void draw_text(luahud *hud) {
    luahud_style cells = {.no_outline = true};
    WORKS(luahud_sheet(hud, "sheet.png", 32, 3, 32, true, &cells.font));
    WORKS(luahud_text(hud, 10, 10, "To AV", 0xFFCC00FF, &cells));
    const luahud_zones wide_t = {'T', {0, 0, 0, 40, 40, 40}};
    WORKS(luahud_sheet_with_zones(hud, "sheet.png", 32, 3, 32, &wide_t, 1, &cells.font));
    WORKS(luahud_text(hud, 10, 250, "To", 0xFFCC00FF, &cells));

    const luahud_style fancy = {.font = 1, .size = 20, .wrap = 90, .background = 0x004000FF, .weight = 700, .align = 1, .italic = true};
    WORKS(luahud_text(hud, 200, 10, "wrapped and centred", 0xFFFFFFFF, &fancy));
    const double numbers[] = {7, 2.5};
    WORKS(luahud_textf(hud, 10, 50, 0xFFFFFFFF, NULL, "%d %.2f", numbers, 2));

    static uint8_t file[1 << 20];
    size_t size = fread(file, 1, sizeof file, fopen("font.ttf", "rb"));
    luahud_style spaced = {.outline = 0xFF0000FF, .spacing = 3, .line_height = 2};
    double width, height;
    WORKS(luahud_font_from_bytes(hud, "font", file, size, &spaced.font));
    WORKS(luahud_measure(hud, "two\nlines", &spaced, &width, &height));
    WORKS(luahud_rect_stroke(hud, 140, 250, width, height, 0xFFFFFFFF, 4, 1));
    WORKS(luahud_text(hud, 140, 250, "two\nlines", 0xFFFFFFFF, &spaced));
}

static void draw_shapes(luahud *hud) {
    const double points[] = {10, 100, 60, 140, 110, 100};
    WORKS(luahud_rect(hud, 10, 70, 40, 20, 0xFF0000FF, 5));
    WORKS(luahud_line(hud, 60, 70, 120, 90, 0x00FF00FF, 2));
    WORKS(luahud_polyline(hud, points, 3, 0x00FFFFFF, 3));
    WORKS(luahud_image(hud, 10, 160, 200, 0, "sheet.png", 0xFF80FFFF));
    WORKS(luahud_add_image(hud, "made", 2, 1, (const uint8_t[]){255, 0, 0, 255, 0, 0, 255, 255}));
    WORKS(luahud_image(hud, 110, 200, 40, 0, "made", 0xFFFFFFFF));
    WORKS(luahud_clip_begin(hud, 10, 200, 30, 30));
    WORKS(luahud_circle(hud, 40, 230, 25, 0x0000FFFF, 6));
    WORKS(luahud_clip_end(hud));
    WORKS(luahud_circle(hud, 90, 230, 9, 0x0000FFFF, 0));
}

static void draw_widgets(luahud *hud) {
    WORKS(luahud_panel_begin(hud, "top-right", "game"));
    WORKS(luahud_ui_label(hud, "label", 0));
    WORKS(luahud_ui_value(hud, "speed", 4.5));
    WORKS(luahud_ui_watch(hud, "p.*"));
    WORKS(luahud_ui_graph(hud, "ms", 16.7));
    WORKS(luahud_ui_histogram(hud, "ms"));
    WORKS(luahud_ui_bar(hud, "hp", 30, 80));
    WORKS(luahud_ui_separator(hud));
    WORKS(luahud_ui_log(hud, 2));
    WORKS(luahud_panel_end(hud));

    const char *keys[] = {"ms", "p.ok"};
    WORKS(luahud_panel_begin_with(hud, &(luahud_panel){.has_x = true, .y = 330, .width = 300, .background = 0xFFFFFFFF}));
    WORKS(luahud_ui_graph_with(hud, keys, 1, &(luahud_graph){.has_min = true, .max = 40, .floor = 12, .height = 30, .seconds = 5}));
    WORKS(luahud_ui_graph_numbers(hud, (const double[]){1, 3, 2}, 3, &(luahud_graph){.budget = 2.5, .height = 30}));
    WORKS(luahud_ui_histogram_with(hud, "ms", &(luahud_graph){.min = 5, .max = 20, .height = 20}));
    WORKS(luahud_panel_end(hud));

    const char *names[] = {"name", "hp"};
    const luahud_value cells[] = {{.text = "orc"}, {.number = 3}, {.text = "elf"}, {.number = 12}};
    WORKS(luahud_panel_begin_with(hud, &(luahud_panel){.anchor = "bottom-right", .title = "more"}));
    WORKS(luahud_ui_value_text(hud, "state", "idle"));
    WORKS(luahud_ui_value_text(hud, "later", NULL));
    WORKS(luahud_ui_watch_keys(hud, keys, 2));
    WORKS(luahud_ui_table(hud, names, cells, 2, 2));
    WORKS(luahud_ui_tree(hud, (const uint32_t[]){0, 1}, names, (const luahud_value[]){{.text = ""}, {.number = 3}}, 2));
    WORKS(luahud_panel_end(hud));
    WORKS(luahud_ui_toast(hud, "key", "saved", 0));
}

int main(void) {
    start_gl();
    luahud *hud = luahud_open(&(luahud_options){.get_proc_address = find_gl, .trust = false});
    CHECK(hud);
    WORKS(luahud_set(hud, "ms", 10));
    WORKS(luahud_set_bool(hud, "p.ok", true));
    WORKS(luahud_set_text(hud, "p.state", "idle"));
    WORKS(luahud_log(hud, "a line"));
    WORKS(luahud_begin(hud, WIDTH, HEIGHT, 1));
    draw_text(hud);
    draw_shapes(hud);
    draw_widgets(hud);
    WORKS(luahud_end(hud));
    static unsigned char pixels[HEIGHT][WIDTH][4];
    glReadPixels(0, 0, WIDTH, HEIGHT, GL_RGBA, GL_UNSIGNED_BYTE, pixels);
    return fwrite(pixels, sizeof pixels, 1, stdout) != 1 || luahud_close(hud);
}
