#pragma once

#include "syntax/lexer.h"

/// Completion compiles a text in which a name of ours stands for the word at the cursor.
namespace shd::syntax {

constexpr std::string_view cursor_name = "__cursor__";

std::string with_cursor(std::string_view text, size_t offset);

/// For a second try after a mistake: the operand at the cursor starts a statement, in place of the rest of its
/// statement on that line. The text must have a cursor.
std::string with_operand_alone(std::string_view text);

/// What follows the cursor is seldom in order yet. This drops it, and closes all that is open there. It gives false,
/// and changes nothing, if the tokens have no cursor.
bool cut_at_cursor(Tokens& tokens);

}  // namespace shd::syntax
