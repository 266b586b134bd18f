#include "engine/lifecycle/pod_users.h"

#include <fmt/core.h>

#include "engine/lifecycle/transitions.h"
#include "engine/objects/text.h"

namespace rota {

UserInfo own_user(const State& state, const PodObject& object, const App& app) {
  const AppSpec& spec = *app.spec;
  if (object.meta.uid == spec.originator_uid) return {.is_vouched = spec.is_vouched};
  UserInfo own = user_of(object);
  if (own.user == kNobody || own.user.starts_with("system:serviceaccount:" + object.meta.name_space + ':')) {
    for (const Owner& owner : *object.meta.owners) {
      if (owner.uid == spec.originator_uid && object.meta.name_space == spec.name_space) {
        return {.is_vouched = spec.is_vouched};
      }
      const Pod* const driver = state.find_pod(owner.uid);
      if (driver != nullptr && driver->app == &app && driver->spec.name_space == object.meta.name_space) {
        return {.user = driver->spec.user, .is_vouched = driver->spec.is_vouched};
      }
    }
  }
  if (own.user == spec.user) own.user.clear();
  return own;
}

void warn_if_stranger(Journal& journal, const Pod& pod, const App& app) {
  const AppSpec& spec = *app.spec;
  if (pod.spec.placeholder || pod.returned || app.state == AppState::Rejected) return;
  if (pod.spec.user.empty() && pod.spec.name_space == spec.name_space) return;
  // Those who can read this pod's Events may have no right to know of the other namespace.
  const std::string whose =
      pod.spec.name_space == spec.name_space
          ? fmt::format("the application {} is that of the user {}", in_quotes(spec.id), in_quotes(spec.user))
          : "its application id is in use in another namespace";
  post_warning(journal, pod, "ApplicationShared", "Scheduling",
               whose +
                   ", so the pod runs in that application's queue and under its user's limits; give the pod an "
                   "application id of its own");
}

}  // namespace rota
