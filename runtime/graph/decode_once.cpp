// Common subexpressions across pixels: neighbouring taps decode the same texels, which value numbering within one pixel
// cannot see. A stage of its own does that once, at the price of a store and a load for each channel.
#include "graph/rewrites.h"
#include "image/formats.h"
#include "ir/analysis.h"

namespace shd::graph {
namespace {

/// From so many reads for each texel on, the stage pays.
constexpr double least_reads = 2.5;
/// What a read in a loop counts as.
constexpr double reads_in_loop = 8;

bool is_costly(const TextureKey& key) {
    const Traits traits = traits_of(key.pixels.format);
    return key.is_set && (traits.model == Traits::Yuv || key.pixels.format == Format::RgbaF16);
}

/// By texture, for each pixel of the stage.
std::vector<double> count_reads(const Stage& stage) {
    std::vector<double> reads(stage.variant->textures.size());
    int loops = 0;
    for (const ir::Inst& inst : stage.program.insts) {
        loops += inst.op == ir::Op::Loop ? 1 : inst.op == ir::Op::EndLoop ? -1 : 0;
        if (inst.kind == ir::Kind::Texel && !inst.read().codes && !inst.reads_mipmap())
            reads[inst.read().texture] += loops > 0 ? reads_in_loop : 1;
    }
    return reads;
}

/// A picture as some stages see it.
struct Use {
    uint32_t picture;
    TextureKey key;
    passes::Level level;
    double reads = 0;
    std::vector<std::pair<size_t, uint32_t>> readers{};  ///< stages, with their number for it
};

std::vector<Use> find_uses(const Graph& graph) {
    std::vector<Use> uses;
    for (size_t s = 0; s < graph.stages.size(); ++s) {
        const Stage& stage = graph.stages[s];
        if (!stage.variant || stage.level == passes::Level::None) continue;
        const std::vector<double> reads = count_reads(stage);
        for (uint32_t n = 0; n < reads.size(); ++n) {
            const TextureBinding& texture = stage.variant->textures[n];
            if (reads[n] == 0 || !is_costly(texture.key)) continue;
            const Use own{stage.sources[texture.first_plane].picture, texture.key, stage.level};
            auto use = std::find_if(uses.begin(), uses.end(), [&](const Use& other) {
                return other.picture == own.picture && other.key == own.key && other.level == own.level;
            });
            if (use == uses.end()) use = uses.insert(use, own);
            use->reads += reads[n] * stage.domain[0] * stage.domain[1];
            use->readers.emplace_back(s, n);
        }
    }
    return uses;
}

/// Stores each texel of one texture, with the uniforms and the sources of a stage that reads it.
Stage decoder_for(const Stage& reader, uint32_t texture, const Picture& picture, std::vector<Buffer> channels) {
    using namespace ir;
    Builder out;
    const uint32_t read =
        std::bit_cast<uint32_t>(Read{.texture = static_cast<uint8_t>(texture), .filtering = Read::Unsampled});
    const Value texel = out.emit(Op::Fetch, {out.emit(Op::X), out.emit(Op::Y)}, read);
    for (uint32_t n = 0; n < channels.size(); ++n)
        out.emit(Op::Store, {out.emit(Op::AsInt, {out.emit({Op::Channel, Kind::Float, 1, n, {texel}})})}, n);
    Stage decoder{.names = {"decode " + picture.name},
                  .domain = domain_of(picture.shape),
                  .level = reader.level,
                  .program = std::move(out).finish(),
                  .scopes = reader.scopes,
                  .uniform_count = reader.uniform_count,
                  .sources = reader.sources,
                  .targets = std::move(channels),
                  .variant = Variant{.textures = reader.variant->textures}};
    decoder.variant->textures[texture].decoded.reset();
    return decoder;
}

}  // namespace

Graph decode_once(Graph graph) {
    std::multimap<size_t, Stage, std::greater<>> decoders;  // by the stage that they go before
    for (const Use& use : find_uses(graph)) {
        const Picture source = graph.pictures[use.picture];
        if (use.reads < least_reads * source.shape.width * source.shape.height) continue;
        const uint32_t decoded =
            graph.add({source.name + " decoded", {source.shape.width, source.shape.height, Format::GbrapF32}});
        std::vector<Buffer> channels;
        for (const ComponentLayout& component : info(Format::GbrapF32).components)
            channels.push_back({decoded, component.plane});

        const auto [first_reader, its_number] = use.readers.front();
        decoders.emplace(first_reader, decoder_for(graph.stages[first_reader], its_number, source, channels));
        for (const auto& [reader, texture] : use.readers) {
            Stage& stage = graph.stages[reader];
            stage.variant->textures[texture].decoded = static_cast<uint32_t>(stage.sources.size());
            stage.sources.insert(stage.sources.end(), channels.begin(), channels.end());
        }
    }
    for (auto& [place, decoder] : decoders)
        graph.stages.insert(graph.stages.begin() + static_cast<ptrdiff_t>(place), std::move(decoder));
    return graph;
}

}  // namespace shd::graph
