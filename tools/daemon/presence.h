#pragma once

#include <optional>

#include "engine/model/time.h"
#include "storage/directory.h"

// An idle daemon logs nothing, so a file notes until when it was there. That is not worth a sync.

namespace rota {

// Unset if the file is missing or cut short.
std::optional<Time> last_presence(const DataDirectory& directory);
// A failure only makes the next absence look longer, and is ignored.
void note_presence(const DataDirectory& directory, Time now);

}  // namespace rota
