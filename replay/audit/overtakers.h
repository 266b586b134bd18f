#pragma once

#include <unordered_map>
#include <vector>

#include "engine/projector/state.h"
#include "replay/audit/document.h"

namespace rota::audit {

// Rota's choice of a node for a pod, with what the pod forgets once it has one.
struct ChosenPod {
  PodId pod{};
  bool has_preempted = false;
  std::string detail;  // As logged: why it could pass a holder.
};

// The first `limit` applications that were given what a waiting one lacked, for pods that came after its own.
class Overtakers {
 public:
  explicit Overtakers(std::size_t limit) : limit_(limit) {}

  // `state` is that at the end of the start's frame, in which `waiter` still waits. `focus` may be unset.
  void add(const State& state, const ChosenPod& start, const App& waiter, PodId focus);
  // It will start no more pods.
  void close(AppId app) { places_.erase(app); }

  Table table() const;

 private:
  struct Row {
    std::string application;
    std::string queue;
    std::string user;
    Time time;
    std::string reason;
    std::int64_t pods = 0;
  };

  std::size_t limit_;
  std::vector<Row> rows_;
  std::size_t total_ = 0;
  std::unordered_map<AppId, std::size_t> places_;  // Past the rows for one that is left out.
};

}  // namespace rota::audit
