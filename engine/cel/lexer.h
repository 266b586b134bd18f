#pragma once

#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace rota::cel {

// Why an expression does not compile.
struct Refusal : std::runtime_error {
  using std::runtime_error::runtime_error;
};

[[noreturn]] void refuse_unsupported(std::string_view what);

// For a message: on one line, and cut short if it is long.
std::string shown(std::string_view text);

struct Token {
  enum class Kind { Name, Integer, String, Symbol, End };

  Kind kind = Kind::End;
  std::string text;  // Of a string, its value.
};

// The last token is the End. Throws Refusal.
std::vector<Token> read_tokens(std::string_view expression);

}  // namespace rota::cel
