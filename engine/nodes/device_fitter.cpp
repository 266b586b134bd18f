#include "engine/nodes/device_fitter.h"

#include <algorithm>
#include <set>
#include <vector>

#include "engine/nodes/outside_devices.h"
#include "engine/queues/models.h"
#include "engine/queues/priority.h"

namespace rota {
namespace {

bool serves(const DeviceAsk* ask, std::string_view resource) {
  if (ask == nullptr || ask->claims.empty() || !ask->claims.back().is_extended) return false;
  return std::ranges::any_of(ask->claims.back().requests, [resource](const RequestAsk& request) {
    return request.wishes.front().extended_resource == resource;
  });
}

// Whether counts alone show that the node has too little of the models that the allowance leaves. Under a full quota
// that holds of most nodes, and it is far cheaper to tell than a choice of devices.
bool has_too_few_allowed(const DeviceFitter::Terms& terms, const NodeSpec& node) {
  if (terms.ask != nullptr && !terms.ask->is_local) return false;
  return std::ranges::any_of(terms.pod->request().extended(), [&](const auto& entry) {
    const auto& [resource, asked] = entry;
    Amount barred = 0;
    for (const auto& [name, most] : terms.allowance.extended()) {
      if (is_model_name(name) && without_model(name) == resource) {
        barred += std::max<Amount>(node.counted->get(name) - most, 0);
      }
    }
    // A class that serves the resource may select other devices than those that count as it.
    return barred > 0 && asked > node.allocatable.get(resource) - barred && !serves(terms.ask, resource);
  });
}

// Plans that are counted in the ledger, or out of it, for as long as this lives.
class Supposed {
 public:
  explicit Supposed(DeviceLedger& ledger) : ledger_(ledger) {}
  Supposed(const Supposed&) = delete;
  Supposed& operator=(const Supposed&) = delete;
  ~Supposed() {
    for (; !steps_.empty(); steps_.pop_back()) count(steps_.back(), -1);
  }

  void add(const Pod& pod, DevicePlan plan, int sign) { count(steps_.emplace_back(&pod, std::move(plan), sign), 1); }

 private:
  using Step = std::tuple<const Pod*, DevicePlan, int>;

  void count(const Step& step, int direction) {
    const auto& [pod, plan, sign] = step;
    ledger_.count(pod->spec.name_space, pod->spec.uid, plan, sign * direction, /*trial=*/true);
  }

