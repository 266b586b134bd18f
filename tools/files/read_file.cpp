#include "tools/files/read_file.h"

#include <fmt/core.h>

#include <array>
#include <cerrno>
#include <fstream>
#include <system_error>

#include "engine/model/check.h"
#include "tools/files/file_operand.h"

namespace rota {
namespace {

std::string read_under_name(const std::string& path, const std::string& name, std::size_t limit) {
  std::ifstream file(path, std::ios::binary);
  std::string text;
  std::array<char, 64 * 1024> block{};
  while (file) {
    file.read(block.data(), block.size());
    text.append(block.data(), file.gcount());
    if (text.size() > limit) throw InputError(fmt::format("{}: larger than the limit of {} bytes", name, limit));
  }
  if (!file.eof()) throw InputError(fmt::format("{}: {}", name, std::generic_category().message(errno)));
  return text;
}

}  // namespace

std::string read_file(const std::string& path, std::size_t limit) { return read_under_name(path, path, limit); }

FileOperand read_file_operand(const std::string& operand, std::size_t limit) {
  if (operand != "-") return {operand, read_file(operand, limit)};
  const std::string name = "standard input";
  return {name, read_under_name("/dev/stdin", name, limit)};
}

}  // namespace rota
