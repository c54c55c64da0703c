/* A C game with GLFW draws a HUD in its own frame.
 *
 *   cc examples/glfw.c $(pkg-config --cflags --libs luahud glfw3 gl) -o game && ./game examples/hud.lua
 */

#include <GLFW/glfw3.h>
#include <luahud.h>
#include <stdio.h>

static void *find_gl(const char *name) {
    union {
        GLFWglproc function;
        void *address;
    } found = {glfwGetProcAddress(name)};
    return found.address;
}

static bool player_name(void *name, const luahud_value *arguments, size_t count, luahud_value *result) {
    (void)arguments, (void)count;
    result->text = name;
    return true;
}

int main(int count, char **arguments) {
    glfwInit();
    glfwWindowHint(GLFW_CONTEXT_VERSION_MAJOR, 3);
    glfwWindowHint(GLFW_CONTEXT_VERSION_MINOR, 3);
    GLFWwindow *window = glfwCreateWindow(640, 360, "game", NULL, NULL);
    glfwMakeContextCurrent(window);

    luahud *hud = luahud_open(&(luahud_options){.get_proc_address = find_gl});
    if (!hud) {
        fprintf(stderr, "%s\n", luahud_error());
        return 1;
    }
    luahud_add_script(hud, count > 1 ? arguments[1] : "hud.lua");
    luahud_add_function(hud, "player_name", player_name, "C");
    luahud_set_integer(hud, "player.hp", 80);

    while (!glfwWindowShouldClose(window)) {
        double start = glfwGetTime();
        int width, height;
        glfwWaitEventsTimeout(0.01);
        glfwGetFramebufferSize(window, &width, &height);
        glClearColor(0.2f, 0.2f, 0.4f, 1);
        glClear(GL_COLOR_BUFFER_BIT);
        luahud_draw(hud, width, height, 1);
        glfwSwapBuffers(window);
        luahud_set(hud, "frame_ms", (glfwGetTime() - start) * 1000);
    }
    luahud_close(hud);
    glfwTerminate();
    return 0;
}
