#include "tools/simulator/script.h"

#include <fmt/core.h>

namespace rota {

std::string Submission::name_of(std::int64_t copy) const {
  const std::string& name = metadata_of(manifest).name;
  return copies ? fmt::format("{}-{}", name, copy) : name;
}

std::vector<std::string> first_notes(const Script& script) {
  constexpr std::size_t kMostNotes = 20;
  if (script.notes.size() <= kMostNotes) return script.notes;
  std::vector<std::string> notes(script.notes.begin(), script.notes.begin() + kMostNotes);
  notes.push_back(fmt::format("... and {} more notes", script.notes.size() - kMostNotes));
  return notes;
}

}  // namespace rota
