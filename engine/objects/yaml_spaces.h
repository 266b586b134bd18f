#pragma once

#include <optional>
#include <string>
#include <string_view>

// Characters that look like a space and are none to YAML. They come with text that is copied from a web page or a chat.
// Lines count from 1.

namespace rota {

bool is_indented_with_a_tab(std::string_view text, int line);

// A clause that names the first on that line, comments aside, and its cure.
std::optional<std::string> false_space_on(std::string_view text, int line);

struct FalseSpace {
  int line = 0;
  std::string cause;
};

// One that was meant to separate, and has become part of a scalar without quotes, which starts on `line` of `text`.
// Between the words of a value it may be meant.
std::optional<FalseSpace> false_space_in(std::string_view scalar, bool is_key, std::string_view text, int line);

}  // namespace rota
