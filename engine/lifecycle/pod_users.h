#pragma once

#include "engine/journal/journal.h"
#include "engine/objects/pod_metadata.h"

// Whose a pod is, where that may differ from whose its application is.

namespace rota {

// The name is empty if it is the application's. A driver makes its workers under its service account, on its user's
// behalf.
UserInfo own_user(const State& state, const PodObject& object, const App& app);

// An id is only a label, so anyone can join anyone's application, by chance or to use its quota.
void warn_if_stranger(Journal& journal, const Pod& pod, const App& app);

}  // namespace rota
