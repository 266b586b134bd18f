#pragma once

#include "engine/loop/loop.h"
#include "tools/cli/command.h"

namespace rota {

// `rota simulate --from-log`.
int simulate_from_log(const Arguments& arguments, const LoopOptions& options,
                      const std::vector<QueuesFileRead>& queues_files);

}  // namespace rota
