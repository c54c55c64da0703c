/* A host that checks what the library tells it, and what it leaves alone. Its argument names the check. */

#define _DEFAULT_SOURCE
#include "offscreen.h"

#include <dirent.h>
#include <pthread.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

static char message[512];

static void keep_message(void *user, const char *text) {
    snprintf(user, sizeof message, "%s", text);
}

static luahud *open_in_frame(void) {
    start_gl();
    luahud *hud = luahud_open(&(luahud_options){.get_proc_address = find_gl, .on_message = keep_message, .user = message});
    CHECK(hud);
    return hud;
}

static void append(void *user, const char *text) {
    strcat(strcat(user, text), ";");
}

static void add_up(void *user, double value, double age) {
    CHECK(age >= 0 && age < 600);
    *(double *)user += value;
}

static void reading(void) {
    luahud *hud = open_in_frame();
    WORKS(luahud_add_source(hud, "hud.lua", "hud.set('cpu.10', 1) hud.set('cpu.10', 4) hud.set('cpu.9', 'é!') hud.set('ok', true) hud.log 'a'"));
    WORKS(luahud_draw(hud, WIDTH, HEIGHT, 1));
    CHECK(luahud_get(hud, "cpu.10", -1) == 4 && luahud_get(hud, "ok", -1) == 1);
    CHECK(luahud_get(hud, "cpu.9", -1) == -1 && luahud_get(hud, "absent", 7) == 7 && luahud_get(NULL, "ok", 7) == 7);
    char text[64] = "";
    CHECK(luahud_get_text(hud, "cpu.9", text, sizeof text) == 3 && !strcmp(text, "é!"));
    CHECK(luahud_get_text(hud, "cpu.9", text, 2) == 3 && !*text && luahud_get_text(hud, "cpu.9", NULL, 0) == 3);
    CHECK(luahud_get_text(hud, "absent", text, sizeof text) == -1);
    CHECK(luahud_age(hud, "ok") >= 0 && luahud_age(hud, "absent") == -1);
    CHECK(luahud_changed(hud, "cpu.10") && !luahud_changed(hud, "ok"));
    WORKS(luahud_keys(hud, "cpu.*", append, text));
    WORKS(luahud_lines(hud, 5, append, text));
    CHECK(!strcmp(text, "cpu.9;cpu.10;a;"));
    double sum = 0;
    WORKS(luahud_history(hud, "cpu.10", 0, add_up, &sum));
    luahud_figures figures;
    WORKS(luahud_stats(hud, "cpu.10", 600, &figures));
    CHECK(sum == 5 && figures.count == 2 && figures.min == 1 && figures.max == 4 && figures.mean == 2.5);
}

static void is_refused(luahud_options options, const char *field) {
    CHECK(!luahud_open(&options) && strstr(luahud_error(), field));
}

static void options(void) {
    luahud *hud = open_in_frame();
    is_refused((luahud_options){.get_proc_address = find_gl, .toggle_key = "f9"}, "toggle_key is for an overlay");
    is_refused((luahud_options){.get_proc_address = find_gl, .fps = 30}, "fps is for an overlay");
    is_refused((luahud_options){.send_to = "default", .trust = true}, "trust has no effect");
    is_refused((luahud_options){.send_to = "default", .monitor = "0"}, "monitor has no effect");
    is_refused((luahud_options){.width = 300}, "width and height");
    is_refused((luahud_options){.follow_window = 1, .follow_title = "game"}, "choose one");
    WORKS(luahud_add_source(hud, "hud.lua", "os.exit()"));
    WORKS(luahud_begin(hud, WIDTH, HEIGHT, 1));
    CHECK(luahud_text(hud, 0, 0, "a", 0, &(luahud_style){.align = 3}) && strstr(luahud_error(), "align"));
    WORKS(luahud_end(hud));
    CHECK(strstr(message, "needs luahud_options.trust"));
}

