/* A host that sets all GL state against us, links another Lua, and misuses the interface.
 * Usage: hostile core|compatibility plain|srgb|multisampled */

#define GL_GLEXT_PROTOTYPES
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GL/gl.h>
#include <lauxlib.h>
#include <luahud.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CHECK(holds) ((holds) ? (void)0 : (fprintf(stderr, "line %d: %s (%s)\n", __LINE__, #holds, luahud_error()), exit(1)))
#define COUNT(list) (sizeof(list) / sizeof *(list))
enum { SIDE = 64, STATE_SIZE = 512 };

static const GLenum SWITCHES[] = {
    GL_SCISSOR_TEST, GL_CULL_FACE, GL_DEPTH_TEST, GL_STENCIL_TEST, GL_PRIMITIVE_RESTART, GL_FRAMEBUFFER_SRGB,
    GL_RASTERIZER_DISCARD, GL_COLOR_LOGIC_OP, GL_POLYGON_SMOOTH, GL_SAMPLE_ALPHA_TO_COVERAGE, GL_SAMPLE_ALPHA_TO_ONE,
    GL_SAMPLE_COVERAGE, GL_SAMPLE_MASK, GL_CLIP_DISTANCE0, GL_CLIP_DISTANCE7};
static const GLenum QUERIES[] = {
    GL_BLEND, GL_CURRENT_PROGRAM, GL_ACTIVE_TEXTURE, GL_VERTEX_ARRAY_BINDING, GL_ARRAY_BUFFER_BINDING, GL_BLEND_SRC_RGB,
    GL_BLEND_DST_RGB, GL_BLEND_SRC_ALPHA, GL_BLEND_DST_ALPHA, GL_BLEND_EQUATION_RGB, GL_BLEND_EQUATION_ALPHA,
    GL_SCISSOR_BOX, GL_VIEWPORT, GL_POLYGON_MODE, GL_COLOR_WRITEMASK, GL_DRAW_FRAMEBUFFER_BINDING, GL_CLIP_ORIGIN,
    GL_READ_FRAMEBUFFER_BINDING, GL_PIXEL_UNPACK_BUFFER_BINDING, GL_UNPACK_ALIGNMENT, GL_UNPACK_ROW_LENGTH,
    GL_UNPACK_SKIP_PIXELS, GL_UNPACK_SKIP_ROWS, GL_UNPACK_SWAP_BYTES};
static const GLenum UNIT_QUERIES[] = {GL_TEXTURE_BINDING_2D, GL_TEXTURE_BINDING_BUFFER, GL_SAMPLER_BINDING};

static bool is_legacy;
static int draws;
static char message[256];

static void count_draw(GLenum mode, GLint first, GLsizei count, GLsizei instances) {
    draws++;
    glDrawArraysInstanced(mode, first, count, instances);
}

/* Hands out no other way to draw than the one that is counted. */
static void *find_gl(const char *name) {
    union {
        void (*function)(void);
        void *address;
    } found = {strcmp(name, "glDrawArraysInstanced") ? eglGetProcAddress(name) : (void (*)(void))count_draw};
    CHECK(!strstr(name, "Draw") || !strcmp(name, "glDrawArraysInstanced"));
    return found.address;
}

static void read_state(GLint *state) {
    GLint unit;
    memset(state, 0, STATE_SIZE * sizeof *state);
    for (size_t i = 0; i < COUNT(SWITCHES); i++) *state++ = glIsEnabled(SWITCHES[i]);
    for (size_t i = 0; i < COUNT(QUERIES); i++, state += 4) glGetIntegerv(QUERIES[i], state);
    *state++ = is_legacy && glIsEnabled(GL_ALPHA_TEST);
    glGetIntegerv(GL_ACTIVE_TEXTURE, &unit);
    for (int other = 0; other < 4; other++) {
        glActiveTexture(GL_TEXTURE0 + other);
        for (size_t i = 0; i < COUNT(UNIT_QUERIES); i++) glGetIntegerv(UNIT_QUERIES[i], state++);
    }
    glActiveTexture(unit);
    CHECK(glGetError() == GL_NO_ERROR);
}

