// Bakes a chain into a LUT, by running it on a picture of all the LUT's colours.
#include <algorithm>

#include "media/cube.h"
#include "media/output_file.h"
#include "shdc/chain.h"

namespace shd::command {

void bake(Request request) {
    constexpr int usual_side = 33;
    const auto [side, other_side] = request.size.value_or(std::pair(usual_side, usual_side));
    if (side != other_side || side < 2 || side > media::largest_cube_side)
        throw media::Misuse("for a LUT, --size is its points each way, from 2x2 to {0}x{0}", media::largest_cube_side);
    if (request.input || request.report)
        throw media::Misuse("a LUT is baked from the chain alone, with no -i or --report");
    request.size.reset();

    const std::vector<Script> scripts = find_scripts(request);
    Chain chain(request, scripts, compile_and_report(scripts));
    const Image colours = media::identity_cube(side);
    ImageView input = colours.view();
    input.shape.tags.colours = request.in.colours;
    Shape shape = requested_shape(request, chain.connect(input));
    shape.format = Format::RgbaF32;
    if (!take(chain.shader().maps_colours(chain.bindings(), shape)) ||
        std::ranges::any_of(chain.assignments(), &Chain::Assignment::has_next))
        throw media::Misuse("a LUT takes each colour to another, but {} also depends on a pixel's place, on other "
                            "pixels or on the time",
                            joined_names(scripts, " "));
    if (!chain.is_opaque(input, true))
        throw media::Misuse("a LUT has no alpha, but {} may change that; --alpha opaque leaves it out",
                            joined_names(scripts, " "));

    Resident result(request.run);
    chain.run(0, 0, result.reshape(shape), request.run);
    media::OutputFile file(request.out.path);
    file.write(media::cube_text(result.deliver()));
    file.commit();
}

}  // namespace shd::command
