#pragma once

#include <array>
#include <cstdint>
#include <stdexcept>
#include <string>

#include "engine/model/enum_names.h"

namespace rota::oracle {

enum class Check : std::uint8_t {
  GangFits,
  MemberRuns,
  PlacementIsValid,
  GroupFits,
  DomainIsFound,
  LevelIsKept,
  RoomIsUsed,
  PriorityPasses,
  GuaranteePasses,
  ShareIsKept,
  ExecutorPasses,
  HarmlessPasses,
  ServiceIsNotAwaited,
  PriorityTakesOver,
  PatienceEnds,
  HolderIsAppointed,
  HolderIsNotDelayed,
  OneClockRuns,
  ClockStands,
  TimeoutIsWhole,
  NobodyDiesInVain,
  GangIsPlacedWhole,
  GangDiesWhole,
  GangFormsAnew,
  LastPodsGoAlone,
  GroupIsPlacedWhole,
  GroupDiesWhole,
  WayIsFound,
  VictimsAreLawful,
  HarmIsLeast,
  BudgetCounts,
  WonRoomIsKept,
  HungVictimIsGivenUp,
  ExcessIsShed,
  SheddingIsLawful,
  NewQuotaCounts,
  StoppedWorkStays,
  StoppedWorkKeepsNoRoom,
  StoppedClockStands,
  TopGoesFirst,
  RunEnds
};

}  // namespace rota::oracle

// Each starts with the number of its promise.
template <>
inline constexpr auto rota::kNames<rota::oracle::Check> =
    names("1 a gang that fits is placed", "1 a member gets its placeholder's room",
          "1 a placement meets every constraint", "1 a group that fits is placed", "1 a domain that fits is found",
          "1 a set lies in one domain", "2 only a holder keeps room idle", "2 a higher priority passes",
          "2 a guarantee passes", "2 the queue that comes first passes", "2 a needed driver's executors pass",
          "2 work that delays nobody passes", "2 no holder waits for a service", "2 a higher priority takes over",
          "2 patience ends", "3 starving work gets a holder", "3 later work does not delay a holder",
          "4 one clock runs in a backlog", "4 a clock stands for victims and holders", "4 a timeout is never cut short",
          "4 nobody dies for a gang that times out", "5 a gang is placed whole", "5 a gang is a victim whole",
          "5 a gang forms anew", "5 a Job's last pods wait for no others", "5 a group is placed whole",
          "5 a group loses only extras, or all", "6 lawful victims are found", "6 victims are lawful and enough",
          "6 victims are the least harmful", "6 a budget counts in the harm", "6 room that was won is kept",
          "6 a hung victim is given up", "7 an excess is shed", "7 no more than the excess is shed",
          "7 a changed quota counts", "8 stopped work gets no room", "8 stopped work keeps no room",
          "8 a stopped gang's clock stands", "8 what was put first goes first", "- the run ends, and nothing throws");

namespace rota::oracle {

// A promise was broken.
class Breach : public std::runtime_error {
 public:
  Breach(Check broken, const std::string& what) : std::runtime_error(what), check(broken) {}
  Check check;
};

// How often each check had something to judge.
class Coverage {
 public:
  void count(Check check) { ++counts_.at(index_of(check)); }
  std::int64_t of(Check check) const { return counts_.at(index_of(check)); }

  // Counts it, and throws a Breach with the text of `explain()` unless it holds.
  template <typename Explain>
  void require(Check check, bool holds, Explain explain) {
    count(check);
    if (!holds) throw Breach(check, explain());
  }

 private:
  std::array<std::int64_t, kNames<Check>.size()> counts_{};
};

}  // namespace rota::oracle
