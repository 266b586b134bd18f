#include "tools/web/assets.h"

#include <cstdint>
#include <cstring>

// For each file its name, a zero, four bytes of size and its content; then an empty name. See CMakeLists.txt.
extern "C" const char rota_web_assets[];

namespace rota {
namespace {

std::string_view content_type_of(std::string_view name) {
  if (name.ends_with(".js")) return "text/javascript; charset=utf-8";
  if (name.ends_with(".css")) return "text/css; charset=utf-8";
  if (name.ends_with(".svg")) return "image/svg+xml";
  return "text/html; charset=utf-8";
}

}  // namespace

std::optional<WebAsset> find_web_asset(std::string_view file_name) {
  for (const char* next = rota_web_assets; *next != '\0';) {
    const std::string_view name(next);
    std::uint32_t size = 0;
    std::memcpy(&size, name.end() + 1, sizeof size);
    const std::string_view content(name.end() + 1 + sizeof size, size);
    if (name == file_name) return WebAsset{content_type_of(name), content};
    next = content.end();
  }
  return std::nullopt;
}

}  // namespace rota
