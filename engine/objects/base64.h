#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace rota {

std::string base64_encode(std::string_view bytes);

// Skips white space. Unset if the text is not base64.
std::optional<std::string> base64_decode(std::string_view text);

}  // namespace rota
