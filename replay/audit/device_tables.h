#pragma once

#include <cstddef>

#include "replay/audit/document.h"
#include "replay/audit/story.h"
#include "replay/log/definitions.h"

namespace rota::audit {

// What the story's pods hold, or last held. `limit` bounds it.
Table devices_table(const Story& story, Definitions& definitions, std::size_t limit);

}  // namespace rota::audit
