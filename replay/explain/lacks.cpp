#include "replay/explain/lacks.h"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "engine/queues/group.h"
#include "engine/queues/headroom.h"
#include "engine/queues/limits.h"
#include "replay/explain/wait_clock.h"
#include "replay/views/holders.h"
#include "replay/views/queues.h"

namespace rota::audit {
namespace {

template <typename Item>
void add_if_new(std::vector<Item>& items, Item item) {
  if (std::ranges::find(items, item) == items.end()) items.push_back(std::move(item));
}

std::string_view owner_under(LimitScope scope, const App& app) {
  if (scope == LimitScope::Queue) return {};
  return scope == LimitScope::User ? app.spec->user : app.group;
}

bool counts_under(const Shortage::UnderLimit& limit, const App& app) {
  return is_in_subtree(app.queue_path, limit.queue) && owner_under(limit.scope, app) == limit.owner;
}

void add_limit(Shortage& shortage, const App& app, const Obstacle& limit) {
  add_if_new(shortage.limits, {limit.queue, limit.scope, std::string(owner_under(limit.scope, app)),
                               limit.resource.empty() ? std::string(kApplicationSlots) : limit.resource});
}

void add_gang(Shortage& shortage, const Group& gang) {
  std::map<ShapeId, Shortage::OnNodes> kinds;
  for (const Pod* member : gang.members()) {
    ++kinds.try_emplace(member->shape_id, Shortage::OnNodes{member->shape->spec, "", 0}).first->second.pods;
  }
  for (auto& [shape, kind] : kinds) add_if_new(shortage.nodes, std::move(kind));
}

// Returns whether pods of that shape go together with others.
bool add_picked_groups(Shortage& shortage, const State& state, const App& app, ShapeId shape, const Pod* only) {
  if (state.groups.empty()) return false;
  std::set<GroupId> groups;
  for (const auto& [id, pod] : app.pods) {
    const bool is_picked = pod->state == PodState::Pending && pod->pick != Pick::None && pod->shape_id == shape;
    if (!is_picked || (only != nullptr && only != pod) || !groups.insert(pod->group_id).second) continue;
    if (const std::optional<Group> gang = Group::picked_of(*pod->group)) add_gang(shortage, *gang);
    if (pod->pick == Pick::ToMend) add_if_new(shortage.menders, pod->group_id);
  }
  return !groups.empty();
}

// The log names no limit that is reached only together with the quota that groups hold.
void add_limits_with_holds(Shortage& shortage, const State& state, const App& app, const Resources& request) {
  visit_ceilings(app, [&](const Ceiling& ceiling) {
    Shortage::UnderLimit limit{ceiling.queue->path(), ceiling.scope, std::string(owner_under(ceiling.scope, app))};
    Resources held;
    for (const auto& [id, group] : state.groups) {
      const App* const owner = group.holds.empty() ? nullptr : state.find_app(group.app);
      if (owner != nullptr && counts_under(limit, *owner)) held += group.held;
    }
    ceiling.max->for_each([&](std::string_view resource, Amount most) {
      const Amount wanted = ceiling.usage->allocated.get(resource) + held.get(resource) + request.get(resource);
      limit.resource = resource;
      if (held.get(resource) > 0 && request.get(resource) > 0 && wanted > most) add_if_new(shortage.limits, limit);
    });
    return false;
  });
}

// `only` is null for all of the application's pods of that shape.
void add_nodes(Shortage& shortage, const State& state, const App& app, ShapeId shape, const Pod* only) {
  const Shared<PodShape>& spec = state.shapes.at(shape).spec;
  if (const std::optional<Group> gang = Group::gang_of(app)) return add_gang(shortage, *gang);
  if (add_picked_groups(shortage, state, app, shape, only)) return;
  if (only != nullptr) return add_if_new(shortage.nodes, {spec, only->spec.required_node});
  // Only a DaemonSet's pods are pinned, which spares a walk over those of any other application.
  if (app.pods.begin()->second->spec.required_node.empty()) return add_if_new(shortage.nodes, {spec});
  for (const auto& [id, pod] : app.pods) {
    if (pod->state == PodState::Pending && pod->shape_id == shape) {
      add_if_new(shortage.nodes, {spec, pod->spec.required_node});
    }
  }
}

void add_obstacles(Shortage& shortage, const State& state, const App& app, const Pod* only,
                   std::vector<const Holder*>& holders) {
  for (const Waiting& waiting : app.waiting) {
    if (only != nullptr && only->shape_id != waiting.shape) continue;
    const Obstacle& obstacle = *waiting.obstacle;
    const WaitReason reason = obstacle.reason;
    if (is_by_decree(obstacle)) continue;
    if (reason == WaitReason::Reserved) {
      if (const Queue* leaf = leaf_behind(state, obstacle)) add_if_new(holders, leaf->holder.identity());
    } else if (!obstacle.queue.empty()) {
      add_limit(shortage, app, obstacle);
    } else if (reason == WaitReason::QueueLimit || reason == WaitReason::UserLimit ||
               reason == WaitReason::GroupLimit) {
      add_limits_with_holds(shortage, state, app, amount_waited_for(state, app, waiting.shape));
    } else if (reason == WaitReason::NoNodeFits || reason == WaitReason::Topology ||
               (reason == WaitReason::Gang && Group::gang_of(app))) {
      add_nodes(shortage, state, app, waiting.shape, only);
    } else if (reason == WaitReason::Preempting) {
      // The log does not say whether its victims hold nodes or headroom that it needs.
      add_nodes(shortage, state, app, waiting.shape, only);
      if (const auto shortfall = find_shortfall(app, amount_waited_for(state, app, waiting.shape))) {
        add_limit(shortage, app, obstacle_of(*shortfall));
      }
    }
  }
}

}  // namespace

Shortage shortage_of(const State& state, const App& app, PodId focus) {
  Shortage shortage;
  const Pod* const only = state.find_pod(focus);
  if (focus != PodId::None && (only == nullptr || only->state != PodState::Pending)) return shortage;
  std::vector<const Holder*> holders;
  add_obstacles(shortage, state, app, only, holders);
  // It grows, since one holder may be behind another.
  for (std::size_t index = 0; index < holders.size(); ++index) {
    const Pod& pod = state.pods.at(holders[index]->pod);
    shortage.holders.push_back(pod.app_id);
    add_obstacles(shortage, state, *pod.app, &pod, holders);
  }
  return shortage;
}

Lacks::Lacks(Shortage shortage) : shortage_(std::move(shortage)) {
  for (const Shortage::OnNodes& each : shortage_.nodes) {
    rules_.emplace_back(node_rules_of(*each.shape, each.required_node));
  }
}

Resources Lacks::on(const Node& node) {
  constexpr Slot kOnlySlot = 1;
  Resources lacking;
  Resources free = node.available();
  for (const auto& [group, held] : node.held) {
    if (std::ranges::count(shortage_.menders, group) == 0) free -= held;
  }
  for (std::size_t index = 0; index < rules_.size(); ++index) {
    const Shortage::OnNodes& each = shortage_.nodes[index];
    const Resources& request = each.shape->request;
    const Resources wanted = request * times_fitting(request, node.spec.allocatable, each.pods);
    if (wanted.fits_in(free)) continue;
    NodeSet& suitable = rules_[index];
    suitable.offer(kOnlySlot, node.spec);
    if (suitable.nodes().empty()) continue;
    suitable.remove(kOnlySlot);
    wanted.for_each([&](std::string_view resource, Amount amount) {
      if (amount > free.get(resource)) lacking.set(resource, 1);
    });
  }
  return lacking;
}

Resources Lacks::under_limits() const {
  Resources lacking;
  for (const Shortage::UnderLimit& limit : shortage_.limits) lacking.set(limit.resource, 1);
  return lacking;
}

Resources Lacks::held_by(const Pod& pod, const Resources& on_its_node) const {
  return lacking_part(pod.request(), pod.app, on_its_node);
}

Resources Lacks::held_by(const RoomHold& hold, const PodGroup& group, const App& app,
                         const Resources& on_its_node) const {
  return std::ranges::count(shortage_.menders, group.id) > 0 ? Resources()
                                                             : lacking_part(hold.request, &app, on_its_node);
}

Resources Lacks::lacking_part(const Resources& request, const App* app, const Resources& on_its_node) const {
  Resources held;
  const auto take = [&](std::string_view resource, Amount /*one*/) {
    if (const Amount amount = request.get(resource); amount > 0) held.set(resource, amount);
  };
  on_its_node.for_each(take);
  for (const Shortage::UnderLimit& limit : shortage_.limits) {
    if (app != nullptr && counts_under(limit, *app)) take(limit.resource, 1);
  }
  return held;
}

bool Lacks::is_slot_held_by(const App& app) const {
  return app.holds_slot() && std::ranges::any_of(shortage_.limits, [&app](const Shortage::UnderLimit& limit) {
           return limit.resource == kApplicationSlots && counts_under(limit, app);
         });
}

}  // namespace rota::audit
