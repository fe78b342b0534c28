#include "media/codecs/codecs.h"

const shd::media::CodecsModule* shd_codecs_module() {
    using namespace shd::media::codecs;
    static const shd::media::CodecsModule module{decode_jpeg, open_gif,   open_webp,   open_heic,
                                                 open_tiff,   open_avif,  open_exr,    create_tiff,
                                                 create_webp, create_gif, create_avif, create_exr};
    return &module;
}
