#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "engine/projector/state.h"

// A log's commands as requests. Each is an operator's, since its right was judged when it was given.

namespace rota::what_if {

// `state` is that before the event.
std::vector<CommandRequest> requests_like(const CommandGiven& event, const State& state);

// The pauses, holds, tops and moves that are in force where a recording begins. A command needs its queue or
// application, so each is given again once a pod has brought that about, and for the time that it has left.
class StandingCommands {
 public:
  // Both give them in the order of the log.
  std::vector<CommandRequest> at_start(const State& base, Time now);
  std::vector<CommandRequest> at_arrival(const Pod& pod, Time now);

 private:
  using Due = std::map<Seq, CommandRequest>;

  void collect(const Queue& queue, Time now, Due& due);
  void collect(const App& app, Time now, Due& due);
  void collect(const Shared<Directive>& directive, CommandRequest request, Time now, Due& due);

  Seq base_seq_ = 0;
  std::set<Seq> given_;
};

}  // namespace rota::what_if
