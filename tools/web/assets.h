#pragma once

#include <optional>
#include <string_view>

namespace rota {

// A file of the web page, built into the program.
struct WebAsset {
  std::string_view content_type;
  std::string_view content;
};

std::optional<WebAsset> find_web_asset(std::string_view file_name);

}  // namespace rota