static void be_hostile(void) {
    GLuint names[2], program = glCreateProgram(), shader = glCreateShader(GL_VERTEX_SHADER);
    const char *source = "#version 330\nvoid main() { gl_Position = vec4(0); }";
    glShaderSource(shader, 1, &source, NULL);
    glCompileShader(shader);
    glAttachShader(program, shader);
    glLinkProgram(program);
    glUseProgram(program);
    for (size_t i = 0; i < COUNT(SWITCHES); i++) glEnable(SWITCHES[i]);
    for (int unit = 0; unit < 4; unit++) {
        glActiveTexture(GL_TEXTURE0 + unit);
        glGenTextures(2, names);
        glBindTexture(GL_TEXTURE_2D, names[0]);
        glBindTexture(GL_TEXTURE_BUFFER, names[1]);
        glGenSamplers(1, names);
        glBindSampler(unit, names[0]);
    }
    glGenVertexArrays(1, names);
    glBindVertexArray(names[0]);
    glGenBuffers(2, names);
    glBindBuffer(GL_ARRAY_BUFFER, names[0]);
    glBindBuffer(GL_PIXEL_UNPACK_BUFFER, names[1]);
    glBlendFuncSeparate(GL_ZERO, GL_DST_COLOR, GL_SRC_COLOR, GL_ZERO);
    glBlendEquationSeparate(GL_MIN, GL_FUNC_SUBTRACT);
    glScissor(1, 1, 1, 1);
    glViewport(3, 4, 5, 6);
    glCullFace(GL_FRONT_AND_BACK);
    glDepthFunc(GL_NEVER);
    glStencilFunc(GL_NEVER, 0, 0);
    glLogicOp(GL_CLEAR);
    glSampleMaski(0, 0);
    glSampleCoverage(0, GL_FALSE);
    glPolygonMode(GL_FRONT_AND_BACK, GL_POINT);
    glColorMask(0, 0, 0, 0);
    glClipControl(GL_UPPER_LEFT, GL_ZERO_TO_ONE);
    glPixelStorei(GL_UNPACK_ALIGNMENT, 8);
    glPixelStorei(GL_UNPACK_ROW_LENGTH, 77);
    glPixelStorei(GL_UNPACK_SKIP_PIXELS, 5);
    glPixelStorei(GL_UNPACK_SKIP_ROWS, 3);
    glPixelStorei(GL_UNPACK_SWAP_BYTES, 1);
    if (is_legacy) {
        glEnable(GL_ALPHA_TEST);
        glAlphaFunc(GL_NEVER, 0);
    }
}

/* A blue target with depth and stencil, left bound. */
static GLuint make_target(GLenum format, int samples) {
    GLuint framebuffer, buffers[2];
    glGenFramebuffers(1, &framebuffer);
    glGenRenderbuffers(2, buffers);
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
    for (int i = 0; i < 2; i++) {
        glBindRenderbuffer(GL_RENDERBUFFER, buffers[i]);
        glRenderbufferStorageMultisample(GL_RENDERBUFFER, samples, i ? GL_DEPTH24_STENCIL8 : format, SIDE, SIDE);
        glFramebufferRenderbuffer(GL_FRAMEBUFFER, i ? GL_DEPTH_STENCIL_ATTACHMENT : GL_COLOR_ATTACHMENT0, GL_RENDERBUFFER, buffers[i]);
    }
    glClearColor(0, 0, 1, 1);
    glClear(GL_COLOR_BUFFER_BIT);
    return framebuffer;
}

static bool pixel_is(int x, int y, int red, int green, int blue) {
    unsigned char pixel[4];
    glReadPixels(x, SIDE - 1 - y, 1, 1, GL_RGBA, GL_UNSIGNED_BYTE, pixel);
    return abs(pixel[0] - red) <= 1 && abs(pixel[1] - green) <= 1 && abs(pixel[2] - blue) <= 1 && pixel[3] == 255;
}

static bool add(void *hud, const luahud_value *arguments, size_t count, luahud_value *result) {
    CHECK(luahud_draw(*(luahud **)hud, 1, 1, 1) == LUAHUD_ERROR && luahud_log(*(luahud **)hud, "called") == LUAHUD_OK);
    result->number = count == 2 ? arguments[0].number + (double)strlen(arguments[1].text) : 0;
    result->text = count == 2 ? NULL : "two are needed";
    return count == 2;
}

static void keep_message(void *place, const char *text) { snprintf(place, sizeof message, "%s", text); }

static void *from_another_thread(void *hud) {
    CHECK(luahud_set_integer(hud, "x", 6) == LUAHUD_OK && luahud_draw(hud, 1, 1, 1) == LUAHUD_ERROR);
    return NULL;
}

static void misuse(luahud *hud) {
    CHECK(luahud_draw(NULL, 1, 1, 1) && luahud_pump(NULL) && luahud_set(NULL, "a", 1) && luahud_end(NULL) && !luahud_close(NULL));
    CHECK(luahud_set(hud, NULL, 1) && luahud_set_text(hud, "a", NULL) && luahud_log(hud, NULL) && luahud_add_script(hud, NULL));
    CHECK(luahud_add_source(hud, "a", NULL) && luahud_add_function(hud, "a", NULL, NULL) && strstr(luahud_error(), "NULL"));
    CHECK(luahud_text(hud, 0, 0, "early", 0, NULL) && strstr(luahud_error(), "luahud_begin") && luahud_end(hud) && luahud_pump(hud));
    CHECK(!luahud_begin(hud, 0, -5, 0) && luahud_begin(hud, 1, 1, 1) && luahud_text(hud, 0, 0, NULL, 0, NULL));
    CHECK(luahud_text(hud, 0, 0, "a", 0, &(luahud_style){.font = 99}) && luahud_textf(hud, 0, 0, 0, NULL, "%d", NULL, 1));
    CHECK(luahud_font(hud, "mono", NULL) && luahud_panel_begin(hud, "nowhere", NULL) && !luahud_panel_end(hud) && !luahud_end(hud));
}

