#pragma once

#include <map>
#include <optional>
#include <string_view>

#include "engine/projector/state.h"

// When a gang forms anew, and with how many members.

namespace rota {

inline bool is_staying_placeholder(const Pod& pod) {
  return pod.spec.placeholder && !pod.doom && pod.state != PodState::Terminating;
}

// Whether it is worth looking for a founder. It walks no pods.
inline bool is_between_runs(const App& app) {
  return app.gang.may_form_anew && app.real.staying() == 0 && app.real.pending() > 0;
}

// The pending pod whose task groups the application is to gather now; null if there is none.
const Pod* find_new_founder(const App& app);

// Whether it has a real pod that is not cancelled.
bool is_wanted(const App& app);

// Whether a Job of the gang has done part of its work, and so may make fewer pods than the task groups say.
bool is_finishing(const App& app);
// By task group. The names are valid until the gang forms anew.
std::map<std::string_view, std::int64_t> members_wanted(const App& app);
// When such a Job can be taken to have made all its last pods. Unset if there is nothing to wait for.
std::optional<Time> last_members_due(const App& app);

}  // namespace rota
