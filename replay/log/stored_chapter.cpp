#include "replay/log/stored_chapter.h"

namespace rota::chronicle {
namespace {

// Raise it whenever the same frames would give other sections. Chapters of another edition are then folded anew.
constexpr int kEdition = 1;
// It has the edition, and where the chapter starts. It sorts last, so opening a table in a bucket fetches it too.
constexpr std::string_view kVersionSection = "version";

}  // namespace

IndexSections sections_to_store(const Chapter& chapter) {
  IndexSections sections;
  for (const auto& [name, text] : chapter.sections()) sections.emplace(name, text);
  Packer version(sections[std::string(kVersionSection)]);
  version.put(kEdition);
  version.put(chapter.after());
  return sections;
}

std::optional<Passage> read_stored(const LogView& view, Seq end, std::string_view section) {
  const IndexSegment segment(view, end);
  const std::string version = segment.section(kVersionSection);
  Unpacker fields(version);
  if (version.empty() || fields.take<int>() != kEdition) return std::nullopt;
  return Passage{fields.take<Seq>(), end, std::make_shared<const std::string>(segment.section(section))};
}

}  // namespace rota::chronicle
