/* A host with an overlay, which checks that it is left alive and unchanged. The first argument names the check. */
#define _GNU_SOURCE
#include <X11/Xlib.h>
#include <dlfcn.h>
#include <execinfo.h>
#include <fenv.h>
#include <locale.h>
#include <luahud.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>

#define CHECK(condition) \
    if (!(condition)) fprintf(stderr, "line %d: %s (%s)\n", __LINE__, #condition, luahud_error()), _exit(1)

/* Draws a frame that differs from the last, in size too. */
static luahud_status draw(luahud *hud, int index) {
    luahud_status status = luahud_begin(hud, 0, 0, 1);
    if (status != LUAHUD_OK) return status;
    luahud_rect(hud, 0, 0, 20 + index % 8 * 20, 20, 0xFF0000FF, 0);
    return luahud_end(hud);
}

static int says_lost(void) { return strstr(luahud_error(), "the connection to the display was lost") != NULL; }

/* ---- threads ---- */

enum { THREADS = 4, ROUNDS = 4 };
static pthread_barrier_t barrier;

static void *open_and_close(void *opened) {
    for (int round = 0; round < ROUNDS; round++) {
        pthread_barrier_wait(&barrier);
        luahud *hud = luahud_open(NULL);
        if (!hud) {
            CHECK(strstr(luahud_error(), "one thread"));
            continue;
        }
        ++*(int *)opened;
        luahud *second = luahud_open(NULL);
        CHECK(second && draw(hud, 0) == LUAHUD_OK && luahud_close(hud) == LUAHUD_OK);
        CHECK(draw(second, 0) == LUAHUD_OK && luahud_close(second) == LUAHUD_OK);
    }
    return NULL;
}

static void check_threads(void) {
    pthread_t threads[THREADS];
    int opened[THREADS] = {0}, total = 0;
    pthread_barrier_init(&barrier, NULL, THREADS);
    for (int i = 0; i < THREADS; i++) pthread_create(&threads[i], NULL, open_and_close, &opened[i]);
    for (int i = 0; i < THREADS; i++) pthread_join(threads[i], NULL), total += opened[i];
    CHECK(total >= ROUNDS);
}

/* ---- state ---- */

static int host_errors;

static int on_error(Display *display, XErrorEvent *event) {
    (void)display, (void)event;
    return ++host_errors;
}

static int on_io_error(Display *display) {
    (void)display;
    _exit(3);
}

static void describe_state(char *text) {
    sigset_t blocked, pending;
    pthread_sigmask(SIG_BLOCK, NULL, &blocked);
    sigpending(&pending);
    const char *modifiers = XSetLocaleModifiers(NULL);
    text += sprintf(text, "%s %s %d", setlocale(LC_ALL, NULL), modifiers ? modifiers : "", fegetround());
    for (int number = 1; number < 32; number++) {
        struct sigaction action;
        sigaction(number, NULL, &action);
        text += sprintf(text, " %lx/%d%d", (unsigned long)action.sa_handler, sigismember(&blocked, number),
                        sigismember(&pending, number));
    }
    CHECK(XSetErrorHandler(on_error) == on_error && XSetIOErrorHandler(on_io_error) == on_io_error);
}

static void check_state_is_kept(void) {
    char before[2048], after[2048];
    describe_state(before);
    luahud *hud = luahud_open(NULL);
    CHECK(hud && draw(hud, 0) == LUAHUD_OK);
    describe_state(after);
    CHECK(strcmp(before, after) == 0 || !fprintf(stderr, "%s\n%s\n", before, after));
    luahud_close(hud);
    describe_state(after);
    CHECK(strcmp(before, after) == 0);
}

static void check_state(void) {
    Display *display = XOpenDisplay(NULL);
    XSetErrorHandler(on_error);
    XSetIOErrorHandler(on_io_error);
    check_state_is_kept();

    /* Again, with an input method of the host's choice, and a SIGPIPE that it has yet to take. */
    setlocale(LC_ALL, "");
    XSetLocaleModifiers("@im=none");
    sigset_t sigpipe;
    sigemptyset(&sigpipe);
    sigaddset(&sigpipe, SIGPIPE);
    pthread_sigmask(SIG_BLOCK, &sigpipe, NULL);
    raise(SIGPIPE);
    check_state_is_kept();

    XMapWindow(display, 1);
    XSync(display, False);
    CHECK(host_errors == 1);
}

/* ---- outlive: draws until the test ends the server or the window ---- */

static void outlive(void) {
    luahud *hud = luahud_open(NULL);
    CHECK(hud && draw(hud, 0) == LUAHUD_OK);
    puts("drawing");
    fflush(stdout);
    luahud_status status = LUAHUD_OK;
    for (int index = 1; status == LUAHUD_OK; index++) status = draw(hud, index);
    puts(status == LUAHUD_CLOSED ? "closed" : luahud_error());
    CHECK(draw(hud, 0) == status && luahud_close(hud) == LUAHUD_OK);
}

/* ---- break: Xlib writes through these two, which cut this process's own sockets at a chosen write ---- */

static int writes, fatal_write;

static void count_write(void) {
    if (++writes != fatal_write) return;
    for (int descriptor = 3; descriptor < 64; descriptor++) shutdown(descriptor, SHUT_RDWR);
}

ssize_t writev(int descriptor, const struct iovec *parts, int count) {
    count_write();
    return syscall(SYS_writev, descriptor, parts, count);
}

ssize_t sendmsg(int descriptor, const struct msghdr *message, int flags) {
    count_write();
    return syscall(SYS_sendmsg, descriptor, message, flags);
}

/* As Mesa starts, it uses one reply without checking that it came. No caller can prevent that, so it is counted apart. */
enum { CRASH_IN_DRIVER = 77 };

static void on_crash(int number) {
    void *frames[3];
    Dl_info place;
    int is_in_driver = backtrace(frames, 3) == 3 && dladdr(frames[2], &place) && strstr(place.dli_fname, "libGLX_mesa");
    _exit(is_in_driver ? CRASH_IN_DRIVER : number);
}

/* Opens, draws and closes. Notes how many writes had been made after the first two. */
static void live(bool windowed, int *after_open, int *after_frames) {
    luahud_options options = {.windowed = windowed, .width = 200, .height = 100};
    luahud *hud = luahud_open(&options);
    *after_open = writes;
    CHECK(hud || (fatal_write && (says_lost() || strstr(luahud_error(), "cannot start GLFW"))));
    for (int index = 0; hud && index < 3; index++) CHECK(draw(hud, index) == LUAHUD_OK || says_lost());
    *after_frames = writes;
    CHECK(luahud_close(hud) == LUAHUD_OK);
}

static void check_breaks(bool windowed, int stride) {
    int counts[3], channel[2], status;
    /* Each life is a process of its own, since a driver starts differently the second time. */
    CHECK(pipe(channel) == 0);
    if (fork() == 0) {
        live(windowed, &counts[0], &counts[1]);
        counts[2] = writes;
        _exit(write(channel[1], counts, sizeof counts) != sizeof counts);
    }
    CHECK(wait(&status) > 0 && status == 0 && read(channel[0], counts, sizeof counts) == sizeof counts);

    int failures = 0, driver_crashes = 0;
    /* Opening has by far the most writes, so only there are some skipped. */
    for (int nth = 1; nth <= counts[2]; nth += nth + stride <= counts[0] ? stride : 1) {
        fflush(stdout);
        if (fork() == 0) {
            alarm(30);
            signal(SIGSEGV, on_crash);
            fatal_write = nth;
            live(windowed, &counts[0], &counts[1]);
            /* The server is still there, so a new overlay must work. */
            fatal_write = 0;
            live(windowed, &counts[0], &counts[1]);
            exit(0);
        }
        wait(&status);
        printf("%s %d: status %d\n", nth <= counts[0] ? "open" : nth <= counts[1] ? "frame" : "close", nth, status);
        if (nth <= counts[0] && WEXITSTATUS(status) == CRASH_IN_DRIVER) driver_crashes++;
        else failures += status != 0;
    }
    fflush(stdout);
    CHECK(failures == 0 && driver_crashes <= 1);
}

int main(int count, char **arguments) {
    CHECK(count > 1);
    signal(SIGPIPE, SIG_DFL);
    if (strcmp(arguments[1], "threads") == 0) check_threads();
    if (strcmp(arguments[1], "state") == 0) check_state();
    if (strcmp(arguments[1], "outlive") == 0) outlive();
    if (strcmp(arguments[1], "break") == 0) check_breaks(strcmp(arguments[2], "windowed") == 0, atoi(arguments[3]));
    return 0;
}
