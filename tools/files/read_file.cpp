#include "tools/files/read_file.h"

#include <fmt/core.h>

#include <array>
#include <cerrno>
#include <fstream>
#include <system_error>

#include "engine/model/check.h"

namespace rota {

std::string read_file(const std::string& path, std::size_t limit) {
  std::ifstream file(path, std::ios::binary);
  std::string text;
  std::array<char, 64 * 1024> block{};
  while (file) {
    file.read(block.data(), block.size());
    text.append(block.data(), file.gcount());
    if (text.size() > limit) throw InputError(fmt::format("{}: larger than the limit of {} bytes", path, limit));
  }
  if (!file.eof()) throw InputError(fmt::format("{}: {}", path, std::generic_category().message(errno)));
  return text;
}

}  // namespace rota
