#pragma once

#include <map>
#include <set>
#include <string>

#include "tests/harness/world.h"

// What must hold of commands. It shares no code with the scheduler. Each check throws InvariantViolation.

namespace rota {

// The hold or pause under which nothing of the application may be allocated. Null if there is none.
const Directive* stop_on(const App& app);

// Once nothing more happens: each time has lapsed, cancelled pods have gone, and stopped ones say so and keep no room.
void check_commands_at_rest(World& world);

// Judges each event against `state`, which is as it was just before that event.
class CommandChecks {
 public:
  explicit CommandChecks(const State& state) : state_(state) {}

  void see(const Event& event);

 private:
  void check(const CommandGiven& event) const;
  void check(const CommandLapsed& event) const;
  void check(const PodMoved& event) const;
  void check(const PodDoomed& event);
  void check(const ReservationSet& event) const;
  void check(const HolderSet& event) const;
  void check(const GangMoved& event) const;
  void check(const GangDeadlineSet& event);
  template <typename Other>
  void check(const Other& /*event*/) const {}

  void require_unstopped(PodId pod, std::string_view deed) const;

  const State& state_;
  std::map<AppId, Seq> clocks_started_;
  std::set<PodId> successors_;  // A placeholder was told to go for each, before any command stopped it.
};

}  // namespace rota
