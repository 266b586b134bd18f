#pragma once

#include <cstddef>

#include "replay/explain/story.h"
#include "replay/log/definitions.h"
#include "replay/report_io/document.h"

namespace rota::audit {

// What the story's pods hold, or last held. `limit` bounds it.
Table devices_table(const Story& story, Definitions& definitions, std::size_t limit);

}  // namespace rota::audit
