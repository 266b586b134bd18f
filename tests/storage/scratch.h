#pragma once

#include <filesystem>
#include <fstream>
#include <map>
#include <stdexcept>
#include <string>
#include <string_view>

#include "storage/files.h"
#include "tools/files/scratch_directory.h"

// Directories for tests, and ways to damage what is in them.

namespace rota {

using Scratch = ScratchDirectory;

// Every file's bytes and every folder, by relative path.
inline std::map<std::string, std::string> contents_of(const std::filesystem::path& root) {
  std::map<std::string, std::string> contents;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(root)) {
    contents[entry.path().lexically_relative(root)] = entry.is_directory() ? "" : *read_if_present(entry.path());
  }
  return contents;
}

inline void copy_tree(const std::filesystem::path& from, const std::filesystem::path& to) {
  std::filesystem::copy(from, to, std::filesystem::copy_options::recursive);
}

// The last, by name, of a folder's files whose name holds `part`.
inline std::filesystem::path last_file(const std::filesystem::path& folder, std::string_view part) {
  std::filesystem::path last;
  for (const auto& entry : std::filesystem::directory_iterator(folder)) {
    if (entry.path().filename().string().find(part) != std::string::npos) last = std::max(last, entry.path());
  }
  if (last.empty()) throw std::runtime_error(folder.string() + " has no " + std::string(part));
  return last;
}

inline void write_file(const std::filesystem::path& path, std::string_view bytes) {
  std::ofstream(path, std::ios::binary) << bytes;
}

inline void flip_byte(const std::filesystem::path& path, double place = 0.5) {
  std::string bytes = *read_if_present(path);
  char& byte = bytes.at(static_cast<std::size_t>(static_cast<double>(bytes.size()) * place));
  byte = static_cast<char>(byte ^ 0x10);
  write_file(path, bytes);
}

// What it throws, or nothing.
template <typename Error, typename Action>
std::string error_of(const Action& action) {
  try {
    action();
  } catch (const Error& error) {
    return error.what();
  }
  return "";
}

}  // namespace rota
