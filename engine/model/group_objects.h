#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "engine/model/groups.h"

// What Rota reads of the objects that declare groups, apart from their metadata.

namespace rota {

struct PodGroupBody {
  GroupTerms terms;
  bool is_basic = false;  // Its pods are no group.
};

struct ReplicatedJob {
  std::string name;
  std::int64_t minimum = 0;  // Over all its replicas.
  bool opts_in = false;
  bool depends_on_others = false;
};

struct JobSetBody {
  std::vector<ReplicatedJob> jobs;
  bool starts_in_order = false;
  bool is_exclusive = false;  // Its controller holds pods back until one is bound.
  std::string unsupported;
};

struct LeaderWorkerSetBody {
  bool workers_opt_in = false;
  bool leader_goes_with_them = false;
  std::string unsupported;
};

}  // namespace rota
