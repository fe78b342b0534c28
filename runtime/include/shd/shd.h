/* The C interface of shd. It mirrors shd.hpp, whose comments and rules hold here too.

   - A function that can fail returns NULL, or an error that you must free.
   - Free each handle once; freeing NULL does nothing. Handles may be freed in any order.
   - A struct that the library returns lasts as long as the handle that it came from. It may gain fields at its end,
     so lists hold pointers, and end with NULL.
   - Options may be NULL. Otherwise set `size` to their sizeof, and leave as zero what you do not need. */
#ifndef SHD_H
#define SHD_H

#include <stddef.h>
#include <stdint.h>

#include "shd/export.h"

#ifdef __cplusplus
extern "C" {
#endif

/* NOLINTBEGIN(modernize-use-using): this is C. */

typedef struct shd_shader shd_shader;
typedef struct shd_script shd_script;
typedef struct shd_function shd_function;
typedef struct shd_bindings shd_bindings;
typedef struct shd_stop shd_stop;

SHD_API const char* shd_version(void);

/* Errors */

enum {
    SHD_ERROR_SHADER,
    SHD_ERROR_ARGUMENT,
    SHD_ERROR_UNKNOWN_NAME,
    SHD_ERROR_SYSTEM,
    SHD_ERROR_CANCELLED,
    SHD_ERROR_DEADLINE
};

typedef struct shd_diagnostic {
    int is_error;
    const char* file;
    int line, column; /* from 1 */
    const char* message;
    const char* text; /* for a terminal, with the source line and a caret */
} shd_diagnostic;

typedef struct shd_error {
    int cause;
    const char* message;
    const shd_diagnostic* const* diagnostics;
} shd_error;

SHD_API void shd_error_free(shd_error* error);

/* Compiling */

enum {
    SHD_HOST_AUTO
#define SHD_HOST(Name, NAME, name) , SHD_HOST_##NAME
#include "shd/hosts.def"
#undef SHD_HOST
};
/* NULL for the number after the last. */
SHD_API const char* shd_host_name(int host);
enum { SHD_SPACE_DEFAULT, SHD_SPACE_RGB, SHD_SPACE_YUV, SHD_SPACE_PLANES, SHD_SPACE_LINEAR };

typedef struct shd_source {
    const char* name; /* NULL for the one asked for */
    const char* text;
    size_t size;
} shd_source;

typedef struct shd_compile_options {
    size_t size;
    const char* name;
    const char* const* defines; /* "NAME" or "NAME=VALUE", and NULL at the end */
    /* Returns whether it filled `found`, which is copied before the next call. */
    int (*include)(void* context, const char* name, const char* includer, shd_source* found);
    void* include_context;
    const char* entry;
    const char* technique;
    int host;
    int space;
    int is_snippet;
    int precise;
} shd_compile_options;

typedef struct shd_library_shader {
    const char* name;
    const char* summary;
    const char* source;
} shd_library_shader;

SHD_API const shd_library_shader* const* shd_library(void);

SHD_API shd_error* shd_compile(const char* source, size_t size, const shd_compile_options* options,
                               shd_shader** shader);
SHD_API shd_error* shd_compile_library(const char* name, const shd_compile_options* options, shd_shader** shader);
/* A shader in which each of these reads the result of the one before; they may be freed afterwards. A parameter or a
   texture of one link is named "sharpen.amount" or "2.amount", and "amount" alone sets them all. */
SHD_API shd_error* shd_chain(shd_shader* const* shaders, size_t count, shd_shader** shader);
SHD_API void shd_shader_free(shd_shader* shader);

/* Reflection */

enum {
    SHD_ROLE_INPUT,
    SHD_ROLE_EXTRA,
    SHD_ROLE_TARGET,
    SHD_ROLE_COUNTERS,
    SHD_ROLE_PREVIOUS_INPUT,
    SHD_ROLE_PREVIOUS_OUTPUT,
    SHD_ROLE_NEXT_INPUT
};

typedef struct shd_choice {
    const char* name;
    double value;
} shd_choice;

typedef struct shd_parameter {
    const char* name;
    const char* type;
    const char* label;
    size_t size; /* in numbers */
    const double* default_value;
    double minimum, maximum, step; /* NaN if not given */
    const shd_choice* const* choices;
    int is_colour;
    size_t index; /* in the list */
    int is_progress;
} shd_parameter;

typedef struct shd_texture {
    const char* name;
    int role;
    int is_optional;
    const char* default_file;
} shd_texture;

typedef struct shd_pass {
    const char* name;
    const char* target;
    int only_counts;
} shd_pass;

typedef struct shd_reflection {
    int host;
    const char* host_evidence;
    int space;
    int computes_alpha;
    const shd_parameter* const* parameters;
    const shd_texture* const* textures;
    const shd_pass* const* passes;
    const shd_diagnostic* const* warnings;
    int scales;
} shd_reflection;

SHD_API const shd_reflection* shd_shader_reflection(const shd_shader* shader);
/* A handle for shd_set_parameter, or NULL. */
SHD_API const shd_parameter* shd_find_parameter(const shd_reflection* reflection, const char* name);

/* Pictures. Zero means BT.709, the format's usual range, chroma on the left, progressive, and square pixels. */

enum { SHD_MATRIX_709, SHD_MATRIX_601, SHD_MATRIX_2020 };
enum { SHD_RANGE_DEFAULT, SHD_RANGE_LIMITED, SHD_RANGE_FULL };
enum {
    SHD_SITING_LEFT,
    SHD_SITING_CENTRE,
    SHD_SITING_TOP_LEFT,
    SHD_SITING_TOP,
    SHD_SITING_BOTTOM_LEFT,
    SHD_SITING_BOTTOM
};
enum { SHD_SCAN_PROGRESSIVE, SHD_SCAN_TOP_FIELD_FIRST, SHD_SCAN_BOTTOM_FIELD_FIRST };

typedef struct shd_shape {
    int width, height;
    const char* format; /* such as "rgba" or "yuv420p" */
    int matrix, range, siting, scan;
    int pixel_aspect[2];
} shd_shape;

typedef struct shd_image {
    shd_shape shape;
    void* data[4];       /* the top row of each plane; an input is never written */
    ptrdiff_t stride[4]; /* in bytes, and perhaps negative */
} shd_image;

/* Gives zeros for the planes that the format lacks. */
SHD_API shd_error* shd_measure(const shd_shape* shape, size_t row_bytes[4], int rows[4]);

/* Bindings */

SHD_API shd_error* shd_shader_bind(const shd_shader* shader, shd_bindings** bindings);
SHD_API void shd_bindings_free(shd_bindings* bindings);

SHD_API shd_error* shd_set(shd_bindings* bindings, const char* name, const double* values, size_t count);
SHD_API shd_error* shd_set_parameter(shd_bindings* bindings, const shd_parameter* parameter, const double* values,
                                     size_t count);
SHD_API shd_error* shd_set_text(shd_bindings* bindings, const char* name, const char* text);
SHD_API shd_error* shd_get(const shd_bindings* bindings, const char* name, double* values, size_t count);
SHD_API shd_error* shd_set_input(shd_bindings* bindings, const shd_image* picture);
SHD_API shd_error* shd_set_texture(shd_bindings* bindings, const char* name, const shd_image* picture);
SHD_API shd_error* shd_set_time(shd_bindings* bindings, int64_t frame, double seconds);
SHD_API shd_error* shd_set_duration(shd_bindings* bindings, double seconds);
/* The frame after the one that shd_set_input has just given. */
SHD_API shd_error* shd_set_next_input(shd_bindings* bindings, const shd_image* picture);
SHD_API shd_error* shd_set_field(shd_bindings* bindings, int field);

/* Names such as "pq" and "2020", or NULL for what is not known. The peak is in nits, or 0. */
typedef struct shd_colours {
    const char* transfer;
    const char* primaries;
    double peak;
} shd_colours;

/* Those of the inputs and textures that are set from now on, and of the targets. Either may be NULL. */
SHD_API shd_error* shd_set_colours(shd_bindings* bindings, const shd_colours* input, const shd_colours* target);

typedef struct shd_reduction {
    const char* name;
    size_t size;
    const double* values;
} shd_reduction;

/* Returns whether the latest run has so many. What it gives lasts until the next run. */
SHD_API int shd_get_reduction(const shd_bindings* bindings, size_t index, shd_reduction* reduction);

/* Running */

enum {
    SHD_BACKEND_AUTO,
    SHD_BACKEND_INTERPRETER,
    SHD_BACKEND_SSE2,
    SHD_BACKEND_AVX2,
    SHD_BACKEND_AVX512,
    SHD_BACKEND_OPENCL,
    SHD_BACKEND_NEON,
};
enum { SHD_FILTER_DEFAULT, SHD_FILTER_POINT, SHD_FILTER_LINEAR };
enum { SHD_ADDRESS_DEFAULT, SHD_ADDRESS_CLAMP, SHD_ADDRESS_WRAP, SHD_ADDRESS_MIRROR, SHD_ADDRESS_BORDER };
enum { SHD_ALPHA_AUTO, SHD_ALPHA_SHADER, SHD_ALPHA_SOURCE, SHD_ALPHA_OPAQUE };
enum {
    SHD_STAGE_VECTOR,
    SHD_STAGE_VECTOR_OPTIMISED,
    SHD_STAGE_SCALAR,
    SHD_STAGE_SCALAR_OPTIMISED,
    SHD_STAGE_ASSEMBLY,
    SHD_STAGE_OPENCL,
    SHD_STAGE_GRAPH,
    SHD_STAGE_LOWERED
};

typedef void shd_draw(const void* pass, int first, int end);

typedef struct shd_run_options {
    size_t size;
    int backend;
    int threads;
    int filter, address, chroma;
    int alpha;
    uint32_t max_iterations;
    /* Called once for each group of stages. It must call draw(pass, first, end) for ranges that hold each row once, in
       any order and on any threads, and return when they all have. */
    void (*scheduler)(void* context, int rows, shd_draw* draw, const void* pass);
    void* scheduler_context;
    const shd_stop* stop;
    double timeout; /* in seconds from the call */
    int device;     /* for SHD_BACKEND_OPENCL, as `shdc devices` numbers them */
    int dithers;
} shd_run_options;

SHD_API int shd_is_available(int backend);
/* What SHD_BACKEND_AUTO stands for here and now: the interpreter if the system refuses executable memory. */
SHD_API int shd_best_backend(void);

/* Once any thread requests it, runs that have this stop end with SHD_ERROR_CANCELLED. */
SHD_API shd_error* shd_stop_new(shd_stop** stop);
SHD_API void shd_stop_request(shd_stop* stop);
SHD_API void shd_stop_free(shd_stop* stop);

SHD_API shd_error* shd_output_shape(const shd_shader* shader, shd_bindings* bindings, shd_shape* shape);
SHD_API shd_error* shd_output_colours(const shd_shader* shader, shd_bindings* bindings, shd_colours* colours);
SHD_API shd_error* shd_is_pointwise(const shd_shader* shader, shd_bindings* bindings, const shd_shape* target,
                                    int* answer);
SHD_API shd_error* shd_draws_fields(const shd_shader* shader, shd_bindings* bindings, int* answer);
SHD_API shd_error* shd_is_opaque(const shd_shader* shader, shd_bindings* bindings, const shd_shape* target,
                                 const shd_run_options* options, int* answer);
SHD_API shd_error* shd_prepare(const shd_shader* shader, shd_bindings* bindings, const shd_shape* target,
                               const shd_run_options* options);
SHD_API shd_error* shd_run(const shd_shader* shader, shd_bindings* bindings, const shd_image* target,
                           const shd_run_options* options);
/* The text lasts until the next dump with these bindings. The stages from the assembly on need a target. */
SHD_API shd_error* shd_dump(const shd_shader* shader, int stage, shd_bindings* bindings, const shd_shape* target,
                            const shd_run_options* options, const char** text);

/* Functions */

enum { SHD_ARRAY_FLOAT, SHD_ARRAY_INT, SHD_ARRAY_RECORD };

typedef struct shd_value {
    const char* name;
    const char* type;
    const char* kinds; /* a letter for each number: f, i, u or b */
} shd_value;

typedef struct shd_signature {
    const char* name;
    const shd_value* const* inputs;
    const shd_value* const* outputs;
} shd_signature;

typedef struct shd_array {
    void* data;   /* an input is never written */
    size_t count; /* of values if there is a stride, and otherwise of 32-bit numbers */
    int type;
    ptrdiff_t stride; /* in bytes from value to value; 0 if there are no gaps */
} shd_array;

SHD_API shd_error* shd_compile_script(const char* source, size_t size, const shd_compile_options* options,
                                      shd_script** script);
SHD_API void shd_script_free(shd_script* script);
SHD_API const shd_signature* const* shd_script_functions(const shd_script* script);
SHD_API shd_error* shd_script_find(const shd_script* script, const char* name, shd_function** function);

SHD_API void shd_function_free(shd_function* function);
SHD_API const shd_signature* shd_function_signature(const shd_function* function);
SHD_API const shd_reflection* shd_function_reflection(const shd_function* function);
SHD_API shd_error* shd_function_bind(const shd_function* function, shd_bindings** bindings);

SHD_API shd_error* shd_call(const shd_function* function, shd_bindings* bindings, const double* arguments,
                            size_t argument_count, double* results, size_t result_count,
                            const shd_run_options* options);
SHD_API shd_error* shd_map(const shd_function* function, shd_bindings* bindings, const shd_array* inputs,
                           size_t input_count, const shd_array* outputs, size_t output_count,
                           const shd_run_options* options);

/* NOLINTEND(modernize-use-using) */

#ifdef __cplusplus
}
#endif

#endif
