#pragma once

#include <string>
#include <vector>

#include "engine/model/objects.h"
#include "engine/projector/state.h"

namespace rota {

struct Disagreement {
  std::string pod;  // "NAMESPACE/NAME".
  std::string uid;
  std::string in_log;
  std::string in_dump;
};

// Each pod whose existence, state, node or request differs, by name. Pods that Rota does not track are left out.
std::vector<Disagreement> compare_with_dump(const State& state, const std::vector<PodObject>& dump);

}  // namespace rota
