#include "engine/topology/confines.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

namespace rota {
namespace {

Confines refusal(std::string why) { return {.unsupported = std::move(why)}; }

// The label is the node's, or one of the levels.
Depth depth_of(std::string_view label, const LevelList& levels) {
  return static_cast<Depth>(std::ranges::find(levels, label) - levels.begin()) + 1;
}

}  // namespace

bool Confines::admits(const DomainTree& tree, const Node& node) const {
  return !binds() || (!tree.around(node, required).is_stray && !tree.around(node, slice_depth).is_stray);
}

std::string_view Confines::label_of(Depth depth) const {
  return depth > levels.size() ? kHostnameLabel : std::string_view(levels[depth - 1]);
}

LevelList levels_of(const Settings& settings) {
  LevelList levels = settings.topology_levels;
  std::erase(levels, kHostnameLabel);
  return levels;
}

Confines confines_of(const TopologyRequest& written, const Settings& settings) {
  if (!written.unsupported.empty()) return refusal(written.unsupported);
  const LevelList& listed = settings.topology_levels;
  std::string_view required = written.required;
  std::string_view preferred = written.preferred;
  if (written.required_tier > std::ssize(listed)) {
    return refusal(fmt::format("highestTierAllowed is {}, but service.topologyLevels lists {} levels",
                               written.required_tier, listed.size()));
  }
  if (written.required_tier > 0) required = *(listed.end() - written.required_tier);
  if (written.prefers_last_level && !listed.empty()) preferred = listed.back();

  Confines confines{.levels = levels_of(settings)};
  std::set<std::string_view> named{required, preferred, written.slice_level};
  named.erase("");
  named.erase(kHostnameLabel);
  for (const std::string_view label : named) {
    if (std::ranges::find(listed, label) != listed.end()) continue;
    if (named.size() > 1) {
      return refusal(fmt::format("{} is not in service.topologyLevels, so it cannot go with another level", label));
    }
    confines.levels = {std::string(label)};
  }

  if (!required.empty()) confines.required = depth_of(required, confines.levels);
  if (!preferred.empty()) confines.preferred = depth_of(preferred, confines.levels);
  if (confines.preferred && *confines.preferred < confines.required) {
    return refusal(fmt::format("the preferred level {} is wider than the required {}", preferred, required));
  }
  if (written.slice_level.empty()) return confines;
  confines.slice_depth = depth_of(written.slice_level, confines.levels);
  confines.slice_size = written.slice_size;
  if (confines.slice_depth < confines.required) {
    return refusal(fmt::format("the slice level {} is wider than the required {}", written.slice_level, required));
  }
  return confines;
}

}  // namespace rota
