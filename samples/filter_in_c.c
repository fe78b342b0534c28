/* Filters a buffer of RGBA pixels. */
#include <shd/shd.h>
#include <stdio.h>
#include <string.h>

enum { width = 640, height = 360, stride = 4 * width };

static const char source[] = "sampler picture;"
                             "float3 tint = 1;"
                             "float3 main(float2 uv : TEXCOORD0) : COLOR { return tex2D(picture, uv).rgb * tint; }";

int main(void) {
    static unsigned char in[height * stride];
    static unsigned char out[height * stride];
    memset(in, 200, sizeof in);
    const shd_shape shape = {.width = width, .height = height, .format = "rgba"};
    const shd_image input = {shape, {in}, {stride}};
    const shd_image output = {shape, {out}, {stride}};
    const shd_compile_options options = {sizeof options, .name = "tint.fx"};
    const double tint[] = {1, 0.5, 0.25};

    shd_shader* shader = NULL;
    shd_bindings* bindings = NULL;
    shd_error* error = shd_compile(source, strlen(source), &options, &shader);
    if (!error) error = shd_shader_bind(shader, &bindings);
    if (!error) error = shd_set(bindings, "tint", tint, 3);
    if (!error) error = shd_set_input(bindings, &input);
    if (!error) error = shd_run(shader, bindings, &output, NULL);

    const int status = error != NULL;
    if (error) fprintf(stderr, "%s\n", error->message);
    else printf("%d\n%d\n%d\n%d\n", out[0], out[1], out[2], out[3]);
    shd_error_free(error);
    shd_bindings_free(bindings);
    shd_shader_free(shader);
    return status;
}
