#pragma once

#include <string_view>
#include <vector>

#include "replay/audit/coverage.h"
#include "replay/explain/story.h"
#include "replay/log/definitions.h"
#include "replay/log/work_search.h"
#include "replay/report_io/output.h"

// Finds applications and pods by the names that people know, which may each have been used many times. What is
// outside the scope of the output is as if it did not exist.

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
  // Where the name is not the id or NAMESPACE/NAME: further applications that have it, or a pod of it. Newest first.
  std::vector<FoundWork> others;
  std::size_t others_left_out = 0;
  Calm calm;  // Of the frames that the story was read from.
};

// These throw NotInLog.

// The newest of that id, or else of those that find_work() knows by that very name.
Finding find_app(const Search& search, std::string_view name);
// The newest of that NAMESPACE/NAME. A bare name is looked for in "default" first, and then in every namespace.
Finding find_pod(const Search& search, std::string_view name);

Finding find_instance(const Search& search, AppId app);
Finding find_pod_instance(const Search& search, PodId pod);

}  // namespace rota::audit
