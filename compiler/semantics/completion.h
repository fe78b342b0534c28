#pragma once

#include <span>
#include <string>
#include <vector>

namespace shd::semantics {

/// As the public one, with its kinds in the same order.
struct Completion {
    enum Kind : uint8_t { Variable, Member, Function, Intrinsic, Type, Macro };

    std::string name;
    Kind kind = Variable;
    std::string detail{};
};

using Completions = std::vector<Completion>;

/// Ends a compilation that was made to find these.
struct ReachedCursor {
    Completions names;
    /// `Globals` are all that is known where an earlier mistake hid the cursor.
    enum Source : uint8_t { Scope, Elsewhere, Globals } source = Scope;
};

/// Built-in functions whose parameters have the same names.
struct ParameterNames {
    std::string_view parameters;
    std::string_view functions;  ///< with spaces between them
};

void add_built_ins(Completions& out, std::span<const ParameterNames> table,
                   Completion::Kind kind = Completion::Intrinsic);
/// Unless it is there already. Its parameters are x, y and z.
void add_built_in(Completions& out, std::string_view name, size_t parameters);

}  // namespace shd::semantics
