#include "tools/simulator/what_if/rebuilt_groups.h"

#include <fmt/core.h>

#include <algorithm>

#include "engine/lifecycle/group_terms.h"

namespace rota::what_if {
namespace {

// What the object itself said, without the words that the scheduler puts before it.
std::string fault_in(const GroupTerms& terms) {
  constexpr std::string_view kLead = " cannot be understood: ";
  const std::size_t lead = terms.unsupported.find(kLead);
  return lead == std::string::npos ? terms.unsupported : terms.unsupported.substr(lead + kLead.size());
}

template <typename Typed>
Object pod_group_of(Metadata meta, GroupTerms terms, bool is_basic) {
  Typed object;
  object.meta = std::move(meta);
  object.body = {std::move(terms), is_basic};
  return object;
}

}  // namespace

void GroupObjects::start_from(const State& base) {
  for (const auto& [id, group] : base.groups) {
    for (const auto& [pod_id, pod] : group.pods) {
      if (group.live > 0 && pod->state == PodState::Succeeded) succeeded_[id].insert(pod->spec.membership->task);
    }
  }
}

void GroupObjects::excuse_succeeded(PodObject& object, const Pod& pod) const {
  if (!succeeded_.contains(pod.group_id) || object.group_reference->source != GroupSource::Kueue) return;
  GroupClaim claim = *object.group_reference;
  claim.size = terms_of(*pod.group)->minimum;
  object.group_reference = Shared(std::move(claim));
}

Shared<GroupTerms> GroupObjects::terms_of(const PodGroup& group) const {
  const auto found = succeeded_.find(group.id);
  if (found == succeeded_.end() || !group.terms->is_usable()) return group.terms;
  const auto less = [](std::int32_t minimum, std::size_t done) { return minimum - static_cast<std::int32_t>(done); };
  GroupTerms terms = *group.terms;
  terms.minimum = std::max(less(terms.minimum, found->second.size()), 1);
  for (auto& [task, minimum] : terms.tasks) minimum = std::max(less(minimum, found->second.count(task)), 0);
  return Shared(std::move(terms));
}

std::vector<Deed> GroupObjects::follow(const Pod& pod) {
  const Shared<GroupClaim>& claim = pod.spec.membership->claim;
  const std::optional<Kind> kind = claim && claim->unsupported.empty() ? kind_named_by(*claim) : std::nullopt;
  if (!kind) return {};
  const auto [entry, is_new] = objects_.try_emplace({*kind, pod.spec.name_space + '/' + claim->name});
  const Known before = entry->second;
  Known& known = entry->second;
  if (known.uid != claim->uid) known = {.uid = claim->uid};
  learn(known, pod);
  if (!is_new && known == before) return {};

  std::vector<Deed> deeds;
  // An object keeps its UID for as long as it exists.
  if (!known.is_there || known.uid != before.uid) deeds.emplace_back(Remove{*kind, pod.spec.name_space, claim->name});
  Metadata meta{.name = claim->name, .name_space = pod.spec.name_space, .uid = claim->uid};
  if (known.is_there) deeds.emplace_back(Put{Shared(object_of(known, *kind, std::move(meta)))});
  return deeds;
}

void GroupObjects::forget(const PodGroup& group) {
  // What is known of a JobSet comes from all of its groups.
  const std::optional<Kind> kind = kind_named_by(*group.spec->claim);
  if (kind && kind != Kind::JobSet) objects_.erase({*kind, qualified_name(*group.spec)});
}

void GroupObjects::learn(Known& known, const Pod& pod) const {
  const GroupClaim& claim = *pod.spec.membership->claim;
  known.is_there = pod.group == nullptr || pod.group->terms->missing.empty();
  known.makes_no_group = pod.group == nullptr && !claim.is_leader;
  if (pod.group == nullptr) {
    known.leader_is_member = false;
    return;
  }
  const Shared<GroupTerms> terms = terms_of(*pod.group);
  known.fault = fault_in(*terms);
  if (claim.source == GroupSource::LeaderWorkerSet) {
    known.leader_is_member = claim.is_leader || (claim.size > 1 && terms->minimum == claim.size);
  } else if (claim.source != GroupSource::JobSet) {
    known.terms = terms;
  } else if (pod.group->spec->key.ends_with(fmt::format(" {} {}", claim.run, claim.replicated_job))) {
    known.separate_minimums[claim.replicated_job] = terms->minimum;
    std::erase(known.joint_jobs, claim.replicated_job);
  } else if (known.is_there) {
    known.terms = terms;
    if (std::ranges::count(known.joint_jobs, claim.replicated_job) == 0)
      known.joint_jobs.push_back(claim.replicated_job);
  }
}

Object GroupObjects::object_of(const Known& known, Kind kind, Metadata meta) {
  GroupTerms terms = *known.terms;
  terms.unsupported = known.fault;
  if (kind == Kind::Job) return JobObject{std::move(meta), terms.minimum, known.fault};
  if (kind == Kind::LeaderWorkerSet) {
    return LeaderWorkerSetObject{
        std::move(meta),
        {.workers_opt_in = true, .leader_goes_with_them = known.leader_is_member, .unsupported = known.fault}};
  }
  if (kind == Kind::JobSet) {
    JobSetBody set{.is_exclusive = known.makes_no_group, .unsupported = known.fault};
    // Only their sum counts.
    for (const std::string& job : known.joint_jobs) {
      set.jobs.push_back({.name = job, .minimum = set.jobs.empty() ? terms.minimum : 0, .opts_in = true});
    }
    for (const auto& [job, minimum] : known.separate_minimums) {
      set.jobs.push_back({.name = job, .minimum = minimum, .opts_in = true, .depends_on_others = true});
    }
    return JobSetObject{std::move(meta), std::move(set)};
  }
  const auto make = kind == Kind::KubernetesGroup ? pod_group_of<KubernetesGroupObject>
                    : kind == Kind::PluginsGroup  ? pod_group_of<PluginsGroupObject>
                                                  : pod_group_of<VolcanoGroupObject>;
  return make(std::move(meta), std::move(terms), known.makes_no_group);
}

}  // namespace rota::what_if
