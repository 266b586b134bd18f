#pragma once

#include <map>
#include <string>
#include <unordered_map>
#include <vector>

#include "engine/objects/json_writer.h"
#include "engine/projector/state.h"

namespace rota {

// Why pods wait, with the amounts and the place in line as they stand. It remembers what it has worked out, so use
// one for a whole reply. The state must outlive it and must not change.
class WaitingView {
 public:
  struct Entry {
    const Waiting* waiting = nullptr;
    std::string message;
    std::string json;  // The `waiting` object.
  };

  explicit WaitingView(const State& state) : state_(state) {}

  const State& state() const { return state_; }

  // Null unless it is Pending and something is known to hold it. Valid until a call about another application.
  const Entry* of(const Pod& pod);
  // Likewise, for those of its pods that have waited longest.
  const Entry* of(const App& app);

 private:
  using Line = std::unordered_map<AppId, std::size_t>;

  const Entry& entry(const App& app, const Waiting& waiting);
  const Line& line_of(const Queue& queue);

  const State& state_;
  std::unordered_map<const Queue*, Line> lines_;
  const App* app_ = nullptr;
  std::map<ShapeId, Entry> entries_;  // Of `app_`.
};

// The leaf's applications that have pending pods, in the order in which it serves them.
std::vector<const App*> line_in(const State& state, const Queue& queue);

// Adds the application's Pending pods to the count of what holds each. A pod and its placeholder count as one.
void count_waiting_pods(const App& app, CountBy<WaitReason>& pods);

}  // namespace rota
