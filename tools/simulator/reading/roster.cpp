#include "tools/simulator/reading/roster.h"

#include <algorithm>

#include "engine/objects/text.h"
#include "tools/simulator/built_in_priority.h"
#include "tools/simulator/object_key.h"

namespace rota::simulated {

Roster::Roster(const Script& script) {
  for (const Submission& each : script.submissions) {
    if (const auto* object = std::get_if<Object>(&each.manifest)) {
      add(name_of(kind_of(*object)), each);
    } else if (std::holds_alternative<PodManifest>(each.manifest)) {
      add(name_of(Kind::Pod), each);
    } else if (std::holds_alternative<ClaimTemplateManifest>(each.manifest)) {
      add(kClaimTemplateKind, each);
    } else if (pod_of(each.manifest) != nullptr) {
      workloads_.insert(key_of(metadata_of(each.manifest)));
    }
  }
}

void Roster::add(std::string_view kind, const Submission& submission) {
  Name name(kind, key_of(metadata_of(submission.manifest)));
  if (submission.copies) {
    std::int64_t& most = copies_[std::move(name)];
    most = std::max(most, *submission.copies);
  } else {
    single_.insert(std::move(name));
  }
}

bool Roster::has(std::string_view kind, const std::string& key) const {
  if (single_.contains({kind, key})) return true;
  const std::size_t dash = key.rfind('-');
  if (dash == std::string::npos) return false;
  const auto copies = copies_.find({kind, key.substr(0, dash)});
  const std::string digits = key.substr(dash + 1);
  const std::optional<std::int64_t> number = parse_integer<std::int64_t>(digits);
  return copies != copies_.end() && number && *number < copies->second && std::to_string(*number) == digits;
}

bool Roster::has_priority_class(const std::string& name) const {
  return built_in_priority(name) || has(name_of(Kind::PriorityClass), name);
}

bool Roster::may_have_pod(const std::string& key) const {
  for (std::size_t dash = key.find('-'); dash != std::string::npos; dash = key.find('-', dash + 1)) {
    if (workloads_.contains(key.substr(0, dash))) return true;
  }
  return has(name_of(Kind::Pod), key);
}

}  // namespace rota::simulated
