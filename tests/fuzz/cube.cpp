// Reads the input as a LUT, and applies it.
#include "media/cube.h"

#include "fuzz/target.h"
#include "media/failure.h"

namespace shd::test {

void fuzz_cube(std::string_view input) try {
    const media::Frame table = media::read_cube(input, "fuzz.cube");
    static const Shader lut = *compile_library("lut");
    Bindings bindings(lut);
    Image picture = media::identity_cube(3);
    *bindings.set_input(picture.view());
    *bindings.set_texture("table", table.view);
    if (table.description.shaper) *bindings.set_texture("table_shaper", table.description.shaper->view());
    *lut.run(bindings, picture.view(), {.backend = Backend::Interpreter, .threads = 1});
} catch (const media::Failure& failure) {
    require(std::string_view(failure.what()).starts_with("fuzz.cube"), "a failure does not name the file");
}

}  // namespace shd::test
