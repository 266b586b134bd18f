#include "engine/lifecycle/device_keeper.h"

#include <algorithm>
#include <unordered_set>
#include <utility>

#include "engine/devices/claim_plans.h"
#include "engine/model/device_objects.h"
#include "engine/nodes/outside_devices.h"
#include "engine/queues/models.h"

namespace rota {
namespace {

constexpr const char* kAwaitsRelease = "its claims are being given back";

ShapeDevices devices_in(const DeviceAsk& ask) { return {ask.least, ask.digest, ask.problem, ask.is_unsupported}; }

std::size_t claims_needed(const PodDevices& devices) {
  const auto needed = std::ranges::count(devices.claims, false, &DeviceClaimUse::is_waived);
  return static_cast<std::size_t>(needed) + (devices.extended_claim.empty() ? 0 : 1);
}

// What the node's pods pay for devices that are not its own must not use up the count of those that are.
void count_outside_devices(const DeviceInventory& inventory, const Node& node, const Resources& stated,
                           Resources& counted) {
  for (const Pod* pod : node.pods) {
    if (!pod->device_plan) continue;
    const Resources outside = charge_for_outside_devices(inventory, *pod->device_plan);
    for (const auto& [name, amount] : outside.extended()) {
      if (counted.get(name) + stated.get(name) <= 0) continue;
      counted.set(name, counted.get(name) + std::min(amount, pod->request().get(name)));
    }
  }
}

// Devices that were adopted before their slice or their class was known count as "DRIVER/device" until then.
bool names_more_devices(const DeviceInventory& inventory, const ClaimPlan& shown, const ClaimPlan& logged) {
  const auto is_unnamed = [](const DeviceChoice& each) { return is_same_name(each.resource, "device", each.driver); };
  const auto is_listed = [&inventory](const DeviceChoice& each) { return inventory.find(each) != nullptr; };
  return logged.was_allocated && std::ranges::all_of(shown.devices, is_listed) &&
         std::ranges::count_if(shown.devices, is_unnamed) < std::ranges::count_if(logged.devices, is_unnamed);
}

}  // namespace

DeviceKeeper::DeviceKeeper(Journal& journal, Transitions& transitions, ShapeTable& shapes, Catalog& catalog,
                           bool counts_only)
    : journal_(journal),
      state_(journal.state()),
      catalog_(catalog),
      books_(state_, catalog, counts_only),
      charges_(journal, shapes) {
  for (const auto& [id, pod] : state_.pods) {
    if (pod.device_plan) books_.ledger.count(pod.spec.name_space, pod.spec.uid, *pod.device_plan, 1, /*trial=*/false);
  }
  for (const ClaimRelease& release : state_.claim_releases) DeviceKeeper::release_ordered(release);
  transitions.after_each_move([this] { settle_moves(); });
}

void DeviceKeeper::put_node(NodeSpec stated) {
  NodeSpec spec = std::move(stated);
  Resources counted = models_by_label(settings(), spec, spec.allocatable);
  if (!books_.inventory.empty()) counted += books_.inventory.counted_on(spec);
  const Node* node = state_.find_node(spec.name);
  if (node != nullptr) count_outside_devices(books_.inventory, *node, spec.allocatable, counted);
  spec.allocatable += counted;
  if (!counted.empty()) spec.counted = Shared(std::move(counted));

  if (node == nullptr) {
    journal_.record(NodeAdded{std::move(spec)});
  } else if (spec != node->spec) {
    const bool is_recounted = spec.counted != node->spec.counted;
    journal_.record(NodeUpdated{node->id, std::move(spec)});
    for (const Pod* pod : is_recounted ? node->pods : std::vector<const Pod*>()) {
      if (!charges_.has_models(*pod)) charge_labelled_models(*pod);
      if (pod->device_plan && pod->state > PodState::Allocated) adopt(*pod);
    }
  }
}

void DeviceKeeper::charge_labelled_models(const Pod& pod) {
  charges_.charge(pod, models_by_label(settings(), pod.node->spec, stated_request(pod.needs())));
}

Shared<PodShape> DeviceKeeper::first_shape_of(const PodObject& object) const {
  if (!object.devices) return object.shape;
  const Metadata& meta = object.meta;
  return with_devices(object.shape, devices_in(ask_for({meta.uid, meta.name_space, meta.name}, *object.devices, 0)));
}

DeviceAsk DeviceKeeper::ask_for(DeviceAsker pod, const PodDevices& devices, std::size_t times_listed) const {
  pod.is_alone_with = [&](std::string_view claim) {
    const auto named = named_.find(claim);
    return (named == named_.end() || named->second.size() <= times_listed) && !books_.ledger.is_being_released(claim);
  };
  return resolve_devices(books_.inventory, pod, devices, books_.counts_only);
}

const PodDevices& DeviceKeeper::devices_of(const Pod& pod) const {
  static const PodDevices kNone;
  const auto found = catalog_.pod_devices().find(pod.spec.uid);
  return found == catalog_.pod_devices().end() ? kNone : *found->second;
}

void DeviceKeeper::listen_to_claims(const Pod& pod, bool listens) {
  const auto note = [&](const std::string& claim) {
    if (claim.empty()) return;
    const auto entry = named_.try_emplace(Catalog::key(pod.spec.name_space, claim)).first;
    std::set<PodId>& users = entry->second;
    if (!listens) users.erase(pod.id);
    // A claim that one pod names is as good as its own.
    if (users.size() == 1) stale_.insert(*users.begin());
    if (listens) users.insert(pod.id);
    if (users.empty()) named_.erase(entry);
  };
  for (const DeviceClaimUse& use : devices_of(pod).claims) note(use.claim);
  note(devices_of(pod).extended_claim);
}

void DeviceKeeper::saw(const Pod& pod, const PodObject& object) {
  if (!object.devices || pod.spec.placeholder || books_.counts_only) return;
  if (!users_.insert(pod.id).second && devices_of(pod) == *object.devices) return;
  listen_to_claims(pod, false);
  catalog_.pod_devices().insert_or_assign(pod.spec.uid, object.devices);
  listen_to_claims(pod, true);
  stale_.insert(pod.id);
}

void DeviceKeeper::saw_all(const std::vector<Object>& pods) {
  std::unordered_set<std::string_view> live;
  for (const Object& object : pods) {
    const auto& pod = std::get<PodObject>(object);
    if (pod.devices && pod.phase <= PodPhase::Running) live.insert(pod.meta.uid);
  }
  books_.ledger.note_departed([&live](std::string_view uid) { return live.contains(uid); });
}

void DeviceKeeper::forget(const Pod& pod) {
  if (users_.erase(pod.id) == 0) return;
  listen_to_claims(pod, false);
  catalog_.pod_devices().erase(pod.spec.uid);
}

void DeviceKeeper::follow(const Pod& pod) {
  if (pod.state == PodState::Pending) return resolve(pod);
  // What was read from a claim's status may have been out of date, as after a restore.
  const std::vector<ClaimPlan>& plans = pod.device_plan->claims;
  const bool may_differ =
      plans.size() < claims_needed(devices_of(pod)) || std::ranges::any_of(plans, &ClaimPlan::was_allocated);
  if (pod.state > PodState::Allocated && may_differ) adopt(pod);
}

void DeviceKeeper::resolve(const Pod& pod) {
  DeviceAsk ask = ask_for({pod.spec.uid, pod.spec.name_space, pod.spec.name}, devices_of(pod), 1);
  if (ask.problem.empty() && releasing_.contains(pod.id)) ask = {.problem = kAwaitsRelease};
  ShapeDevices devices = devices_in(ask);
  if (ask.empty()) {
    books_.asks.erase(pod.id);
  } else {
    books_.asks.insert_or_assign(pod.id, std::move(ask));
  }
  charges_.recount(pod, std::move(devices));
}

void DeviceKeeper::grant(const Pod& pod, const Shared<DeviceGrant>& grant) {
  if (books_.counts_only) return charges_.charge(pod, pod.needs().devices->counted + grant->extra);
  if (grant->plan) journal_.record(DevicePlanSet{pod.id, grant->plan, /*awaits_claims=*/true});
  if (pod.spec.placeholder) {
    charges_.charge(pod, grant->extra);
  } else {
    charge_labelled_models(pod);
  }
  charges_.settle();
}

void DeviceKeeper::adopt(const Pod& pod) {
  DevicePlan plan = *pod.device_plan;
  for (ClaimPlan& shown : plan_of_allocated(books_.inventory, pod.spec.name_space, devices_of(pod)).claims) {
    const auto logged = std::ranges::find(plan.claims, shown.name, &ClaimPlan::name);
    if (logged == plan.claims.end()) {
      plan.claims.push_back(std::move(shown));
      continue;
    }
    const auto* claim = catalog_.find<ResourceClaimObject>(Catalog::key(pod.spec.name_space, shown.name));
    if (!has_same_devices(*logged, *claim->body->allocation) || names_more_devices(books_.inventory, shown, *logged)) {
      *logged = std::move(shown);
    }
  }
  if (plan == *pod.device_plan) return;
  journal_.record(DevicePlanSet{pod.id, Shared(std::move(plan)), pod.awaits_claims});
  charges_.settle();
}

void DeviceKeeper::after_move() {
  for (const PodId id : std::exchange(moved_, {})) {
    const Pod& pod = state_.pods.at(id);
    if (books_.counts_only) {
      if (pod.state == PodState::Pending)
        charges_.recount(pod, {.counted = without_models(pod.needs().devices->counted)});
    } else if (pod.state == PodState::Pending) {
      resolve(pod);
    } else if (pod.node != nullptr) {
      if (!pod.device_plan->claims.empty()) journal_.record(DevicePlanSet{id, Shared(DevicePlan())});
      charge_labelled_models(pod);
      adopt(pod);
    }
  }
  charges_.settle();
}

bool DeviceKeeper::has_news() const { return !stale_.empty() || !stale_nodes_.empty(); }

void DeviceKeeper::follow() {
  if (!has_news()) return;
  follow_nodes();
  for (const PodId id : std::exchange(stale_, {})) {
    if (users_.contains(id)) follow(state_.pods.at(id));
  }
}

void DeviceKeeper::follow_nodes() {
  DeviceChanges stale = std::exchange(stale_nodes_, {});
  if (stale.everywhere) {
    for (const auto& [name, node] : state_.nodes_by_name) stale.nodes.emplace(name);
  }
  for (const std::string& name : stale.nodes) {
    const Node* node = state_.find_node(name);
    if (node == nullptr) continue;
    NodeSpec stated = node->spec;
    stated.allocatable -= *std::exchange(stated.counted, {});
    put_node(std::move(stated));
  }
}

void DeviceKeeper::pod_changed(const Pod& pod, const PodBefore& before) {
  if (pod.device_plan.identity() != before.device_plan.identity()) {
    const PodSpec& spec = pod.spec;
    // In this order, so that devices which it keeps are never free.
    if (pod.device_plan) books_.ledger.count(spec.name_space, spec.uid, *pod.device_plan, 1, /*trial=*/false);
    if (before.device_plan) books_.ledger.count(spec.name_space, spec.uid, *before.device_plan, -1, /*trial=*/false);
    charges_.note_plan(pod, before.device_plan);
  }
  if (before.device_plan && (pod.shape_id != before.shape_id || pod.node != before.node) && !books_.counts_only &&
      !charge_for_outside_devices(books_.inventory, *before.device_plan).empty()) {
    stale_nodes_.nodes.insert(before.node->name());
  }
  if (!is_live(pod.state)) {
    if (!users_.empty()) forget(pod);
    if (before.shape->devices) books_.asks.erase(pod.id);
    return;
  }
  if (before.node == pod.node) return;
  if (!pod.needs().devices && pod.request().extended().empty() && !before.device_plan) return;
  books_.asks.erase(pod.id);
  const bool is_granted =
      pod.state == PodState::Allocated && (pod.cause == Cause::Scheduled || pod.cause == Cause::TookPlaceholder);
  if (!is_granted) moved_.insert(pod.id);
}

void DeviceKeeper::release_ordered(const ClaimRelease& release) {
  books_.ledger.count(release, 1);
  releasing_.insert(release.pod);
  stale_.insert(release.pod);
  touch_users_of(Catalog::key(release.name_space, release.claim.name));
}

void DeviceKeeper::release_ending(const ClaimRelease& release) {
  books_.ledger.count(release, -1);
  releasing_.erase(releasing_.find(release.pod));
  stale_.insert(release.pod);
  touch_users_of(Catalog::key(release.name_space, release.claim.name));
}

void DeviceKeeper::touch_users_of(std::string_view claim) {
  if (const auto named = named_.find(claim); named != named_.end())
    stale_.insert(named->second.begin(), named->second.end());
}

void DeviceKeeper::note_offer(const DeviceChanges& changes) {
  if (books_.counts_only) return;
  const std::uint64_t counting = books_.inventory.counting_version();
  if (std::exchange(counting_version_, counting) != counting) stale_.insert(users_.begin(), users_.end());
  stale_nodes_.add(changes);
  books_.offered.add(changes);
}

void DeviceKeeper::catalog_changed(Kind kind, std::string_view key) {
  if (!concerns_devices(kind)) return;
  note_offer(books_.inventory.catalog_changed(kind, key));
  books_.ledger.catalog_changed(kind, key);
  if (key.empty()) {
    stale_.insert(users_.begin(), users_.end());
  } else if (kind == Kind::ResourceClaim) {
    touch_users_of(key);
  }
}

void DeviceKeeper::config_changed() {
  note_offer(books_.inventory.configure(settings().device_resources()));
  stale_nodes_.everywhere = !books_.counts_only;
}

}  // namespace rota
