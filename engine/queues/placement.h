#pragma once

#include <memory>
#include <string>
#include <vector>

#include "engine/model/configuration.h"
#include "engine/model/specs.h"

namespace rota {

struct Queue;
struct State;

struct Placement {
  std::string queue;  // Empty if the application is rejected.
  // The dynamic queues that are missing, parents first; or the existing dynamic leaf, if the namespace's quota changes
  // it.
  std::vector<QueueConfig> to_define;
  std::string reason;  // Which rule placed it, or why it is rejected.
};

// A dynamic leaf once the namespace's annotations have changed to `quota`. What they leave out is the template's.
QueueConfig under_namespace_quota(const Queue& leaf, std::string name_space, const Shared<QueueQuota>& quota);
// A dynamic leaf with the fair share and budgets that its template now has. Pods that wait for a budget keep their leaf
// alive, so a raise would otherwise never reach them.
QueueConfig with_present_shares(const Queue& leaf);

// A sentence, or empty if the queue would take the application: it is a leaf, does not drain, and its ACLs admit the
// user.
std::string why_queue_refuses(const State& state, const Queue& queue, const AppSpec& app);

// A partition's placement rules, with their filters compiled. Keeps no reference to the partition.
class PlacementRules {
 public:
  explicit PlacementRules(const Partition& partition);

  // An application that already runs is never rejected: it goes to the recovery queue.
  Placement place(const State& state, const AppSpec& app, bool already_running) const;

 private:
  struct Compiled;
  std::shared_ptr<const Compiled> compiled_;
};

}  // namespace rota
