#pragma once

#include "engine/nodes/placer.h"
#include "engine/nodes/probe.h"

namespace rota {

// Each node is counted under the first rule that it fails, or under each resource that it lacks.
Diagnosis diagnose_class(const Probe& probe);

}  // namespace rota
