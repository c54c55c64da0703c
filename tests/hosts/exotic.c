/* A host that uses one of GL's rarer features while the HUD is drawn. It must get our pixels, and keep its state.
 * Usage: exotic CASE */

#define GL_GLEXT_PROTOTYPES
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GL/gl.h>
#include <luahud.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CHECK(holds) ((holds) ? (void)0 : (fprintf(stderr, "line %d: %s (%s)\n", __LINE__, #holds, luahud_error()), exit(1)))
enum { SIDE = 64 };

static luahud *hud;

static void *find_gl(const char *name) {
    union {
        void (*function)(void);
        void *address;
    } found = {eglGetProcAddress(name)};
    return found.address;
}

static GLint integer(GLenum query) {
    GLint value = -1;
    glGetIntegerv(query, &value);
    return value;
}

static GLint indexed(GLenum query, GLuint index) {
    GLint value = -1;
    glGetIntegeri_v(query, index, &value);
    return value;
}

static bool pixel_is(GLenum attachment, int x, int y, int red, int green, int blue) {
    unsigned char pixel[4];
    glReadBuffer(attachment);
    glReadPixels(x, SIDE - 1 - y, 1, 1, GL_RGBA, GL_UNSIGNED_BYTE, pixel);
    return abs(pixel[0] - red) <= 1 && abs(pixel[1] - green) <= 1 && abs(pixel[2] - blue) <= 1;
}

/* A blue target with two attachments, of which the first is drawn to. */
static void make_target(void) {
    GLuint framebuffer, buffers[2];
    glGenFramebuffers(1, &framebuffer);
    glGenRenderbuffers(2, buffers);
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
    glClearColor(0, 0, 1, 1);
    for (int i = 1; i >= 0; i--) {
        glBindRenderbuffer(GL_RENDERBUFFER, buffers[i]);
        glRenderbufferStorage(GL_RENDERBUFFER, GL_RGBA8, SIDE, SIDE);
        glFramebufferRenderbuffer(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0 + i, GL_RENDERBUFFER, buffers[i]);
        glDrawBuffer(GL_COLOR_ATTACHMENT0 + i);
        glClear(GL_COLOR_BUFFER_BIT);
    }
}

/* Half-clear red at the top left. The first frame also fills the atlas, which the second finds as it was. */
static void draw_hud(void) {
    CHECK(glGetError() == GL_NO_ERROR);
    CHECK(!luahud_begin(hud, SIDE, SIDE, 1) && !luahud_rect(hud, 0, 0, 8, 8, 0xFF000080, 0) && !luahud_end(hud));
    CHECK(!luahud_begin(hud, SIDE, SIDE, 1) && !luahud_rect(hud, 8, 0, 8, 8, 0xFF000080, 0) && !luahud_end(hud));
    CHECK(glGetError() == GL_NO_ERROR);
}

static GLuint make_program(const char *source, const char *recorded) {
    GLuint program = glCreateProgram(), shader = glCreateShader(GL_VERTEX_SHADER);
    GLint is_linked;
    glShaderSource(shader, 1, &source, NULL);
    glCompileShader(shader);
    glAttachShader(program, shader);
    glProgramParameteri(program, GL_PROGRAM_SEPARABLE, !recorded);
    if (recorded) glTransformFeedbackVaryings(program, 1, &recorded, GL_INTERLEAVED_ATTRIBS);
    glLinkProgram(program);
    glGetProgramiv(program, GL_LINK_STATUS, &is_linked);
    CHECK(is_linked);
    return program;
}

static const char *const PLAIN_SHADER = "#version 330\nvoid main() { gl_Position = vec4(0); }";

static void clip_control(void) {
    glClipControl(GL_UPPER_LEFT, GL_ZERO_TO_ONE);
    glDepthRange(1, 1);
    draw_hud();
    CHECK(integer(GL_CLIP_ORIGIN) == GL_UPPER_LEFT && integer(GL_CLIP_DEPTH_MODE) == GL_ZERO_TO_ONE);
}

