#pragma once

#include <optional>
#include <unordered_map>
#include <vector>

#include "engine/queues/scope.h"
#include "replay/report_io/other_teams.h"

namespace rota::audit {

// Rota's choice of a node for a pod, with what the pod forgets once it has one.
struct ChosenPod {
  PodId pod{};
  Seq seq = 0;
  bool has_preempted = false;
  std::string detail;  // As logged: why it could pass a holder.
};

// Whether a `top` command has it go before the other.
bool was_put_before(const App& app, const App& other);

// The first `limit` applications that were given what a waiting one lacked, for pods that came after its own or that a
// command put first. Those outside the scope are only counted.
class Overtakers {
 public:
  // `scope` must outlive it.
  Overtakers(std::size_t limit, const Scope& scope) : limit_(limit), scope_(scope) {}

  // `state` is that at the end of the start's frame, in which `waiter` still waits. `focus` may be unset.
  void add(const State& state, const ChosenPod& start, const App& waiter, PodId focus);
  // It will start no more pods.
  void close(AppId app) { places_.erase(app); }

  Table table() const;
  void tell_of(OtherTeams& others) const;

 private:
  struct Row {
    std::string application;
    AppId instance{};
    std::string queue;
    std::string user;
    Time time;
    Seq seq = 0;
    std::string reason;
    std::int64_t pods = 1;
  };

  std::size_t limit_;
  const Scope& scope_;
  std::vector<Row> rows_;
  std::int64_t left_out_ = 0;
  std::int64_t hidden_ = 0;
  std::int64_t hidden_by_command_ = 0;                            // Part of those.
  std::unordered_map<AppId, std::optional<std::size_t>> places_;  // Unset for one without a row.
};

}  // namespace rota::audit
