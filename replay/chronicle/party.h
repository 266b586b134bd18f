#pragma once

#include <string_view>
#include <tuple>

#include "engine/queues/scope.h"

namespace rota::chronicle {

// An application as it was at one event, or only a queue.
struct Party {
  AppId instance{};
  std::string_view id;
  std::string_view known_as;
  std::string_view user;
  std::string_view queue;
  bool is_vouched = false;
  bool is_shared = false;

  static Party of(const AppRecord& app) {
    const AppSpec& spec = *app.spec;
    return {app.id, spec.id, spec.known_as, spec.user, app.queue_path, spec.is_vouched, app.is_shared};
  }

  bool is_seen_by(const Scope& scope) const {
    return scope.sees(AppBrief{.queue_path = queue, .user = user, .is_vouched = is_vouched});
  }
  // One of its pods. `owner` is what owner_of() gave.
  bool shows_pod_to(const Scope& scope, std::string_view owner) const {
    return scope.covers(queue) || (!owner.empty() && owner == scope.member());
  }

  static auto fields(auto& self) {
    return std::tie(self.instance, self.id, self.known_as, self.user, self.queue, self.is_vouched, self.is_shared);
  }
};

// The member whose own pod it is. Empty if it is nobody's.
inline std::string_view owner_of(const AppSpec& app, const PodSpec& pod) {
  if (!(pod.placeholder ? app.is_vouched : pod.is_vouched)) return {};
  return pod.user.empty() ? app.user : pod.user;
}

}  // namespace rota::chronicle
