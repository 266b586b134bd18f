#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "engine/projector/state.h"

// An amount of RESOURCE@MODEL is a part of that of RESOURCE. Whatever adds resources up must leave one of them out.

namespace rota {

struct ModelAmount {
  std::string_view name;  // RESOURCE@MODEL.
  Amount amount = 0;

  std::string_view resource() const { return without_model(name); }
  std::string_view model() const { return name.substr(resource().size() + 1); }
};

bool has_models(const Resources& amounts);
// By name. They are valid while `amounts` is.
std::vector<ModelAmount> models_in(const Resources& amounts);

// "4 vcore, 3 nvidia.com/gpu (1 A100, 2 Tesla-T4)".
std::string format_with_models(const Resources& amounts);

// The part of a pod's request that comes out of its node's allocatable. That leaves out devices on the network, and has
// the node's model of today, whichever one the pod is charged for.
Resources taken_from(const NodeSpec& node, const PodShape& pod);

// The allocatable, less what each pod takes from it.
Resources free_on(const Node& node);

}  // namespace rota
