#pragma once

#include "engine/lifecycle/transitions.h"
#include "engine/nodes/placer.h"
#include "engine/queues/settled_usage.h"

namespace rota {

class DeviceKeeper;

// What every part of scheduling reads, and writes its choices to.
struct Decisions {
  Journal& journal;
  const State& state;
  Transitions& transitions;
  const Catalog& catalog;
  Placer& placer;
  const SettledUsage& settled;
  DeviceKeeper& devices;
};

}  // namespace rota