  DeviceLedger& ledger_;
  std::vector<Step> steps_;
};

}  // namespace

DeviceFitter::DeviceFitter(const NodeTable& table, const Preemptors& preemptors, DeviceBooks* books,
                           const SettledUsage* settled)
    : table_(table), preemptors_(preemptors), books_(books), allowance_(table.state(), settled) {
  if (is_exact()) solver_.emplace(books->inventory, books->ledger);
}

// A placeholder holds no devices, only their count.
std::string_view DeviceFitter::find_unserved(const Terms& terms, Slot slot, bool counts_pods) const {
  const NodeSpec& node = table_.spec(slot);
  if (!is_exact() || terms.pod->spec.placeholder) return {};
  for (const auto& [name, amount] : terms.pod->request().extended()) {
    Amount wanted = node.counted->find(name) ? stated_amount(terms.pod->needs(), name) : 0;
    const Amount stated = wanted > 0 ? stated_amount(node, name) : 0;
    if (wanted <= 0 || (stated <= 0 && serves(terms.ask, name))) continue;
    if (counts_pods && stated > 0) {
      table_.for_each_pod_on(
          slot, [&, &resource = name](const Pod& other) { wanted += stated_amount(other.needs(), resource); });
    }
    if (wanted > stated) return name;
  }
  return {};
}

Resources DeviceFitter::models_without_claim(const Terms& terms, const NodeSpec& node) const {
  const Pod& pod = *terms.pod;
  if (!node.counted) return {};
  if (!is_exact() || pod.spec.placeholder) return pod.needs().devices->counted + models_at_most(node, pod.request());
  return models_by_label(table_.state().config->settings, node, stated_request(pod.needs()));
}

Resources DeviceFitter::allowance_on(const Terms& terms, const NodeSpec& node) const {
  Resources allowance = terms.allowance;
  const std::string& only = view_.rule->only;
  if (only.empty()) return allowance;
  for (const auto& [name, amount] : node.counted->extended()) {
    if (is_model_name(name) && name != only && without_model(name) == without_model(only)) allowance.set(name, 0);
  }
  return allowance;
}

std::optional<Resources> DeviceFitter::solve(const Terms& terms, Slot slot) {
  const NodeSpec& node = table_.spec(slot);
  const Pod& pod = *terms.pod;
  if (has_too_few_allowed(terms, node)) {
    has_refused_afar_ = true;
    return std::nullopt;
  }
  if (!find_unserved(terms, slot, /*counts_pods=*/true).empty()) return std::nullopt;
  Resources charge = models_without_claim(terms, node);
  node_allowance_ = allowance_on(terms, node);
  bool is_served = !charge.first_over(node_allowance_, {});
  if (is_served && terms.ask != nullptr) {
    for (const auto& [name, amount] : charge.extended()) {
      if (const std::optional<Amount> most = node_allowance_.find(name)) node_allowance_.set(name, *most - amount);
    }
    is_served = solver_->solve(*terms.ask, node,
                               {.allowance = node_allowance_.empty() ? nullptr : &node_allowance_,
                                .ranks = terms.ranks,
                                .time = view_.counts_on_clearing ? DeviceTime::Cleared : DeviceTime::Now});
    if (is_served) charge += solver_->charge();
  } else if (is_exact() && pod.uses_device_claims()) {
    is_served = false;
  }
  if (!is_served) {
    has_refused_afar_ = has_refused_afar_ || !terms.allowance.empty();
    return std::nullopt;
  }
  const std::string& only = view_.rule->only;
  const std::string_view resource = without_model(only);
  if (!only.empty() && charge.get(only) != charge.get(resource) + stated_amount(pod.needs(), resource)) {
    return std::nullopt;
  }
  return charge;
}

bool DeviceFitter::suits(const Pod& pod, Slot slot) {
  const Terms terms{&pod, ask_of(pod)};
  return find_unserved(terms, slot, /*counts_pods=*/false).empty() &&
         (terms.ask == nullptr || solver_->could_serve(*terms.ask, table_.spec(slot)));
}

bool DeviceFitter::fits(const Terms& terms, Slot slot, bool heeds_reservations) {
  const Pod& pod = *terms.pod;
  if (!pod.needs().devices && !table_.spec(slot).counted && !view_.rule) return true;
  const std::optional<Resources> charge = solve(terms, slot);
  if (!charge || terms.ask == nullptr || !heeds_reservations) return charge.has_value();
  return leaves_reserved_room(pod, slot, *charge) && leaves_preemptors_theirs(terms, slot);
}

// The devices that it costs beyond its request may be counted for a placeholder, a preemptor or a lost member.
bool DeviceFitter::leaves_reserved_room(const Pod& pod, Slot slot, const Resources& charge) const {
  const auto has_room_for = [&](const Resources& cost) {
    return std::ranges::all_of(cost.extended(), [&](const auto& entry) {
      const auto& [name, amount] = entry;
      const Amount there = table_.spec(slot).counted->get(name);
      if (is_model_name(name) || amount <= pod.needs().devices->counted.get(name) || amount > there) return true;
      return stated_amount(pod.needs(), name) + amount <= table_.room_for(pod, slot).get(name);
    });
  };
  return has_room_for(charge) || has_room_for(charge - charge_for_outside_devices(books_->inventory, solver_->plan()));
}

// Counts alone do not keep a pod from the very devices that another has preempted for.
bool DeviceFitter::leaves_preemptors_theirs(const Terms& terms, Slot slot) {
  const Pod& pod = *terms.pod;
  if (awaits_cleared_room(pod)) return true;
  std::vector<const Pod*> waiters;
  const auto consider = [&](const Pod* other) {
    const DeviceAsk* ask = other->reservation == ReservationKind::Preemption ? ask_of(*other) : nullptr;
    if (ask == nullptr || !ask->problem.empty() || table_.is_moved(*other) || reservation_yields_to(*other, pod))
      return;
    if (other->reserved_node == table_.node(slot) || !ask->is_local) waiters.push_back(other);
  };
  if (terms.ask->is_local) {
    std::ranges::for_each(table_.node(slot)->reserved, consider);
  } else {
    std::ranges::for_each(preemptors_.all(), consider);
    std::ranges::sort(waiters, {}, &Pod::id);
  }
  if (waiters.empty()) return true;

  Supposed supposed(books_->ledger);
  supposed.add(pod, solver_->plan(), 1);
  std::set<const Node*> cleared;
  for (const Pod* waiter : waiters) {
    if (!cleared.insert(waiter->reserved_node).second) continue;
    for (const Pod* other : waiter->reserved_node->pods) {
      if (other->device_plan && is_leaving(*other) && !table_.is_moved(*other)) {
        supposed.add(*other, *other->device_plan, -1);
      }
    }
  }
  return std::ranges::all_of(waiters, [&](const Pod* waiter) {
    if (!solver_->solve(*ask_of(*waiter), waiter->reserved_node->spec, {.time = DeviceTime::Cleared})) {
      has_refused_afar_ = has_refused_afar_ || waiter->reserved_node != table_.node(slot);
      return false;
    }
    supposed.add(*waiter, solver_->plan(), 1);
    return true;
  });
}

Shared<DeviceGrant> DeviceFitter::grant(const Terms& terms, Slot slot) {
  const Pod& pod = *terms.pod;
  if (!pod.needs().devices && !table_.spec(slot).counted) return {};
  const std::optional<Resources> charge = solve(terms, slot);
  if (!charge) return {};
  DeviceGrant grant{.extra = *charge - pod.needs().devices->counted};
  if (terms.ask != nullptr) {
    if (DevicePlan plan = solver_->plan(); !plan.claims.empty()) grant.plan = Shared(std::move(plan));
  }
  return Shared(std::move(grant));
}

std::string DeviceFitter::lack(const Terms& terms, Slot slot) {
  if (const std::string_view unserved = find_unserved(terms, slot, /*counts_pods=*/true); !unserved.empty()) {
    return stated_amount(table_.spec(slot), unserved) > 0 ? "lack " + std::string(unserved)
                                                          : "offer " + std::string(unserved) + " only to claims";
  }
  if (terms.ask != nullptr && !solver_->solve(*terms.ask, table_.spec(slot))) return solver_->lack();
  return fits(terms, slot, /*heeds_reservations=*/true) ? "" : "have their devices reserved for other pods";
}

void DeviceFitter::count(const Resident& resident, int sign) {
  const Pod& pod = *resident.pod;
  if (!may_need_devices(*resident.shape) && !pod.device_plan) return;
  const Shared<DevicePlan>& plan = resident.grant != nullptr ? resident.grant->plan : pod.device_plan;
  if (plan && is_exact()) books_->ledger.count(pod.spec.name_space, pod.spec.uid, *plan, sign, /*trial=*/true);
  allowance_.count(pod, resident.grant != nullptr ? pod.request() + resident.grant->extra : pod.request(), sign);
}

DeviceChanges DeviceFitter::take_gains() {
  if (books_ == nullptr) return {};
  DeviceChanges gains = books_->ledger.take_gains();
  gains.add(std::exchange(books_->offered, {}));
  return gains;
}

}  // namespace rota
