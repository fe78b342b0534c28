// What libvips and libavif do not tell of the boxes that HEIC and AVIF share, through libheif.
#include <libheif/heif.h>

#include "media/bytes.h"
#include "media/codecs/codecs.h"

namespace shd::media::codecs {
namespace {

std::string xmp_of(const heif_image_handle* picture) {
    std::vector<heif_item_id> items(heif_image_handle_get_number_of_metadata_blocks(picture, "mime"));
    heif_image_handle_get_list_of_metadata_block_IDs(picture, "mime", items.data(), static_cast<int>(items.size()));
    for (const heif_item_id item : items) {
        if (heif_image_handle_get_metadata_content_type(picture, item) != std::string_view("application/rdf+xml"))
            continue;
        std::string packet(heif_image_handle_get_metadata_size(picture, item), '\0');
        if (heif_image_handle_get_metadata(picture, item, packet.data()).code == heif_error_Ok) return packet;
    }
    return "";
}

}  // namespace

Description describe_heif(const PictureFile& file) {
    Description description;
    const Handle<heif_context, heif_context_free> context(heif_context_alloc());
    heif_image_handle* primary = nullptr;
    // Damage is for the decoder to report, and an animation need have no still picture.
    if (heif_context_read_from_memory_without_copy(context.get(), file.bytes.data(), file.bytes.size(), nullptr).code !=
            heif_error_Ok ||
        heif_context_get_primary_image_handle(context.get(), &primary).code != heif_error_Ok)
        return description;
    const Handle<heif_image_handle, heif_image_handle_release> releasing(primary);

    description.metadata.xmp = xmp_of(primary);
    if (heif_color_profile_nclx* tags = nullptr;
        heif_image_handle_get_nclx_color_profile(primary, &tags).code == heif_error_Ok) {
        description.metadata.primaries = tags->color_primaries;
        description.metadata.transfer = tags->transfer_characteristics;
        heif_nclx_color_profile_free(tags);
    }
    if (heif_context_get_number_of_top_level_images(context.get()) > 1)
        description.unread.push_back({"the pictures after the first", true});
    if (heif_image_handle_has_depth_image(primary) != 0) description.unread.push_back({"the depth map"});
    if (contains(file.bytes, "hdrgainmap")) description.unread.push_back({"the HDR gain map"});
    return description;
}

}  // namespace shd::media::codecs
