#pragma once

#include <optional>
#include <string_view>

#include "replay/log/chapter.h"
#include "replay/log/chronicle.h"
#include "storage/index_files.h"

// A chapter as a segment of the index has it.

namespace rota::chronicle {

IndexSections sections_to_store(const Chapter& chapter);

// Of the segment that ends at `end`. Unset if it has no chapter that this release reads. Throws StorageError.
std::optional<Passage> read_stored(const LogView& view, Seq end, std::string_view section);

}  // namespace rota::chronicle
