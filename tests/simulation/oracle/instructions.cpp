#include "tests/simulation/oracle/instructions.h"

#include "tests/simulation/seeded/dice.h"

namespace rota::oracle {
namespace {

using enum CommandKind;

// Some come with the workload itself, some just after what it has caused, and some much later.
int moment_for(const Workload& workload, Dice& dice) {
  const int ticks = dice.one_in(3) ? 0 : dice.between(0, dice.one_in(2) ? 4 : 20);
  return workload.at + 10 * ticks + dice.one_of<int>({0, 0, 1, 7});
}

}  // namespace

std::vector<Instruction> random_instructions(std::uint64_t seed, const Setup& setup) {
  std::vector<Instruction> all;
  if (seed / kFirstSeedWithCommands % 2 == 0 || setup.workloads.empty()) return all;
  Dice dice(~seed);
  for (int left = dice.between(1, 4); left > 0; --left) {
    const Workload workload = dice.one_of(setup.workloads);
    Instruction instruction{.at = moment_for(workload, dice),
                            .kind = dice.one_of<CommandKind>({Pause, Pause, Hold, Hold, Top, Top, Top, Move, Cancel}),
                            .workload = workload.id};
    if (instruction.kind == Move) instruction.queue = dice.one_of(setup.workloads).queue;
    if (instruction.kind == Pause) {
      instruction.queue = dice.one_in(4) ? kParents[workload.queue] : workload.queue;
      instruction.new_only = dice.one_in(3);
    }
    const bool stops = instruction.kind == Pause || instruction.kind == Hold;
    const int length = stops && !dice.one_in(8) ? 10 * dice.between(1, 30) : 0;
    const bool is_undone = length > 0 && dice.one_in(2);
    if (!is_undone) instruction.length = length;
    all.push_back(instruction);
    if (is_undone) {
      all.push_back(
          {instruction.at + length, instruction.kind == Pause ? Resume : Release, instruction.queue, workload.id});
    }
  }
  return all;
}

}  // namespace rota::oracle
