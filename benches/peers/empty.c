/* An empty GLFW window that shows one red frame: the least that starting any such program can cost.
 * With the argument "draw", the red is a rectangle, for which the driver must compile a shader. */

#include <GLFW/glfw3.h>
#include <string.h>

int main(int count, char **arguments) {
    int draws = count > 1 && !strcmp(arguments[1], "draw");
    glfwInit();
    glfwWindowHint(GLFW_CONTEXT_VERSION_MAJOR, 3);
    glfwWindowHint(GLFW_CONTEXT_VERSION_MINOR, 3);
    glfwWindowHint(GLFW_OPENGL_PROFILE, draws ? GLFW_OPENGL_COMPAT_PROFILE : GLFW_OPENGL_CORE_PROFILE);
    glfwWindowHint(GLFW_DECORATED, GLFW_FALSE);
    glfwWindowHint(GLFW_VISIBLE, GLFW_FALSE);
    GLFWwindow *window = glfwCreateWindow(320, 200, "empty", NULL, NULL);
    glfwSetWindowPos(window, 0, 0);
    glfwShowWindow(window);
    glfwMakeContextCurrent(window);
    glClearColor(!draws, 0, 0, 1);
    while (!glfwWindowShouldClose(window)) {
        glClear(GL_COLOR_BUFFER_BIT);
        if (draws) glColor3f(1, 0, 0), glRectf(-1, -1, 1, 1);
        glfwSwapBuffers(window);
        glfwWaitEvents();
    }
    return 0;
}
