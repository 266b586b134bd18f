#pragma once

#include <string_view>
#include <vector>

#include "replay/audit/output.h"
#include "replay/audit/story.h"
#include "replay/log/definitions.h"

// Finds applications and pods by the names that people know, which may each have been used many times.

namespace rota::audit {

struct Search {
  const LogReader& log;
  Definitions& definitions;
  Seq last = 0;           // The end of a frame. Damage after it does not matter.
  std::size_t limit = 0;  // For the story.
  Output& output;
};

struct Finding {
  Story story;
  std::vector<Seq> earlier;  // The ids of those that had the name before, oldest first.
};

// The newest one of that name. They throw NotInLog.
Finding find_app(const Search& search, std::string_view id);
Finding find_pod(const Search& search, std::string_view name);

}  // namespace rota::audit
