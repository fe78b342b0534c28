// Mesa's software OpenGL, from texture to texture. Reading the result back is for the check, and is done once.
#define GL_GLEXT_PROTOTYPES
#include <GL/osmesa.h>

#include <cstdlib>
#include <map>
#include <utility>

#include "work.h"

namespace shd::bench {
namespace {

void start_context() {
    static std::array<uint32_t, 1> window;
    setenv("LP_NUM_THREADS", "0", 1);
    const std::array attributes{
        OSMESA_PROFILE, OSMESA_CORE_PROFILE, OSMESA_CONTEXT_MAJOR_VERSION, 4, OSMESA_CONTEXT_MINOR_VERSION, 5, 0};
    OSMesaMakeCurrent(OSMesaCreateContextAttribs(attributes.data(), nullptr), window.data(), GL_UNSIGNED_BYTE, 1, 1);
    GLuint name = 0;
    glGenVertexArrays(1, &name);
    glBindVertexArray(name);
    glGenFramebuffers(1, &name);
    glBindFramebuffer(GL_FRAMEBUFFER, name);
}

GLuint texture_of(const ImageView& view, GLint filter) {
    GLuint texture = 0;
    glGenTextures(1, &texture);
    glBindTexture(GL_TEXTURE_2D, texture);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, view.shape.width, view.shape.height, 0, GL_RGBA, GL_UNSIGNED_BYTE,
                 view.planes[0].data);
    for (const GLenum setting : {GL_TEXTURE_MIN_FILTER, GL_TEXTURE_MAG_FILTER})
        glTexParameteri(GL_TEXTURE_2D, setting, filter);
    for (const GLenum setting : {GL_TEXTURE_WRAP_S, GL_TEXTURE_WRAP_T})
        glTexParameteri(GL_TEXTURE_2D, setting, GL_CLAMP_TO_EDGE);
    return texture;
}

void use_program(const std::string& body) {
    const GLuint program = glCreateProgram();
    const auto attach = [&](GLenum stage, const std::string& text) {
        const std::string source = "#version 450\n" + text;
        const char* const start = source.c_str();
        const GLuint shader = glCreateShader(stage);
        glShaderSource(shader, 1, &start, nullptr);
        glCompileShader(shader);
        glAttachShader(program, shader);
    };
    attach(GL_VERTEX_SHADER, "out vec2 uv; void main() { uv = vec2(gl_VertexID & 1, gl_VertexID >> 1); gl_Position = "
                             "vec4(2 * uv - 1, 0, 1); }");
    attach(GL_FRAGMENT_SHADER,
           "uniform sampler2D s; in vec2 uv; out vec4 c; void main() { c = texture(s, uv); " + body + " }");
    glLinkProgram(program);
    glUseProgram(program);
}

Runner prepare(const Frames& frames) {
    static const std::map<Kind, std::string> bodies{
        {Kind::Gray, "c.rgb = vec3(dot(c.rgb, vec3(.3, .59, .11)));"},
        {Kind::Matrix, "c.rgb = c.rgb * mat3(.299, .587, .114, -.168736, -.331264, .5, .5, -.418688, -.081312) + "
                       "vec3(0, .502, .502);"},
        {Kind::Key, "c.a = (distance(c.rgb, vec3(60, 140, 50) / 255) / sqrt(3) - .15) / .2;"},
        {Kind::Gamma, "c.rgb = pow(c.rgb, vec3(1 / 2.2));"},
        {Kind::Sharpen, "c = 5 * c - textureOffset(s, uv, ivec2(1, 0)) - textureOffset(s, uv, ivec2(-1, 0))"
                        " - textureOffset(s, uv, ivec2(0, 1)) - textureOffset(s, uv, ivec2(0, -1));"},
        {Kind::Upscale, ""},
        {Kind::Rotate, "vec2 size = vec2(1920, 1080); c = texture(s, (uv - .5) * size * mat2(.9848078, .1736482, "
                       "-.1736482, .9848078) / size + .5);"},
        {Kind::Mandelbrot, "vec2 p = uv * vec2(3.5, 2) - vec2(2.5, 1), z = vec2(0); int n = 0;"
                           "for (; n < 64 && dot(z, z) <= 4; ++n) z = vec2(z.x * z.x - z.y * z.y, 2 * z.x * z.y) + p; "
                           "c = vec4(vec3(n / 64.), 1);"}};
    if (!bodies.contains(frames.kind)) return {};
    if (OSMesaGetCurrentContext() == nullptr) start_context();
    glFramebufferTexture(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, texture_of(frames.out, GL_NEAREST), 0);
    texture_of(frames.in, frames.kind == Kind::Upscale || frames.kind == Kind::Rotate ? GL_LINEAR : GL_NEAREST);
    glViewport(0, 0, width, height);
    use_program(bodies.at(frames.kind));
    return [=, is_first = true]() mutable {
        glDrawArrays(GL_TRIANGLE_STRIP, 0, 4);
        glFinish();
        if (std::exchange(is_first, false))
            glReadPixels(0, 0, width, height, GL_RGBA, GL_UNSIGNED_BYTE, frames.target());
    };
}

const Peer peer("llvmpipe", prepare);

}  // namespace
}  // namespace shd::bench
