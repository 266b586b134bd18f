#pragma once

#include <compare>
#include <optional>
#include <span>
#include <vector>

#include "tests/simulation/oracle/floor.h"

// The laws of preemption, and a search that tries every set of victims.

namespace rota::oracle {

// Whether it stands, and its group has its minimum without it and those that came later.
bool is_extra(const Picture& picture, const SeenPod& pod);
// The pods that must go with this one, itself included.
Pods fate_sharers(const Picture& picture, const SeenPod& pod);
// Each group of pods that stay on nodes and can only go together. A pod group's extras are also units of their own.
std::vector<Pods> all_units(const Picture& picture);
Amounts size_of(const Pods& pods);
// Whether all have had their queue's least run time at `time`.
bool have_run_enough(const Picture& picture, const Pods& pods, Time time);

// Whether the victims leave whole, in what is lacking, the guarantee of each queue that `spared_queue` is not under.
// `after` is the usage without them. With `must_borrow`, each also holds something that its queues had only borrowed.
bool keep_guarantees(const Picture& picture, const Floor& after, const std::vector<Pods>& victims, int spared_queue,
                     const Lack& lack, bool must_borrow);

// In the order in which plans are compared.
struct Damage {
  int protected_pods = 0;  // They opted out, or break a budget.
  int originators = 0;
  int priority = kNone;
  int pods = 0;
  Duration run_time{};
  auto operator<=>(const Damage&) const = default;
};
Damage damage_of(const Picture& picture, const Pods& victims);

// What one rule lets some work take.
class Licence {
 public:
  // Unset if the rule gives it no right.
  static std::optional<Licence> by_guarantee(const Picture& picture, const Work& asker);
  static std::optional<Licence> within_queue(const Picture& picture, const Work& asker);

  bool reaches(const Pods& unit) const;
  // With the victims gone.
  bool keeps_guarantees(const std::vector<Pods>& victims, const Lack& lack, bool must_borrow) const;

  struct Search {
    bool is_done = false;  // False if there are too many candidates.
    std::optional<Pods> best;
  };
  // The least harmful set that is lawful on any reading, and lets the asker fit.
  Search search() const;

 private:
  Licence(const Picture& picture, const Work& asker, int entitling, int fence)
      : picture_(&picture), asker_(&asker), entitling_(entitling), fence_(fence) {}

  void search_from(std::span<const Pods> candidates, std::vector<Pods>& taken, Floor& floor, Search& search) const;

  const Picture* picture_;
  const Work* asker_;
  int entitling_;  // kNone within a queue.
  int fence_;
};

}  // namespace rota::oracle
