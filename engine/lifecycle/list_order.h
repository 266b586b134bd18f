#pragma once

#include <string>
#include <unordered_map>
#include <vector>

#include "engine/lifecycle/admission.h"
#include "engine/lifecycle/loop_options.h"

namespace rota {

struct ListedPod {
  PodObject* object = nullptr;
  Shared<AppDraft> draft;  // Set for the pods of a gang that the state does not know.
};

// Orders a list in a way that owes nothing to the order it came in: by creation time, real pods before placeholders,
// owners before what they own, first_version(), and name. A gang's originator is the pod that owns its placeholders.
std::vector<ListedPod> order_pod_list(std::vector<Object>& pods, const State& state, const LoopOptions& options);

}  // namespace rota
