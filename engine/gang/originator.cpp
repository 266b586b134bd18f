#include "engine/gang/originator.h"

#include <algorithm>

namespace rota {

const Pod* choose_owner(const State& state, const App& app) {
  const auto can_own = [&app](const Pod* pod) {
    return pod != nullptr && pod->app == &app && !pod->spec.placeholder && !pod->doom &&
           pod->state != PodState::Terminating && pod->spec.name_space == app.spec->name_space;
  };
  if (const Pod* originator = state.find_pod(app.spec->originator_uid); can_own(originator)) return originator;
  const auto oldest = std::ranges::find_if(app.pods, [&](const auto& entry) { return can_own(entry.second); });
  return oldest == app.pods.end() ? nullptr : oldest->second;
}

void tell_originator(Journal& journal, const App& app, bool warning, std::string action, std::string note) {
  const Pod* pod = choose_owner(journal.state(), app);
  if (pod == nullptr) return;
  journal.perform(PostEvent{reference_to(*pod), warning, "GangScheduling", std::move(action), std::move(note)});
}

}  // namespace rota
