#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "replay/audit/definitions.h"
#include "replay/audit/output.h"

// Finds applications and pods by the names that people know, which may each have been used many times.

namespace rota::audit {

struct Sighting {
  AppId app{};
  std::string app_name;
  PodId pod{};
  std::vector<Seq> earlier;  // The ids of those that had the name before, oldest first.
};

// The newest one up to and including `last`. They throw NotInLog.
Sighting find_app(const LogReader& log, Definitions& definitions, std::string_view id, Seq last, Output& output);
Sighting find_pod(const LogReader& log, Definitions& definitions, std::string_view name, Seq last, Output& output);

// Calls `read` for each of the frames up to the one that ends with `last`. Damage after that one does not matter.
void read_up_to(FrameStream frames, Seq last, const std::function<void(const Frame&)>& read);

}  // namespace rota::audit
