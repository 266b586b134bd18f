#include "engine/gang/group_keeper.h"

#include <fmt/core.h>

#include <algorithm>

#include "engine/queues/pod_groups.h"
#include "engine/schedule/group_causes.h"

namespace rota {

GroupKeeper::GroupKeeper(const Decisions& decisions, Line& line, PodNotes& notes)
    : decisions_(decisions), journal_(decisions.journal), line_(line), notes_(notes) {
  touch_all();
}

void GroupKeeper::touch_all() {
  for (const auto& [id, group] : decisions_.state.groups) changed_.insert(id);
}

void GroupKeeper::touch_groups_of(const App& app) {
  if (decisions_.state.groups.empty()) return;
  for (const auto& [id, pod] : app.pods) {
    if (pod->group != nullptr) changed_.insert(pod->group_id);
  }
}

void GroupKeeper::pod_changed(const Pod& pod, const PodBefore& before) {
  const bool has_joined = before.group != pod.group_id;
  if (has_joined && before.group != GroupId::None) changed_.insert(before.group);
  if (pod.group == nullptr) return;
  holds_.pod_changed(pod, before);
  if (!pod.group->withheld.empty()) withholding_.insert(pod.group_id);
  const bool has_moved = before.state != pod.state;
  const bool only_starts = has_moved && (pod.state == PodState::Bound || pod.state == PodState::Running);
  const bool is_own_doing = !has_moved && !has_joined && before.pick != pod.pick;
  if (!only_starts && !is_own_doing) changed_.insert(pod.group_id);
}

void GroupKeeper::pod_forgetting(const Pod& pod) {
  if (pod.group != nullptr && pod.state == PodState::Succeeded) changed_.insert(pod.group_id);
}

void GroupKeeper::catalog_changed(Kind kind, std::string_view /*key*/) {
  if (!is_storage(kind)) return;
  for (const GroupId id : with_claims_) {
    const PodGroup* group = decisions_.state.find_group(id);
    const std::optional<Group> gang = group != nullptr ? Group::picked_of(*group) : std::nullopt;
    if (gang) line_.reconsider(gang->first().id);
  }
}

std::optional<Time> GroupKeeper::next_due() const {
  return has_news() ? journal_.now() : earliest(holds_.next_due(), quiet_at_.next());
}

void GroupKeeper::answer_losses() {
  while (!withholding_.empty()) {
    if (const PodGroup* group = decisions_.state.find_group(withholding_.extract(withholding_.begin()).value())) {
      settle_binds(*group);
    }
  }
  holds_.record_losses();
}

void GroupKeeper::advance() {
  answer_losses();
  for (const GroupId id : holds_.take_due()) changed_.insert(id);
  for (const GroupId id : quiet_at_.take_due(journal_.now())) changed_.insert(id);
  while (!changed_.empty()) {
    const GroupId id = changed_.extract(changed_.begin()).value();
    if (const PodGroup* group = decisions_.state.find_group(id)) {
      advance(*group);
    } else {
      with_claims_.erase(id);
      clocks_.forget(id);
    }
  }
}

void GroupKeeper::advance(const PodGroup& group) {
  settle_binds(group);
  holds_.trim(group);
  const App* app = group.live > 0 ? decisions_.state.find_app(group.app) : nullptr;
  if (app != nullptr && app->queue == nullptr) {
    tell_of_missing_object(group, *app);
  } else {
    pick(group);
  }
  clocks_.follow(group);
  retell_once_quiet(group);
}

void GroupKeeper::note_allocation(const Plan& plan) {
  const PodGroup& group = *plan.assignments.front().pod->group;
  holds_.use_up(group, plan);
  BindsWithheld event{group.id};
  bool must_wait = false;
  for (const Assignment& each : plan.assignments) {
    event.pods.push_back(each.pod->id);
    must_wait = must_wait || each.pod->is_being_prepared();
  }
  std::ranges::sort(event.pods);
  if (must_wait && event.pods.size() > 1) journal_.record(std::move(event));
  advance();
}

// Until all volumes are ready, the members stand or fall together. Extras that came later keep none of them waiting.
void GroupKeeper::settle_binds(const PodGroup& group) {
  if (group.withheld.empty()) return;
  const Pod* lost = nullptr;
  bool is_whole = true;
  bool is_ready = true;
  for (const PodId id : group.withheld) {
    const Pod* pod = decisions_.state.find_pod(id);
    if (pod != nullptr && is_standing(pod->state)) {
      is_ready = is_ready && !(pod->state == PodState::Allocated && pod->is_being_prepared());
      continue;
    }
    is_whole = false;
    if (lost == nullptr) lost = pod;
  }
  if (is_whole && !is_ready) return;
  if (!is_whole) send_back_withheld(group, lost);
  journal_.record(BindsWithheld{group.id});
}

void GroupKeeper::send_back_withheld(const PodGroup& group, const Pod* lost) {
  std::vector<const Pod*> allocated;
  for (const auto& [id, pod] : group.pods) {
    if (is_bind_withheld(*pod)) allocated.push_back(pod);
  }
  const bool has_devices = std::ranges::any_of(allocated, &Pod::uses_device_claims);
  const std::string why =
      fmt::format("{} of its group lost its place before all {} were ready",
                  lost != nullptr ? "the member " + lost->spec.name : "a member", has_devices ? "claims" : "volumes");
  const Cause cause = has_devices ? Cause::ClaimFailed : Cause::VolumeBindFailed;
  for (const Pod* pod : allocated) decisions_.transitions.send_back(*pod, cause, why);
}

void GroupKeeper::pick(const PodGroup& group) {
  const std::vector<const Pod*> picked = members_to_pick(group);
  const auto has_claims = [](const Pod* pod) { return !pod->spec.claims->empty(); };
  if (std::ranges::any_of(picked, has_claims)) {
    with_claims_.insert(group.id);
  } else {
    with_claims_.erase(group.id);
  }
  if (picked.empty() && group.picked == 0 && (admits_extras(group) || group.reserving == 0)) return;
  const Pick purpose = group.standing == 0 ? Pick::ToStart : Pick::ToMend;
  std::vector<PodPicked> changes;
  for (const auto& [id, pod] : group.pods) {
    if (pod->state != PodState::Pending) continue;
    const Pick wanted = std::ranges::binary_search(picked, id, {}, &Pod::id) ? purpose : Pick::None;
    if (wanted != pod->pick) changes.push_back({id, wanted});
    // It won that room as an extra, and may no longer go alone.
    if (wanted == Pick::None && pod->reserved_node != nullptr && !admits_extras(group))
      journal_.record(ReservationSet{id});
  }
  if (changes.empty()) return;
  release_reservations(journal_, group);
  for (const PodPicked& change : changes) journal_.record(change);
}

// Such an application has no queue, and so no place in the line that tells the others.
void GroupKeeper::tell_of_missing_object(const PodGroup& group, const App& app) {
  const Finding finding = finding_of_waiting_group(group, journal_.now());
  for (const auto& [id, pod] : group.pods) {
    if (pod->state != PodState::Pending) continue;
    if (finding.overflow) notes_.set_note(*pod, finding.overflow);
    const auto logged = std::ranges::find(app.waiting, pod->shape_id, &Waiting::shape);
    const bool speaks = logged == app.waiting.end() || app.pods.begin()->second->group == &group;
    if (speaks && (logged == app.waiting.end() || *logged->obstacle != finding.obstacle)) {
      journal_.record(WaitingSet{app.id, pod->shape_id, Shared(finding.obstacle)});
    }
  }
}

void GroupKeeper::retell_once_quiet(const PodGroup& group) {
  const bool waits = group.live > 0 && group.picked == 0 && !admits_extras(group);
  const Time quiet = group.last_joined + kQuietOfAGroup;
  quiet_at_.set(group.id, waits && quiet > journal_.now() ? std::optional(quiet) : std::nullopt);
  line_.note_group_news(group);
}

}  // namespace rota