/* A style as version 1 of the header had it, at the very end of readable memory. */
static void versions(void) {
    CHECK(luahud_abi_version() == LUAHUD_ABI_VERSION);
    CHECK(!luahud_open_abi(NULL, LUAHUD_ABI_VERSION + 1) && strstr(luahud_error(), "newer libluahud"));
    struct first_style {
        uint32_t font;
        float size, wrap;
        uint32_t background;
        uint16_t weight;
        uint8_t align;
        bool italic, no_outline;
    };
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    char *pages = mmap(NULL, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(!mprotect(pages + page, page, PROT_NONE));
    struct first_style *style = (struct first_style *)(pages + page) - 1;
    memset(style, 0xFF, sizeof *style);
    style->font = style->background = style->weight = style->align = style->italic = style->no_outline = 0;
    style->wrap = 0;
    style->size = 40;

    start_gl();
    luahud *hud = (luahud_open)(&(luahud_options){.get_proc_address = find_gl});
    double width;
    WORKS(luahud_begin(hud, WIDTH, HEIGHT, 1));
    WORKS(luahud_measure(hud, "0123456789", (luahud_style *)style, &width, NULL));
    CHECK(width == 240);
    puts(luahud_version());
}

static void on_urgent(int number) {
    (void)number;
}

static void signals(void) {
    luahud *hud = open_in_frame();
    sigset_t all, mask;
    sigfillset(&all);
    signal(SIGURG, on_urgent);
    pthread_sigmask(SIG_SETMASK, &all, NULL);
    WORKS(luahud_add_source(hud, "loop.lua", "function draw() while true do end end"));
    WORKS(luahud_draw(hud, WIDTH, HEIGHT, 1));
    pthread_sigmask(SIG_UNBLOCK, &all, &mask);
    CHECK(strstr(message, "loop.lua:1: stopped") && sigismember(&mask, SIGURG) && signal(SIGURG, SIG_DFL) == on_urgent);

    int ends[2];
    CHECK(!pipe(ends) && !close(ends[0]) && dup2(ends[1], STDOUT_FILENO) >= 0);
    signal(SIGPIPE, SIG_DFL);
    WORKS(luahud_add_source(hud, "print.lua", "print 'to nobody' hud.set('printed', true)"));
    WORKS(luahud_draw(hud, WIDTH, HEIGHT, 1));
    CHECK(luahud_get(hud, "printed", 0) == 1);
}

static bool blocks_term(const char *task) {
    char path[300], line[128];
    snprintf(path, sizeof path, "/proc/self/task/%s/status", task);
    FILE *status = fopen(path, "r");
    unsigned long long mask = 0;
    while (fgets(line, sizeof line, status) && sscanf(line, "SigBlk: %llx", &mask) != 1) continue;
    fclose(status);
    return mask >> (SIGTERM - 1) & 1;
}

/* A host that waits for its signals on one thread must not lose them to another. */
static void threads(void) {
    luahud *hud = open_in_frame();
    WORKS(luahud_add_script(hud, "hud.lua"));
    WORKS(luahud_draw(hud, WIDTH, HEIGHT, 1));
    DIR *tasks = opendir("/proc/self/task");
    int others = 0;
    for (struct dirent *task; (task = readdir(tasks));) {
        if (task->d_name[0] == '.') continue;
        CHECK(blocks_term(task->d_name) == (atoi(task->d_name) != getpid()));
        others++;
    }
    CHECK(others > 3);
}

static void forking(void) {
    luahud *hud = open_in_frame();
    WORKS(luahud_add_source(hud, "hud.lua", "function draw() while hud.get('is_child') do end end"));
    WORKS(luahud_draw(hud, WIDTH, HEIGHT, 1));
    pid_t child = fork();
    if (child == 0) {
        alarm(30);
        luahud_set_bool(hud, "is_child", true);
        CHECK(luahud_draw(hud, WIDTH, HEIGHT, 1) == LUAHUD_ERROR && strstr(luahud_error(), "after fork"));
        WORKS(luahud_close(hud));
        _exit(0);
    }
    int status;
    CHECK(waitpid(child, &status, 0) == child && status == 0);
    WORKS(luahud_draw(hud, WIDTH, HEIGHT, 1));
    WORKS(luahud_close(hud));
}

int main(int count, char **arguments) {
    const struct {
        const char *name;
        void (*run)(void);
    } checks[] = {{"reading", reading}, {"options", options}, {"versions", versions}, {"signals", signals}, {"threads", threads},
                  {"forking", forking}};
    for (size_t index = 0; count == 2 && index < sizeof checks / sizeof *checks; index++) {
        if (!strcmp(arguments[1], checks[index].name)) {
            checks[index].run();
            return 0;
        }
    }
    return 2;
}
