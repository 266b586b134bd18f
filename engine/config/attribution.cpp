#include "engine/config/attribution.h"

#include <algorithm>

#include "engine/objects/digest.h"
#include "engine/objects/text.h"

namespace rota {
namespace {

ConfigMapMark mark_named(const std::vector<ConfigMapMark>& marks, std::string_view name) {
  const auto found = std::ranges::find(marks, name, &ConfigMapMark::name);
  return found == marks.end() ? ConfigMapMark() : *found;
}

// With other data before it, somebody else wrote in between. With an older version, it is left from an earlier change.
bool saw_this_change(const Witness& witness, const ConfigMapMark& before) {
  if (witness.digest_before != before.digest) return false;
  if (witness.version_before == before.version) return true;
  const auto known = parse_integer<std::uint64_t>(before.version);
  return known && parse_integer<std::uint64_t>(witness.version_before) > known;
}

void name_author(ConfigOrigin& origin, const ConfigMapObject& map, const ConfigMapMark& before) {
  if (map.witness && saw_this_change(*map.witness, before)) {
    origin.actor = map.witness->user;
    origin.source = ActorSource::Webhook;
  } else if (!map.manager.empty()) {
    origin.actor = map.manager;
    origin.source = ActorSource::FieldManager;
  }
  // The annotation stays on the object, long after the change that it speaks of.
  if (map.change_cause != before.change_cause) origin.change_cause = map.change_cause;
}

}  // namespace

ConfigOrigin attribute_change(const std::vector<ConfigMapMark>& before, const ConfigSources& now) {
  ConfigOrigin origin;
  std::vector<const ConfigMapObject*> changed;  // Null for one that was deleted.
  for (const auto& [name, map] :
       {std::pair(kDefaultsConfigMap, now.defaults), std::pair(kConfigsConfigMap, now.configs)}) {
    const std::string digest = map != nullptr ? digest_of_data(*map) : "";
    if (map != nullptr) origin.maps.push_back({std::string(name), map->meta.version, digest, map->change_cause});
    if (digest != mark_named(before, name).digest) changed.push_back(map);
  }
  if (changed.size() == 1 && changed.front() != nullptr) {
    name_author(origin, *changed.front(), mark_named(before, changed.front()->meta.name));
  }
  return origin;
}

}  // namespace rota
