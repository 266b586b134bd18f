#include "engine/lifecycle/group_intake.h"

#include <fmt/core.h>

#include "engine/objects/membership.h"
#include "engine/objects/text.h"
#include "engine/queues/pod_groups.h"

namespace rota {
namespace {

// The queue that a group asks for, if its pods ask for none. Empty if it names none either.
const std::string& queue_asked_by(const PodGroup& group) {
  return group.terms->queue.empty() ? group.spec->claim->queue : group.terms->queue;
}

}  // namespace

GroupIntake::GroupIntake(Journal& journal, const Catalog& catalog, Admission& admission, bool keeps_terms)
    : journal_(journal), state_(journal.state()), catalog_(catalog), admission_(admission), keeps_terms_(keeps_terms) {
  for (const auto& [id, group] : state_.groups) {
    index(group);
    changed_.insert(id);
  }
}

void GroupIntake::index(const PodGroup& group) {
  if (const std::optional<Kind> kind = kind_named_by(*group.spec->claim)) {
    by_object_[{*kind, qualified_name(*group.spec)}].insert(group.id);
  }
}

void GroupIntake::remove(const PodGroup& group) {
  if (const std::optional<Kind> kind = kind_named_by(*group.spec->claim)) {
    const auto entry = by_object_.find({*kind, qualified_name(*group.spec)});
    entry->second.erase(group.id);
    if (entry->second.empty()) by_object_.erase(entry);
  }
  while (!group.holds.empty()) journal_.record(RoomHoldSet{group.id, group.holds.back().lost});
  journal_.record(GroupRemoved{group.id});
}

ResolvedClaim GroupIntake::resolve(const std::string& name_space, const GroupClaim& claim) const {
  return state_.config->settings.gangs_disabled ? ResolvedClaim() : resolve_claim(catalog_, name_space, claim);
}

const PodGroup* GroupIntake::group_for(const std::string& name_space, const Shared<GroupClaim>& claim,
                                       ResolvedClaim resolved) {
  if (resolved.key.empty()) return nullptr;
  // What an earlier run under this name has left must not pass for the new one's first pod.
  if (const PodGroup* left = state_.find_group(resolved.key); left != nullptr && left->pods.empty()) follow(*left);
  if (const PodGroup* known = state_.find_group(resolved.key)) {
    if (known->live == 0 && resolved.terms != *known->terms) set_terms(*known, std::move(resolved.terms));
    return known;
  }
  const PodGroup* group = state_.find_group(GroupId{journal_.record(
      GroupDefined{Shared(GroupSpec{std::move(resolved.key), name_space, claim}), Shared(std::move(resolved.terms))})});
  index(*group);
  return group;
}

const PodGroup* GroupIntake::welcome(const PodObject& object, const Membership& membership, PodIdentity& identity,
                                     std::vector<std::string>& warnings) {
  const Metadata& meta = object.meta;
  if (!membership.claim) {
    // A leader that does not opt in still belongs with its workers.
    const std::string_view led = led_worker_set(meta);
    const auto* set = led.empty() ? nullptr : catalog_.find<LeaderWorkerSetObject>(Catalog::key(meta.name_space, led));
    if (set != nullptr && set->body.workers_opt_in && !identity.states_app && !state_.config->settings.gangs_disabled) {
      identity.app_id = app_id_for_group(meta.name_space, led);
    }
    return nullptr;
  }
  ResolvedClaim resolved = resolve(meta.name_space, *membership.claim);
  if (!resolved.warning.empty()) warnings.push_back(resolved.warning);
  const PodGroup* group = group_for(meta.name_space, membership.claim, std::move(resolved));
  if (!identity.states_app) identity.app_id = app_id_for_group(meta.name_space, membership.claim->name);
  if (group == nullptr) return nullptr;
  if (identity.queue.empty()) identity.queue = queue_asked_by(*group);
  const App* home = state_.find_app(group->app);
  if (home == nullptr || is_finished(home->state) || home->spec->id == identity.app_id) return group;
  if (identity.states_app) {
    warnings.push_back(fmt::format("the pod names the application {}, but joins {} with the rest of {}",
                                   in_quotes(identity.app_id), in_quotes(home->spec->id),
                                   qualified_name(*group->spec)));
  }
  identity.app_id = home->spec->id;
  return group;
}

void GroupIntake::follow() {
  while (!changed_.empty()) {
    if (const PodGroup* group = state_.find_group(changed_.extract(changed_.begin()).value())) follow(*group);
  }
}

void GroupIntake::follow(const PodGroup& group) {
  const GroupSpec& spec = *group.spec;
  ResolvedClaim resolved = resolve(spec.name_space, *spec.claim);
  const bool has_object = resolved.terms.missing.empty();
  if (keeps_terms_ && !has_object) resolved = {.key = spec.key, .terms = *group.terms};
  if (has_object && (!group.terms->missing.empty() || resolved.key != spec.key)) regroup_members(group);
  if (const Pod* member = resolved.key != spec.key ? oldest_live_member(group) : nullptr) {
    resolved = resolve(spec.name_space, *member->spec.membership->claim);
  }
  if (resolved.key == spec.key && kind_named_by(*spec.claim)) {
    GroupTerms terms = next_terms(*group.terms, std::move(resolved.terms), group.standing > 0);
    if (terms != *group.terms) set_terms(group, std::move(terms));
  }
  const App* app = state_.find_app(group.app);
  if (app != nullptr && app->state == AppState::New && (has_object || app->pods.empty())) {
    admission_.place_late(*app, queue_asked_by(group), /*already_running=*/false);
  }
  if (group.pods.empty()) remove(group);
}

// A gang's reservations are for the members and the request that it had.
void GroupIntake::set_terms(const PodGroup& group, GroupTerms terms) {
  if (terms.topology != group.terms->topology) release_reservations(journal_, group);
  journal_.record(GroupTermsSet{group.id, Shared(std::move(terms))});
}

// Only the object tells whether a JobSet's jobs start together, or a leader with its workers.
void GroupIntake::regroup_members(const PodGroup& group) {
  const std::string& name_space = group.spec->name_space;
  for (const auto& [id, pod] : std::map(group.pods)) {
    const Shared<GroupClaim>& claim = pod->spec.membership->claim;
    if (!is_live(pod->state)) continue;
    ResolvedClaim resolved = resolve(name_space, *claim);
    if (resolved.key == group.spec->key) continue;
    if (!resolved.warning.empty()) post_warning(journal_, *pod, "GangScheduling", "PodGroup", resolved.warning);
    const PodGroup* other = group_for(name_space, claim, std::move(resolved));
    // Its live members are of one application.
    if (other != nullptr && other->live > 0 && other->app != pod->app_id) continue;
    if (pod->reserved_node != nullptr) journal_.record(ReservationSet{id});
    journal_.record(PodJoined{id, other != nullptr ? other->id : GroupId::None});
    if (other != nullptr) changed_.insert(other->id);
  }
}

void GroupIntake::pod_changed(const Pod& pod, const PodBefore& before) {
  if (pod.group == nullptr || !before.state || before.state == pod.state) return;
  // A change of the object may have been put off, and an application may have waited in vain.
  const bool last_has_left = is_standing(*before.state) && pod.group->standing == 0;
  if (last_has_left || pod.group->live == 0) changed_.insert(pod.group_id);
}

void GroupIntake::pod_forgetting(const Pod& pod) {
  if (pod.group != nullptr && pod.group->pods.size() == 1) changed_.insert(pod.group_id);
}

void GroupIntake::config_changed() {
  if (!state_.config->settings.gangs_disabled) return;
  for (const auto& [id, group] : state_.groups) changed_.insert(id);
}

void GroupIntake::catalog_changed(Kind kind, std::string_view key) {
  for (auto entry = by_object_.lower_bound({kind, std::string(key)});
       entry != by_object_.end() && entry->first.first == kind && (key.empty() || entry->first.second == key);
       ++entry) {
    changed_.insert(entry->second.begin(), entry->second.end());
  }
}

}  // namespace rota
