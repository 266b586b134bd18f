#include "engine/lifecycle/list_order.h"

#include <algorithm>
#include <tuple>

#include "engine/objects/pod_metadata.h"

namespace rota {
namespace {

using PodsByUid = std::unordered_map<std::string_view, const PodObject*>;

struct Entry {
  PodObject* pod = nullptr;
  std::string app_id;  // Set only for a pod of ours that the state does not know.
  bool placeholder = false;
  int owners_above = 0;
  std::uint64_t version = 0;

  auto key() const {
    return std::tie(pod->meta.created, placeholder, owners_above, version, pod->meta.name, pod->meta.name_space);
  }
};

const PodObject* owning_pod(const PodObject& pod, const PodsByUid& by_uid) {
  for (const Owner& owner : *pod.meta.owners) {
    if (const auto found = by_uid.find(owner.uid); found != by_uid.end()) return found->second;
  }
  return nullptr;
}

// Only owners of the same second count, since creation time has ordered the others.
int count_owners_above(const PodObject& pod, const PodsByUid& by_uid) {
  constexpr int kDeepest = 16;  // Owner references can form a cycle.
  int count = 0;
  for (const PodObject* owner = owning_pod(pod, by_uid);
       owner != nullptr && owner->meta.created == pod.meta.created && count < kDeepest;
       owner = owning_pod(*owner, by_uid)) {
    ++count;
  }
  return count;
}

std::unordered_map<std::string_view, Shared<AppDraft>> draft_gangs(const std::vector<Entry>& entries,
                                                                   const PodsByUid& by_uid, const Settings& settings) {
  struct Founders {
    const PodObject* placeholder = nullptr;
    const PodObject* real = nullptr;
  };
  std::unordered_map<std::string_view, Founders> gangs;
  for (const Entry& entry : entries) {
    if (entry.placeholder) gangs.try_emplace(entry.app_id, Founders{entry.pod});
  }
  for (const Entry& entry : entries) {
    const auto gang = entry.placeholder ? gangs.end() : gangs.find(entry.app_id);
    if (gang == gangs.end()) continue;
    Founders& founders = gang->second;
    if (founders.real == nullptr || entry.pod == owning_pod(*founders.placeholder, by_uid)) founders.real = entry.pod;
  }
  std::unordered_map<std::string_view, Shared<AppDraft>> drafts;
  for (const auto& [id, founders] : gangs) {
    const PodObject& first = founders.real != nullptr ? *founders.real : *founders.placeholder;
    drafts.emplace(id, draft_app(first, founders.placeholder, settings));
  }
  return drafts;
}

}  // namespace

std::vector<ListedPod> order_pod_list(std::vector<Object>& pods, const State& state, const LoopOptions& options) {
  const Settings& settings = state.config->settings;
  PodsByUid by_uid(pods.size());
  for (const Object& object : pods) by_uid.emplace(metadata_of(object).uid, &std::get<PodObject>(object));

  std::vector<Entry> entries;
  entries.reserve(pods.size());
  for (Object& object : pods) {
    auto& pod = std::get<PodObject>(object);
    Entry& entry = entries.emplace_back(
        Entry{.pod = &pod, .owners_above = count_owners_above(pod, by_uid), .version = first_version(pod)});
    if (!options.serves(pod.scheduler_name) || state.find_pod(pod.meta.uid) != nullptr) continue;
    PodIdentity identity = identify(pod, settings.unique_app_ids);
    entry.app_id = std::move(identity.app_id);
    entry.placeholder = identity.placeholder;
  }
  std::ranges::sort(entries, [](const Entry& left, const Entry& right) { return left.key() < right.key(); });

  const auto drafts = draft_gangs(entries, by_uid, settings);
  std::vector<ListedPod> ordered;
  ordered.reserve(entries.size());
  for (const Entry& entry : entries) {
    const auto draft = drafts.find(entry.app_id);
    ordered.push_back({entry.pod, draft == drafts.end() ? Shared<AppDraft>() : draft->second});
  }
  return ordered;
}

}  // namespace rota
