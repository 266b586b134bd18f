#include "engine/lifecycle/held_pods.h"

namespace rota {

void HeldPods::hold(const Newcomer& pod, Until until, const std::string& name) {
  const auto [entry, is_new] = by_uid_.try_emplace(pod.object.meta.uid);
  Held& held = entry->second;
  if (is_new) {
    held.arrival = ++arrivals_;
  } else {
    order_.erase({held.awaited, held.arrival});
  }
  held.pod = {pod.object, pod.draft, pod.identity};
  held.awaited = {until, name};
  order_.emplace(std::pair(held.awaited, held.arrival), entry->first);
}

std::vector<HeldPod> HeldPods::release(Until until, const std::string& name) {
  std::vector<HeldPod> released;
  if (order_.empty()) return released;
  const Awaited awaited(until, name);
  auto entry = order_.lower_bound({awaited, 0});
  while (entry != order_.end() && entry->first.first == awaited) {
    released.push_back(std::move(by_uid_.extract(entry->second).mapped().pod));
    entry = order_.erase(entry);
  }
  return released;
}

void HeldPods::drop(const std::string& uid) {
  if (by_uid_.empty()) return;
  const auto found = by_uid_.find(uid);
  if (found == by_uid_.end()) return;
  order_.erase({found->second.awaited, found->second.arrival});
  by_uid_.erase(found);
}

void HeldPods::drop_unless(const std::function<bool(const std::string& uid)>& keep) {
  std::erase_if(order_, [&](const auto& entry) { return !keep(entry.second) && by_uid_.erase(entry.second) > 0; });
  std::erase_if(gated_, [&](const std::string& uid) { return !keep(uid); });
}

const HeldPod* HeldPods::find(const std::string& uid) const {
  if (by_uid_.empty()) return nullptr;
  const auto found = by_uid_.find(uid);
  return found == by_uid_.end() ? nullptr : &found->second.pod;
}

}  // namespace rota
