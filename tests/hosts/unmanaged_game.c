/* A green game that fills the screen behind the window manager's back and grabs the keyboard, as a locker does. */
#include <X11/Xlib.h>

int main(void) {
    Display *display = XOpenDisplay(NULL);
    XSetWindowAttributes attributes = {.override_redirect = True, .background_pixel = 0x00FF00};
    Window window = XCreateWindow(display, DefaultRootWindow(display), 0, 0, 640, 400, 0, CopyFromParent, InputOutput,
                                  CopyFromParent, CWOverrideRedirect | CWBackPixel, &attributes);
    XMapRaised(display, window);
    if (XGrabKeyboard(display, window, False, GrabModeAsync, GrabModeAsync, CurrentTime) != GrabSuccess) return 1;
    for (XEvent event;;) XNextEvent(display, &event);
}
