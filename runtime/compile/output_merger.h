#pragma once

#include "hosts/binding_layout.h"

namespace shd {

/// Makes the scalar code of each pass store just what its targets are to hold, after blending and write masks. Where a
/// pass needs what another has drawn to the output, that one gets a target instead. It may add a texture, samplers
/// and a pass.
void merge_outputs(std::vector<ir::Program>& passes, semantics::Module& module, BindingLayout& layout, uint32_t input,
                   syntax::Diagnostics& diagnostics);

}  // namespace shd