static void blend(void) {
    glEnablei(GL_BLEND, 1);
    glBlendFunci(0, GL_ZERO, GL_ONE);
    glBlendFunci(1, GL_DST_COLOR, GL_ZERO);
    glBlendEquationi(0, GL_MAX);
    glBlendEquationi(1, GL_MIN);
    draw_hud();
    CHECK(!glIsEnabledi(GL_BLEND, 0) && glIsEnabledi(GL_BLEND, 1));
    CHECK(indexed(GL_BLEND_SRC_RGB, 0) == GL_ZERO && indexed(GL_BLEND_SRC_RGB, 1) == GL_DST_COLOR);
    CHECK(indexed(GL_BLEND_EQUATION_RGB, 0) == GL_MAX && indexed(GL_BLEND_EQUATION_RGB, 1) == GL_MIN);
}

static void advanced_blend(void) {
    glBlendEquation(GL_MULTIPLY_KHR);
    draw_hud();
    CHECK(integer(GL_BLEND_EQUATION_RGB) == GL_MULTIPLY_KHR);
}

static void viewports(void) {
    GLfloat first[4], second[4];
    glViewportIndexedf(0, 0.5f, 1, 2, 3);
    glViewportIndexedf(1, 4, 5, 6, 7);
    draw_hud();
    glGetFloati_v(GL_VIEWPORT, 0, first);
    glGetFloati_v(GL_VIEWPORT, 1, second);
    CHECK(first[0] == 0.5f && first[3] == 3 && second[0] == 4 && second[3] == 7);
}

static void scissors(void) {
    glScissorIndexed(0, 30, 30, 1, 1);
    glEnablei(GL_SCISSOR_TEST, 0);
    glEnablei(GL_SCISSOR_TEST, 2);
    draw_hud();
    CHECK(glIsEnabledi(GL_SCISSOR_TEST, 0) && !glIsEnabledi(GL_SCISSOR_TEST, 1) && glIsEnabledi(GL_SCISSOR_TEST, 2));
}

static void draw_buffers(void) {
    const GLenum both[] = {GL_COLOR_ATTACHMENT0, GL_COLOR_ATTACHMENT1};
    GLboolean mask[4];
    glDrawBuffers(2, both);
    glColorMaski(1, 1, 0, 1, 1);
    draw_hud();
    glGetBooleani_v(GL_COLOR_WRITEMASK, 1, mask);
    CHECK(mask[0] && !mask[1] && mask[2] && mask[3] && pixel_is(GL_COLOR_ATTACHMENT1, 4, 4, 0, 0, 255));
}

static void feedback(void) {
    GLuint buffer, query, recorded, program = make_program(PLAIN_SHADER, "gl_Position");
    glGenBuffers(1, &buffer);
    glBindBufferBase(GL_TRANSFORM_FEEDBACK_BUFFER, 0, buffer);
    glBufferData(GL_TRANSFORM_FEEDBACK_BUFFER, 4096, NULL, GL_STREAM_READ);
    glUseProgram(program);
    glGenQueries(1, &query);
    glBeginQuery(GL_TRANSFORM_FEEDBACK_PRIMITIVES_WRITTEN, query);
    glBeginTransformFeedback(GL_TRIANGLES);
    draw_hud();
    CHECK(integer(GL_TRANSFORM_FEEDBACK_ACTIVE) && !integer(GL_TRANSFORM_FEEDBACK_PAUSED));
    CHECK(integer(GL_CURRENT_PROGRAM) == (GLint)program);
    glEndTransformFeedback();
    glEndQuery(GL_TRANSFORM_FEEDBACK_PRIMITIVES_WRITTEN);
    glGetQueryObjectuiv(query, GL_QUERY_RESULT, &recorded);
    CHECK(recorded == 0);
}

