#pragma once

#include <optional>
#include <set>
#include <vector>

#include "engine/backfill/passing.h"
#include "engine/preemption/evictor.h"
#include "engine/preemption/plan_choice.h"
#include "engine/preemption/quota_preemption.h"
#include "engine/preemption/waiting_daemons.h"
#include "engine/schedule/line.h"

namespace rota {

// Decides when to preempt, and for whom. It looks only after a change or when a delay ends, so pods that
// cannot preempt cost an idle turn nothing.
class Preemptor : public Observer {
 public:
  Preemptor(const Decisions& decisions, Line& line, const Wakeups& wakeups, Passing& passing);

  void begin_turn();
  // After everything that fits has been allocated.
  void run();
  std::optional<Time> next_due() const;

  void pod_changed(const Pod& pod, const PodBefore& before) override;
  void app_changed(const App& /*app*/) override { ++changes_; }
  void group_changed(const PodGroup& group) override;
  void pod_forgetting(const Pod& pod) override;
  void budget_changed(const Queue& /*queue*/, const std::string& /*user*/) override { ++changes_; }
  void pause_changed(const Queue& /*queue*/) override { ++changes_; }
  void node_changed(const Node& node) override;
  void queue_changed(const Queue& queue) override;
  void config_changed() override;
  void catalog_changed(Kind kind, std::string_view key) override;

 private:
  // Pods of one lane that have waited long enough, in order. A gang's are one request.
  struct Askers {
    std::uint64_t lane = 0;
    bool gang = false;
    bool spare_the_slow = false;
    std::vector<const Pod*> pods;
  };

  void note_start(const Pod& pod);
  bool has_time() const;
  std::optional<Time> next_survey() const;
  void survey();
  std::vector<Askers> find_askers();
  Askers askers_in(const Lane& lane);
  // Empty unless it may take a slow victim that came too late for an older one.
  Askers youngest_if_it_differs(const Askers& askers) const;
  // Moves those that have a slow victim already into the result.
  Askers split_off_the_delayed(Askers& askers);
  // False if the turn ran out of time first.
  bool preempt_for(const Askers& askers);
  bool preempt_for(const Group& group, PlanChoice& choice);
  void carry_out(const Victims& victims, PreemptionRule rule, const Pod* asker);

  // These are in preemptor_daemons.cpp.
  void serve_daemons();
  // Whether only a change on its node could change the outcome.
  bool make_room_for_daemon(const Pod& pod);

  const Decisions& decisions_;
  Line& line_;
  Sleeper retries_;
  Passing& passing_;
  VictimIndex index_{decisions_};
  QuotaPreemption quota_{decisions_, index_};
  Clearance clearance_{decisions_};
  WaitingDaemons daemons_{decisions_.state};
  Evictor evictor_{decisions_};
  std::size_t effort_ = 0;  // In this turn.

  std::uint64_t changes_ = 1;
  std::uint64_t surveyed_ = 0;  // `changes_` at the start of the last whole survey.
  bool surveying_ = false;
  std::set<std::uint64_t> surveyed_lanes_;  // In a survey that takes several turns.
  std::size_t effort_in_vain_ = 0;          // In this survey.
  Time not_before_;
  Time last_slow_start_;  // When a pod that is slow to stop last got a node.
  Time next_wake_;
  std::optional<Time> wake_;  // When a delay or a least run time ends.
};

}  // namespace rota
