#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "engine/model/objects.h"

namespace rota {

struct GangDeclaration {
  Shared<GangSpec> gang;              // Unset if the pod declares none, or a broken one.
  std::string error;                  // Why it is broken.
  std::vector<std::string> warnings;  // Scheduling parameters that were ignored.
};

GangDeclaration gang_of(const PodObject& pod);
// Whether the pod declares this very gang. It parses nothing.
bool repeats_gang(const PodObject& pod, const GangSpec& gang);
// Unset unless the annotations have scheduling parameters.
std::optional<GangTimeout> stated_gang_timeout(const Labels& annotations);

}  // namespace rota
