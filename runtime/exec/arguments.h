#pragma once

#include "compile/chain.h"
#include "exec/expression.h"
#include "graph/oracle.h"
#include "image/views.h"

namespace shd {

/// Takes and checks what the caller gives a chain, into a stream's state. A name without a link goes to every link that
/// has it. The functions throw `Error`.
class Arguments {
public:
    Arguments(const Chain& chain, graph::StreamState& state);

    void set(std::string_view name, std::span<const double> values);
    void set(const Parameter& parameter, std::span<const double> values);
    void set(std::string_view name, std::string_view text);
    std::vector<double> get(std::string_view name) const;

    void set_input(const ImageView& picture);
    void set_next_input(const ImageView& picture);
    void set_texture(std::string_view name, const ImageView& picture);

    /// Takes, by name, all that has been given to the link that this one was compiled again from.
    void adopt(size_t link, const Arguments& other, size_t origin);

    /// Brings the parameters that are expressions up to the stream's time.
    void animate();
    /// Brings the pictures to where a run reads them, and copies any that it would overwrite.
    void gather(jit::Memory& memory, std::span<const AddressRange> written, int threads);

private:
    struct Given {
        std::optional<ImageView> picture;
        Frame copy;
        Image without_gaps;
    };

    template <class Find, class Take> bool for_each_named(std::string_view name, Find find, Take take) const;
    template <class Take> void for_each_uniform(std::string_view name, Take take) const;
    void set_uniform(Chain::Uniform at, std::span<const double> values);
    void store(Chain::Uniform at, std::span<const double> values);
    void set_expression(Chain::Uniform at, std::optional<Expression> expression);
    void give(size_t link, size_t texture, const ImageView& picture);

    const Chain& chain_;
    graph::StreamState& state_;
    std::vector<std::vector<Given>> given_;  ///< by link and texture
    std::map<Chain::Uniform, Expression> expressions_;
};

}  // namespace shd