static void subroutines(void) {
    GLuint program = make_program("#version 400\nsubroutine float Kind(); subroutine uniform Kind chosen;"
                                  "subroutine(Kind) float one() { return 1.0; } subroutine(Kind) float two() { return 2.0; }"
                                  "void main() { gl_Position = vec4(chosen()); }", NULL);
    GLuint choice, kept;
    glUseProgram(program);
    glGetUniformSubroutineuiv(GL_VERTEX_SHADER, 0, &choice);
    choice = !choice;
    glUniformSubroutinesuiv(GL_VERTEX_SHADER, 1, &choice);
    draw_hud();
    glGetUniformSubroutineuiv(GL_VERTEX_SHADER, 0, &kept);
    CHECK(kept == choice);
}

static void program_pipeline(void) {
    GLuint pipeline;
    glGenProgramPipelines(1, &pipeline);
    glUseProgramStages(pipeline, GL_VERTEX_SHADER_BIT, make_program(PLAIN_SHADER, NULL));
    glBindProgramPipeline(pipeline);
    draw_hud();
    CHECK(integer(GL_PROGRAM_PIPELINE_BINDING) == (GLint)pipeline && integer(GL_CURRENT_PROGRAM) == 0);
}

static void pixel_transfer(void) {
    GLfloat scale;
    glPixelTransferf(GL_RED_SCALE, 0.25f);
    draw_hud();
    glGetFloatv(GL_RED_SCALE, &scale);
    CHECK(scale == 0.25f);
    glPixelTransferf(GL_RED_SCALE, 1);
}

static void pending_error(void) {
    glEnable(0);
    CHECK(!luahud_begin(hud, SIDE, SIDE, 1) && !luahud_rect(hud, 0, 0, 16, 8, 0xFF000080, 0) && !luahud_end(hud));
    CHECK(glGetError() == GL_INVALID_ENUM);
}

static const struct {
    const char *name;
    void (*run)(void);
} CASES[] = {
    {"clip-control", clip_control}, {"blend", blend}, {"advanced-blend", advanced_blend}, {"viewports", viewports},
    {"scissors", scissors}, {"draw-buffers", draw_buffers}, {"feedback", feedback}, {"subroutines", subroutines},
    {"program-pipeline", program_pipeline}, {"pixel-transfer", pixel_transfer}, {"pending-error", pending_error}};

int main(int count, char **arguments) {
    CHECK(count == 2);
    EGLint profile = strcmp(arguments[1], "pixel-transfer") ? EGL_CONTEXT_OPENGL_CORE_PROFILE_BIT : EGL_CONTEXT_OPENGL_COMPATIBILITY_PROFILE_BIT;
    const EGLint wanted[] = {EGL_CONTEXT_MAJOR_VERSION, 3, EGL_CONTEXT_MINOR_VERSION, 3, EGL_CONTEXT_OPENGL_PROFILE_MASK, profile, EGL_NONE};
    EGLDisplay display = eglGetPlatformDisplay(EGL_PLATFORM_SURFACELESS_MESA, NULL, NULL);
    CHECK(eglInitialize(display, NULL, NULL) && eglBindAPI(EGL_OPENGL_API));
    CHECK(eglMakeCurrent(display, NULL, NULL, eglCreateContext(display, NULL, NULL, wanted)));
    puts((const char *)glGetString(GL_VERSION));
    make_target();
    luahud_options options = {.get_proc_address = find_gl};
    CHECK((hud = luahud_open(&options)));

    for (size_t i = 0; i < sizeof CASES / sizeof *CASES; i++) {
        if (!strcmp(arguments[1], CASES[i].name)) CASES[i].run();
    }
    CHECK(pixel_is(GL_COLOR_ATTACHMENT0, 0, 0, 128, 0, 127) && pixel_is(GL_COLOR_ATTACHMENT0, 15, 7, 128, 0, 127));
    CHECK(pixel_is(GL_COLOR_ATTACHMENT0, 16, 0, 0, 0, 255) && pixel_is(GL_COLOR_ATTACHMENT0, 0, 8, 0, 0, 255));
    CHECK(!luahud_close(hud) && glGetError() == GL_NO_ERROR);
    return 0;
}
