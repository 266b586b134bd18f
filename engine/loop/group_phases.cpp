#include "engine/loop/group_phases.h"

#include <fmt/core.h>

#include "engine/lifecycle/group_terms.h"

namespace rota {
namespace {

bool has_been_bound(PodState state) {
  return state == PodState::Bound || state == PodState::Running || state == PodState::Succeeded;
}

}  // namespace

void GroupPhases::pod_changed(const Pod& pod, const PodBefore& before) {
  const bool is_news = before.state != pod.state || before.group != pod.group_id;
  if (pod.group != nullptr && is_news && has_been_bound(pod.state)) group_changed(*pod.group);
}

void GroupPhases::group_changed(const PodGroup& group) {
  if (group.spec->claim->source == GroupSource::Volcano) attempts_.touch(qualified_name(*group.spec));
}

void GroupPhases::catalog_changed(Kind kind, std::string_view key) {
  if (kind != Kind::VolcanoGroup) return;
  if (!key.empty()) {
    attempts_.reset(std::string(key));
    return attempts_.touch(std::string(key));
  }
  replaced_.clear();
  for (const auto& [each, object] : catalog_.all<VolcanoGroupObject>()) attempts_.touch(each);
}

bool GroupPhases::has_its_minimum_bound(const Metadata& object) const {
  const GroupClaim claim{GroupSource::Volcano, object.name};
  const PodGroup* group = journal_.state().find_group(resolve_claim(catalog_, object.name_space, claim).key);
  if (group == nullptr || !group->terms->is_usable()) return false;
  const std::int64_t minimum = group->terms->minimum;
  return group->standing + group->succeeded >= minimum && std::ranges::count_if(group->pods, [](const auto& each) {
                                                            return has_been_bound(each.second->state);
                                                          }) >= minimum;
}

std::string_view GroupPhases::phase_due(const VolcanoGroupObject& object) const {
  if (object.phase == "Running") return {};
  if (has_its_minimum_bound(object.meta)) return "Running";
  return object.phase.empty() || object.phase == "Pending" ? "Inqueue" : "";
}

void GroupPhases::dispatch() {
  for (const std::string& key : attempts_.take_due()) {
    const auto* object = catalog_.find<VolcanoGroupObject>(key);
    if (const auto written = replaced_.find(key); written != replaced_.end()) {
      if (object != nullptr && object->meta.version == written->second) continue;
      replaced_.erase(written);
    }
    const std::string_view phase = object == nullptr ? "" : phase_due(*object);
    if (phase.empty()) {
      attempts_.reset(key);
      continue;
    }
    const Metadata& meta = object->meta;
    replaced_.emplace(key, meta.version);
    attempts_.send(key, SetGroupPhase{meta.name_space, meta.name, meta.version, std::string(phase)});
  }
}

bool GroupPhases::receive(const Answered& answer) {
  const std::optional<std::string> key = attempts_.receive(answer);
  if (!key) return false;
  if (answer.verdict == Verdict::Done || answer.verdict == Verdict::Gone) {
    is_refused_ = false;
    return true;
  }
  replaced_.erase(*key);
  if (answer.verdict != Verdict::Refused) {
    attempts_.back_off(*key, answer);
    return true;
  }
  // The right may still be granted.
  attempts_.await_watch(*key);
  if (!std::exchange(is_refused_, true)) {
    journal_.perform(
        Notice{Severity::Warning,
               fmt::format("cannot set the phase of Volcano's PodGroup {}, for which its operator may wait: {}", *key,
                           answer.message)});
  }
  return true;
}

}  // namespace rota
