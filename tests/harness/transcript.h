#pragma once

#include <string>
#include <utility>
#include <vector>

#include "engine/journal/ports.h"
#include "engine/projector/state.h"

namespace rota {

// In the order of Action's alternatives, of which the last has several.
inline constexpr auto kWrites =
    names("bind", "delete", "create", "condition", "victim", "fail", "volume", "select-node", "nominate", "event",
          "notice", "answer", "group-phase", "create-claim", "protect", "unprotect", "allocate", "reserve",
          "deallocate", "delete-claim", "name-claim", "fence");

// One of those.
std::string_view write_name(const Action& action);
// The pod or the ResourceClaim that a write is about, if it names one.
std::string target_of(const Action& action);

// "NAME", or "NAMESPACE/NAME" outside the namespace "default".
std::string short_name(const std::string& name_space, const std::string& name);

// What happened, in words. All that happens to one thing at one moment is on one line, however many turns it took.
class Transcript {
 public:
  void add(Duration time, const Frame& frame);
  void add(Duration time, const Action& action);
  void add(Duration time, const std::string& subject, const std::string& words);
  void add_line(const std::string& line);
  // The next frame follows this state, and not the last frame.
  void continue_from(const State& state);

  // While it is quiet it keeps only what add_line() gives it.
  void set_quiet(bool quiet) { quiet_ = quiet; }

  std::string text();

 private:
  void end_moment();

  State state_;
  bool quiet_ = false;
  Duration moment_{};
  std::vector<std::pair<std::string, std::string>> subjects_;
  std::string text_;
};

}  // namespace rota
