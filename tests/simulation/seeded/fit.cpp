#include "tests/simulation/seeded/fit.h"

#include <algorithm>

namespace rota {
namespace {

struct Bound {
  const Resources* max;
  std::int64_t max_applications;
  Usage usage;
};

const Limit* limit_naming(const Queue& queue, std::vector<std::string> Limit::* list, const std::string& name) {
  for (const Limit& limit : queue.config->limits) {
    if (std::ranges::count(limit.*list, name) > 0) return &limit;
  }
  return nullptr;
}

std::vector<Bound> bounds_on(const App& app) {
  std::vector<Bound> bounds;
  for (const Queue* queue = app.queue; queue != nullptr; queue = queue->parent) {
    bounds.push_back({&queue->quota().max, queue->quota().max_applications, queue->usage});
    const Limit* user = limit_naming(*queue, &Limit::users, app.spec->user);
    if (user == nullptr) user = limit_naming(*queue, &Limit::users, "*");
    if (user != nullptr)
      bounds.push_back({&user->max_resources, user->max_applications, queue->users.at(app.spec->user)});
    for (const std::string& name : app.spec->groups) {
      const Limit* group = limit_naming(*queue, &Limit::groups, name);
      if (group != nullptr) bounds.push_back({&group->max_resources, group->max_applications, queue->groups.at(name)});
    }
  }
  return bounds;
}

}  // namespace

bool is_within_limits(const App& app, const Resources& request, const Resources& more) {
  bool within = true;
  for (const Bound& bound : bounds_on(app)) {
    request.for_each([&](std::string_view name, Amount) {
      const std::optional<Amount> max = bound.max->find(name);
      if (max && bound.usage.allocated.get(name) + more.get(name) > *max) within = false;
    });
  }
  return within;
}

bool has_slots(const App& app, std::int64_t more) {
  return std::ranges::all_of(bounds_on(app), [&](const Bound& bound) {
    return bound.max_applications == 0 || bound.usage.slots + more <= bound.max_applications;
  });
}

bool has_quota_for(const App& app, const Resources& request) {
  return is_within_limits(app, request, request) && (app.holds_slot() || has_slots(app, 1));
}

bool node_takes(const Node& node, const Pod& pod, std::span<const Pod* const> beside) {
  return node_takes(node, pod, pod.request(), beside);
}

bool node_takes(const Node& node, const Pod& pod, const Resources& request, std::span<const Pod* const> beside) {
  if (node.spec.cordoned || !node.spec.taints.empty()) return false;
  if (!pod.spec.required_node.empty() && pod.spec.required_node != node.name()) return false;
  for (const Label& label : pod.needs().node_selector) {
    if (node.spec.labels.get(label.key) != label.value) return false;
  }
  const auto clashes = [&pod](const Pod* other) {
    return (!pod.needs().host_ports.empty() && !other->needs().host_ports.empty()) ||
           (!pod.needs().anti_affinity.empty() && !other->needs().anti_affinity.empty());
  };
  if (std::ranges::any_of(node.pods, clashes) || std::ranges::any_of(beside, clashes)) return false;
  Resources room = node.available();
  for (const Pod* other : beside) room -= other->request();
  for (const Pod* other : node.reserved) {
    if (other != &pod && other->sets_room_aside()) room -= other->request();
  }
  return request.fits_in(room);
}

}  // namespace rota
