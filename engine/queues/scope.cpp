#include "engine/queues/scope.h"

#include <algorithm>

namespace rota {
namespace {

bool names_caller(const Acl& acl, const Caller& caller) {
  return std::ranges::count(acl.users, caller.user) > 0 ||
         std::ranges::find_first_of(acl.groups, caller.groups) != acl.groups.end();
}

}  // namespace

Scope::Scope(const Configuration& today, const Caller& caller) {
  if (caller.is_operator) return;
  member_ = caller.user;
  for (const QueueConfig& queue : today.partition.queues) {
    configured_.insert(queue.path);
    if (names_caller(queue.admin_acl, caller) && !covers(queue.path)) subtrees_.push_back(queue.path);
  }
}

const Scope& Scope::everything() {
  static const Scope kEverything;
  return kEverything;
}

bool Scope::covers(std::string_view queue_path) const {
  return is_everything() ||
         std::ranges::any_of(subtrees_, [&](const std::string& top) { return is_in_subtree(queue_path, top); });
}

bool Scope::owns(const AppSpec& app, const PodSpec& pod) const {
  if (pod.placeholder) return owns(app);
  return pod.is_vouched && is_member(pod.user.empty() ? app.user : pod.user);
}

bool Scope::sees_every_pod_of(const AppRecord& app) const {
  return (owns(*app.spec) && !app.is_shared) || covers(app.queue_path);
}

bool Scope::sees(const Queue& queue) const {
  return queue.managed || sees_queue(queue.path()) || queue.users.contains(member());
}

}  // namespace rota
