#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "tests/harness/transcript.h"
#include "tests/harness/world.h"
#include "tests/simulation/seeded/dice.h"

namespace rota {

// The one user who is an operator. The others are members.
inline constexpr std::string_view kOperator = "op";

// The seeds of every other hundred. The rest are as they would be without this file.
constexpr bool has_commands(std::uint64_t seed) { return seed / 100 % 2 == 1; }

// Gives random commands, rightly or not, and checks each answer against the log. It has dice of its own. The world and
// the transcript, which may be null, must outlive it.
class Commander {
 public:
  Commander(std::uint64_t seed, World& world, Transcript* transcript)
      : dice_(~seed), world_(world), transcript_(transcript) {}

  void maybe_give(int chances);
  // Call it for each frame once it is durable.
  void note(const Frame& frame);

  void stop_giving() { commands_left_ = 0; }
  // An operator resumes and releases all that is paused and held.
  void lift_all();
  void check_all_answered() const;

 private:
  CommandRequest random_request();
  std::string some_queue();
  const App* some_app(CommandKind kind);
  std::string some_leaf_for(const App* app);
  void give(CommandRequest request);
  void check_answer(const CommandRequest& request, const CommandResult& result) const;

  Dice dice_;
  World& world_;
  Transcript* transcript_;
  int commands_left_ = 40;
  int given_ = 0;
  int answered_ = 0;
  std::map<Seq, CommandGiven> logged_;
};

}  // namespace rota
