#pragma once

#include <string_view>
#include <vector>

#include "engine/model/specs.h"

namespace rota {

// What people call the work that a pod belongs to, the most telling first and each once: the values of the usual name
// labels, and its owners that are no pods. The views are into the arguments.
std::vector<std::string_view> work_names(const Labels& labels, const std::vector<Owner>& owners);

}  // namespace rota
