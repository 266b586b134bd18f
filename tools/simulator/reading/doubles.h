#pragma once

#include "tools/simulator/script.h"

namespace rota::simulated {

// A listing of a live cluster holds workloads and what they made, which they would make again. Those of Jobs, JobSets
// and Deployments are skipped. A LeaderWorkerSet whose pods are there makes none.
void drop_doubles(Script& script);

}  // namespace rota::simulated
