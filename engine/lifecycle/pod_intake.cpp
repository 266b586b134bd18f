#include "engine/lifecycle/pod_intake.h"

#include <algorithm>

#include "engine/lifecycle/pod_users.h"
#include "engine/objects/membership.h"
#include "engine/objects/task_groups.h"

namespace rota {
namespace {

using Until = HeldPods::Until;

PodSpec spec_of(const PodObject& object) {
  const Metadata& meta = object.meta;
  return {.uid = meta.uid,
          .name_space = meta.name_space,
          .name = meta.name,
          .created = meta.created,
          .labels = meta.labels,
          .owners = meta.owners,
          .claims = object.claims,
          .required_node = object.required_node,
          .always_recreated = object.restarts_always && std::ranges::any_of(*meta.owners, &Owner::controller),
          .run_time = {.restarts_always = object.restarts_always},
          .grace = object.grace};
}

// The cluster's clock may be wrong, so it is believed no further back than `earliest_possible`.
std::optional<Time> on_node_since(const PodObject& object, Time earliest_possible) {
  const std::optional<Time> since = object.scheduled ? object.scheduled : object.started;
  return since ? std::optional(std::max({*since, earliest_possible, object.meta.created})) : std::nullopt;
}

// No event brings a pod's object again when its node returns, so it is rebuilt from the state.
HeldPod rebuilt(const Pod& pod, const std::string& scheduler_name, bool deleting) {
  const PodSpec& spec = pod.spec;
  HeldPod again{.object = {.meta = {.name = spec.name,
                                    .name_space = spec.name_space,
                                    .uid = spec.uid,
                                    .created = spec.created,
                                    .deleting = deleting,
                                    .labels = spec.labels,
                                    .owners = spec.owners},
                           .scheduler_name = pod.is_foreign() ? "" : scheduler_name,
                           .node_name = pod.node->name(),
                           .phase = pod.state == PodState::Running ? PodPhase::Running : PodPhase::Pending,
                           .shape = as_stated(pod.shape->spec),
                           .claims = spec.claims,
                           .required_node = spec.required_node,
                           .restarts_always = spec.run_time.restarts_always,
                           .grace = spec.grace}};
  if (pod.is_foreign()) return again;
  if (spec.run_time.has_limit() && !spec.run_time.enforced) again.object.deadline = spec.run_time.limit;
  again.draft = Shared(AppDraft{.spec = *pod.app->spec});
  again.identity = Shared(PodIdentity{
      .app_id = pod.app->spec->id, .task_group = spec.task_group, .placeholder = spec.placeholder, .states_app = true});
  return again;
}

void read_declared_gang(const PodObject& object, const App& app, PodSpec& spec) {
  spec.declares_gang = app.spec->gang && repeats_gang(object, *app.spec->gang);
  if (spec.declares_gang) return;
  spec.other_gang = gang_of(object).gang;
  spec.declares_gang = static_cast<bool>(spec.other_gang);
}

// A task group gives its request for a topology to its placeholders, and a real pod that comes later must keep to it.
Shared<Membership> membership_in_task_group(const PodObject& object, const GangSpec& gang, const std::string& name) {
  const auto group = std::ranges::find(gang.groups, name, &TaskGroup::name);
  if (group == gang.groups.end() || !opts_into_a_group(group->annotations)) return {};
  PodObject annotated{.meta = object.meta, .required_node = object.required_node};
  annotated.meta.annotations = group->annotations.merged_with(object.meta.annotations);
  return membership_of(annotated, /*gangs_disabled=*/true).membership;
}

// Whether the cluster shows a past that the log has left behind.
bool was_rewound(const Pod& pod, const PodObject& object, Sighting sighting) {
  if (pod.state < PodState::Bound || pod.doom) return false;
  if (!object.node_name.empty() && object.node_name != pod.node->name()) return pod.state != PodState::Terminating;
  if (!sighting.authoritative) return false;
  return pod.state == PodState::Terminating ? !object.meta.deleting : object.node_name.empty();
}

}  // namespace

PodIntake::PodIntake(Journal& journal, Transitions& transitions, TimeLimits& limits, Catalog& catalog,
                     const LoopOptions& options, IntakeHost& host)
    : journal_(journal),
      state_(journal.state()),
      transitions_(transitions),
      limits_(limits),
      catalog_(catalog),
      options_(options),
      host_(host),
      shapes_(journal),
      devices_(journal, transitions, shapes_, catalog, options.is_forecast),
      admission_(journal, transitions, catalog) {
  journal.add_observer(shapes_);
  journal.add_observer(devices_);
  journal.add_observer(admission_);
  journal.add_observer(groups_);
}

void PodIntake::take_in(Newcomer pod, Sighting sighting) {
  const PodObject& object = pod.object;
  if (const HeldPod* earlier = held_.find(object.meta.uid)) {
    if (!pod.draft) pod.draft = earlier->draft;
    pod.identity = earlier->identity;
    if (sighting.gone || has_ended(object) || (object.meta.deleting && object.node_name.empty())) {
      held_.drop(object.meta.uid);
    }
  }
  const Pod* known = state_.find_pod(object.meta.uid);
  if (known == nullptr) {
    known = add(pod, sighting, nullptr);
  } else {
    known = is_live(known->state) ? revisit_live(*known, pod, sighting) : revisit_ended(*known, pod, sighting);
  }
  if (known == nullptr) return;
  if (is_live(known->state)) devices_.saw(*known, object);
  if (!is_live(known->state) && (sighting.gone || known->is_foreign())) {
    journal_.record(PodForgotten{known->id});
  } else if (known->state <= PodState::Allocated || known->state == PodState::Rejected || known->doom) {
    host_.saw(*known, object);
    const bool stays = !object.meta.deleting && !has_ended(object) && object.node_name.empty();
    if (known->state == PodState::Rejected && known->spec.always_recreated && stays) {
      held_.hold(pod, Until::Reconfigured);
    }
  }
}

const Pod* PodIntake::add(Newcomer& pod, Sighting sighting, const Pod* tombstone) {
  const PodObject& object = pod.object;
  const bool ours = options_.serves(object.scheduler_name);
  const bool has_node = !object.node_name.empty();
  if (sighting.gone || has_ended(object) || (!has_node && (!ours || object.meta.deleting))) {
    held_.forget_gates(object.meta.uid);
    const bool has_succeeded = object.phase == PodPhase::Succeeded && !sighting.gone && !object.meta.deleting;
    return ours && has_succeeded && tombstone == nullptr ? add_succeeded_member(pod, sighting) : tombstone;
  }
  if (!has_node && object.gated) {
    held_.note_gates(object.meta.uid);
    return tombstone;
  }
  const auto hold = [&](Until until, const std::string& name) {
    held_.hold(pod, until, name);
    return tombstone;
  };
  const Node* node = has_node ? state_.find_node(object.node_name) : nullptr;
  if (ours && !state_.config) return hold(Until::Configured, "");
  if (has_node && node == nullptr) return hold(Until::NodeKnown, object.node_name);
  if (ours && !has_node && catalog_.find<NamespaceObject>(object.meta.name_space) == nullptr) {
    return hold(Until::NamespaceKnown, object.meta.name_space);
  }
  held_.drop(object.meta.uid);

  const bool returns = tombstone != nullptr && tombstone->state == PodState::Lost;
  const std::optional<PodSpec> kept = returns ? std::optional(tombstone->spec) : std::nullopt;
  const std::optional<Time> bound_before = returns ? tombstone->bound : std::nullopt;
  if (tombstone != nullptr) journal_.record(PodForgotten{tombstone->id});
  const Pod* added = nullptr;
  if (ours) {
    added = &add_ours(pod, kept);
    limits_.follow(*added, object, /*may_warn=*/!returns);
    if (node != nullptr) {
      follow_node(*added, *node, Cause::Adopted, sighting.late,
                  bound_before ? bound_before : on_node_since(object, {}));
    }
    // A deletion at its limit that was under way when it was Lost must not pass for its user's.
    if (returns && object.meta.deleting) limits_.end_if_due(*added);
  } else {
    added = state_.find_pod(
        PodId{journal_.record(ForeignPodAdded{node->id, shapes_.id_of(object.shape), spec_of(object)})});
    devices_.settle_moves();
  }
  if (is_live(added->state)) follow_phase(*added, object, sighting);
  if (added->group != nullptr && added->group->live == 1) release(Until::GroupLives, added->group->spec->key);
  return added;
}

// It counts for its group's minimum, though the log has never seen it. It revives no group that has ended.
const Pod* PodIntake::add_succeeded_member(Newcomer& pod, Sighting sighting) {
  const PodObject& object = pod.object;
  const Shared<Membership> membership = membership_of(object, /*gangs_disabled=*/false).membership;
  if (!membership->claim) return nullptr;
  if (!state_.config) {
    held_.hold(pod, Until::Configured);
    return nullptr;
  }
  const std::string key = groups_.resolve(object.meta.name_space, *membership->claim).key;
  const PodGroup* group = state_.find_group(key);
  if (group == nullptr || group->live == 0) {
    held_.hold(pod, Until::GroupLives, key);
    return nullptr;
  }
  const Pod& added = add_ours(pod, std::nullopt);
  if (is_live(added.state)) follow_phase(added, object, sighting);
  return &added;
}

Admission::Result PodIntake::find_home(const Newcomer& pod, const PodIdentity& identity, const PodGroup* group,
                                       bool must_join) {
  const PodObject& object = pod.object;
  const bool may_wait = group != nullptr && !group->terms->missing.empty() && !must_join;
  // A Failing application can take no real pod that runs, so such a pod starts a new one of the same id.
  const bool outlives_failure = must_join && !identity.placeholder;
  const App* known = state_.find_app(identity.app_id);
  if (known != nullptr && known->state == AppState::New && !may_wait) {
    admission_.place_late(*known, identity.queue, must_join);
    if (known->state != AppState::Completed) return {known, known->failure};
  }
  if (known != nullptr && !is_finished(known->state) && !(known->state == AppState::Failing && outlives_failure)) {
    return {known};
  }
  AppDraft draft =
      pod.draft ? *pod.draft : draft_app(object, identity.placeholder ? &object : nullptr, state_.config->settings);
  if (draft.spec.id != identity.app_id) draft.spec.known_as = name_for_people(identity.app_id, object.meta);
  draft.spec.id = identity.app_id;
  if (draft.spec.requested_queue.empty()) draft.spec.requested_queue = identity.queue;
  draft.awaits_group = may_wait;
  return admission_.admit(std::move(draft), must_join, {object.meta.name_space, object.meta.name, object.meta.uid});
}

const Pod& PodIntake::add_ours(const Newcomer& pod, const std::optional<PodSpec>& kept) {
  const PodObject& object = pod.object;
  const Settings& settings = state_.config->settings;
  PodIdentity identity = pod.identity ? *pod.identity : identify(object, settings.unique_app_ids);
  const bool must_join = !object.node_name.empty() || options_.observe;

  DeclaredMembership declared =
      kept ? DeclaredMembership{kept->membership} : membership_of(object, settings.gangs_disabled);
  std::vector<std::string> warnings;
  if (!declared.warning.empty()) warnings.push_back(std::move(declared.warning));
  const PodGroup* group =
      identity.placeholder ? nullptr : groups_.welcome(object, *declared.membership, identity, warnings);
  const Admission::Result home = find_home(pod, identity, group, must_join);
  const App& app = *home.app;

  if (!kept && !identity.placeholder && !declared.membership && app.spec->gang) {
    declared.membership = membership_in_task_group(object, *app.spec->gang, identity.task_group);
  }
  const bool waits = object.node_name.empty() && !identity.placeholder;
  PodAdded event{app.id, shapes_.id_of(waits && object.devices ? devices_.first_shape_of(object) : object.shape),
                 spec_of(object), kept.has_value(), group != nullptr ? group->id : GroupId::None};
  event.spec.membership = std::move(declared.membership);
  TimeGrant grant{kept ? kept->run_time : event.spec.run_time};
  if (!kept && !identity.placeholder) grant = limits_.grant(app, object);
  event.spec.run_time = grant.run_time;
  event.spec.task_group = std::move(identity.task_group);
  event.spec.placeholder = identity.placeholder;
  event.spec.spared = is_spared(object);
  event.spec.was_gated = held_.forget_gates(object.meta.uid);
  if (!identity.placeholder) {
    UserInfo own = kept ? UserInfo{.user = kept->user, .is_vouched = kept->is_vouched} : own_user(state_, object, app);
    event.spec.user = std::move(own.user);
    event.spec.is_vouched = own.is_vouched;
  }
  if (!identity.placeholder && !settings.gangs_disabled) read_declared_gang(object, app, event.spec);
  const Pod& added = *state_.find_pod(PodId{journal_.record(std::move(event))});
  if (!identity.disagreement.empty()) post_warning(journal_, added, "Scheduling", "Scheduling", identity.disagreement);
  for (std::string& warning : warnings) post_warning(journal_, added, "GangScheduling", "PodGroup", std::move(warning));
  warn_if_stranger(journal_, added, app);

  if (app.state == AppState::Rejected) {
    transitions_.reject(added, Cause::AppRejected, home.refusal);
  } else if (identity.placeholder) {
    transitions_.follow_pods(app);
  } else if (app.state == AppState::Failing) {
    transitions_.reject(added, Cause::TimedOut, app.failure);
  } else if (!object.problem.empty() && !must_join) {
    transitions_.reject(added, Cause::NotUnderstood, object.problem);
  } else if (!grant.refusal.empty() && !must_join) {
    transitions_.reject(added, Cause::TimeLimit, grant.refusal);
  } else {
    transitions_.welcome_pod(app);
  }
  return added;
}

const Pod* PodIntake::revisit_ended(const Pod& tombstone, Newcomer& pod, Sighting sighting) {
  const PodObject& object = pod.object;
  if (tombstone.state == PodState::Rejected && object.node_name.empty()) return &tombstone;
  const bool may_return = tombstone.state == PodState::Lost || tombstone.state == PodState::Rejected;
  const bool restored = sighting.authoritative && !object.meta.deleting;
  return may_return || restored ? add(pod, sighting, &tombstone) : &tombstone;
}

const Pod* PodIntake::revisit_live(const Pod& known, Newcomer& pod, Sighting sighting) {
  const PodObject& object = pod.object;
  if (!sighting.gone && was_rewound(known, object, sighting)) {
    transitions_.move(known, {.to = PodState::Lost, .cause = Cause::ClusterRestored});
    return add(pod, sighting, &known);
  }
  if (!object.node_name.empty() && known.state <= PodState::Allocated) {
    if (const Node* node = state_.find_node(object.node_name)) {
      const bool by_us = known.node == node;
      follow_node(known, *node, by_us ? Cause::BindConfirmed : Cause::BoundByOther, sighting.late,
                  sighting.late ? on_node_since(object, by_us ? known.allocated : Time()) : std::nullopt);
    } else if (!sighting.gone && !has_ended(object) && !object.meta.deleting) {
      held_.hold(pod, Until::NodeKnown, object.node_name);
    }
  }
  if (!sighting.gone && !has_ended(object) && object.problem.empty() && !options_.is_forecast) {
    follow_spec(known, object);
    limits_.follow(known, object, /*may_warn=*/!sighting.late);
  }
  follow_phase(known, object, sighting);
  return &known;
}

void PodIntake::follow_node(const Pod& pod, const Node& node, Cause cause, bool late, std::optional<Time> since) {
  if (pod.state == PodState::Pending) {
    if (pod.app->state == AppState::New) admission_.place_late(*pod.app, "", /*already_running=*/true);
    transitions_.move(pod, {.to = PodState::Allocated, .cause = cause, .node = node.id, .late = late});
  }
  const NodeId other_node = pod.node == &node ? NodeId::None : node.id;
  transitions_.move(pod,
                    {.to = PodState::Bound, .cause = cause, .node = other_node, .cluster_time = since, .late = late});
  if (pod.doom) transitions_.move(pod, {.to = PodState::Terminating, .cause = pod.doom->cause});
  if (cause == Cause::BoundByOther && !options_.observe && !late) {
    journal_.perform(Notice{Severity::Warning, "something else bound our pod " + qualified_name(pod.spec) + " to " +
                                                   node.name() + "; is a second scheduler running?"});
  }
}

void PodIntake::follow_spec(const Pod& pod, const PodObject& object) {
  const bool spared = !pod.is_foreign() && is_spared(object);
  const Shared<ShapeDevices>& devices = pod.needs().devices;
  const bool same_shape = (devices ? as_stated(pod.shape->spec) : pod.shape->spec) == object.shape;
  if (same_shape && object.meta.labels == pod.spec.labels && spared == pod.spec.spared) return;
  const ShapeId shape = same_shape ? pod.shape_id : shapes_.id_of(with_devices(object.shape, *devices));
  journal_.record(PodUpdated{pod.id, shape, object.meta.labels, spared});
}

void PodIntake::follow_phase(const Pod& pod, const PodObject& object, Sighting sighting) {
  const auto move = [&](PodState to, Cause cause, std::optional<Time> cluster_time) {
    transitions_.move(
        pod, {.to = to, .cause = cause, .cluster_time = cluster_time, .late = sighting.late, .end = object.end});
  };
  if (pod.state == PodState::Bound && object.phase == PodPhase::Running) {
    move(PodState::Running, Cause::Started, object.started);
  }
  const bool goes = sighting.gone || object.meta.deleting || object.phase == PodPhase::Failed;
  if (object.disruption && goes && (pod.state == PodState::Bound || pod.state == PodState::Running)) {
    host_.evicted(pod, *object.disruption);
  }
  if (has_ended(object)) {
    const bool killed =
        pod.state == PodState::Terminating || (object.phase == PodPhase::Failed && object.meta.deleting);
    const PodState own_end = object.phase == PodPhase::Succeeded ? PodState::Succeeded : PodState::Failed;
    move(killed ? PodState::Deleted : own_end, Cause::Ended, object.finished);
  } else if (sighting.gone) {
    move(PodState::Deleted, Cause::ObjectGone, object.finished);
  } else if (object.meta.deleting) {
    if (is_holding(pod.state) && pod.state != PodState::Terminating) {
      move(PodState::Terminating, Cause::DeletionRequested, std::nullopt);
    }
    // The server binds no pod that is being deleted, so one without a node will never use the room.
    if (pod.state == PodState::Pending || object.node_name.empty()) {
      move(PodState::Deleted, Cause::DeletionRequested, std::nullopt);
    }
  }
}

bool PodIntake::is_spared(const PodObject& object) const {
  if (const std::optional<bool> own = allows_preemption(object.meta)) return !*own;
  const auto* priority_class = catalog_.find<PriorityClassObject>(object.priority_class);
  return priority_class != nullptr && !allows_preemption(priority_class->meta).value_or(true);
}

void PodIntake::note_missing(const Pod& pod) {
  if (is_live(pod.state)) transitions_.move(pod, {.to = PodState::Deleted, .cause = Cause::ObjectGone, .late = true});
  journal_.record(PodForgotten{pod.id});
}

void PodIntake::vacate(const Node& node) {
  while (!node.reserved.empty()) journal_.record(ReservationSet{node.reserved.front()->id});
  while (!node.pods.empty()) {
    const Pod& pod = *node.pods.front();
    if (pod.state == PodState::Allocated) {
      transitions_.move(pod, {.to = PodState::Pending, .cause = Cause::NodeRemoved});
      continue;
    }
    const bool deleting = pod.state == PodState::Terminating && !(pod.doom && host_.is_deletion_due(pod));
    HeldPod again = rebuilt(pod, options_.scheduler_name, deleting);
    if (const auto devices = catalog_.pod_devices().find(pod.spec.uid); devices != catalog_.pod_devices().end()) {
      again.object.devices = devices->second;
    }
    held_.hold(again.newcomer(), Until::NodeKnown, node.name());
    transitions_.move(pod, {.to = PodState::Lost, .cause = Cause::NodeRemoved});
    if (pod.is_foreign()) journal_.record(PodForgotten{pod.id});
  }
}

void PodIntake::release(Until until, const std::string& name) {
  for (const HeldPod& pod : held_.release(until, name)) take_in(pod.newcomer(), {});
}

void PodIntake::retry_rejected(Seq up_to) {
  for (const HeldPod& pod : held_.release(Until::Reconfigured)) {
    const Pod* rejected = state_.find_pod(pod.object.meta.uid);
    if (rejected != nullptr && rejected->id <= PodId{up_to}) journal_.record(PodForgotten{rejected->id});
    take_in(pod.newcomer(), {});
  }
}

}  // namespace rota