int main(int count, char **arguments) {
    CHECK(count == 3);
    is_legacy = !strcmp(arguments[1], "compatibility");
    luahud *first = NULL, *second = NULL;
    luahud_options options = {.get_proc_address = find_gl, .on_message = keep_message, .user = message};
    CHECK(!luahud_open(&options) && strstr(luahud_error(), "context"));

    EGLDisplay display = eglGetPlatformDisplay(EGL_PLATFORM_SURFACELESS_MESA, NULL, NULL);
    const EGLint wanted[] = {EGL_CONTEXT_MAJOR_VERSION, 3, EGL_CONTEXT_MINOR_VERSION, 3, EGL_CONTEXT_OPENGL_PROFILE_MASK, is_legacy ? 2 : 1, EGL_NONE};
    CHECK(eglInitialize(display, NULL, NULL) && eglBindAPI(EGL_OPENGL_API));
    EGLContext context = eglCreateContext(display, NULL, NULL, wanted);
    CHECK(eglMakeCurrent(display, NULL, NULL, context));
    GLenum format = strcmp(arguments[2], "srgb") ? GL_RGBA8 : GL_SRGB8_ALPHA8;
    GLuint resolved = make_target(format, 0), target = make_target(format, strcmp(arguments[2], "multisampled") ? 0 : 4);
    lua_State *own_lua = luaL_newstate();
    CHECK(*lua_version(own_lua) == 503);

    static GLint before[STATE_SIZE], after[STATE_SIZE];
#define KEEPS_STATE(holds) (CHECK(holds), read_state(after), CHECK(!memcmp(before, after, sizeof before)))
    be_hostile();
    read_state(before);
    KEEPS_STATE((first = luahud_open(&options)) && (second = luahud_open(&options)));
    pthread_t thread;
    CHECK(!pthread_create(&thread, NULL, from_another_thread, first) && !pthread_join(thread, NULL));
    luahud_add_function(first, "add", add, &first);
    luahud_add_source(first, "first.lua",
                      "assert(_VERSION == 'Lua 5.4' and select(2, pcall(host.add)):find('two are needed'))"
                      "rect(host.add(hud.get('x'), 'ab'), 0, 8, 8, 0xFF000080) circle(48, 8, 8, 'lime')"
                      "text(0, 16, '█', 0xFFFF00FF, { size = 20 })");
    KEEPS_STATE(luahud_draw(first, 0, 0, 1) == LUAHUD_OK && draws == 0);
    KEEPS_STATE(luahud_draw(first, SIDE, SIDE, 1) == LUAHUD_OK && draws == 1);
    KEEPS_STATE(!luahud_begin(second, SIDE, SIDE, 2) && !luahud_rect(second, 20, 20, 4, 4, 0x808080FF, 0) && !luahud_end(second));
    CHECK(draws == 2 && !*message);
    KEEPS_STATE((misuse(second), true));
    luahud_add_source(second, "second.lua", "while true do end");
    KEEPS_STATE(!luahud_draw(second, 0, 0, 1) && strstr(message, "second.lua:1: stopped"));

    /* An overlay beside this EGL context, which is put back after each call. */
    luahud *overlay = luahud_open(NULL);
    KEEPS_STATE(overlay && eglGetCurrentContext() == context);
    KEEPS_STATE(!luahud_begin(overlay, 0, 0, 0) && !luahud_ui_value(overlay, "a", 1) && !luahud_end(overlay));
    KEEPS_STATE(!luahud_close(overlay) && !luahud_close(first) && !luahud_close(second) && eglGetCurrentContext() == context);

    for (size_t i = 0; i < COUNT(SWITCHES); i++) glDisable(SWITCHES[i]);
    glBindFramebuffer(GL_DRAW_FRAMEBUFFER, resolved);
    glBindFramebuffer(GL_READ_FRAMEBUFFER, target);
    glBlitFramebuffer(0, 0, SIDE, SIDE, 0, 0, SIDE, SIDE, GL_COLOR_BUFFER_BIT, GL_NEAREST);
    glBindFramebuffer(GL_READ_FRAMEBUFFER, resolved);
    CHECK(pixel_is(7, 0, 0, 0, 255) && pixel_is(8, 0, 128, 0, 127) && pixel_is(15, 7, 128, 0, 127) && pixel_is(15, 8, 0, 0, 255));
    CHECK(pixel_is(48, 8, 0, 255, 0) && pixel_is(6, 28, 255, 255, 0) && pixel_is(44, 44, 128, 128, 128));
    CHECK(!luaL_dostring(own_lua, "return 6 * 7") && lua_tointeger(own_lua, -1) == 42);
    return 0;
}
