#include "storage/keep.h"

#include <fmt/core.h>

namespace rota {

void move_parts(const DataDirectory& from, const std::filesystem::path& to) {
  for (const std::filesystem::path& part : from.parts()) {
    if (std::filesystem::exists(part)) rename_durably(part, to / part.filename());
  }
}

void Keep::begin() const { make_directory(unfinished()); }

std::filesystem::path Keep::finish() const {
  int newest = 0;
  while (std::filesystem::exists(numbered(newest + 1))) ++newest;
  if (is_begun()) {
    move_parts(directory_, unfinished());
    rename_durably(unfinished(), numbered(++newest));
  }
  return numbered(newest);
}

std::filesystem::path Keep::numbered(int number) const {
  return directory_.root() / fmt::format("{}-{}", name_, number);
}

}  // namespace rota
