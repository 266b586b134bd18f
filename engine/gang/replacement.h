#pragma once

#include <map>
#include <set>
#include <vector>

#include "engine/gang/matching.h"
#include "engine/planner/planner.h"
#include "engine/schedule/line.h"

namespace rota {

// Gives placeholders' room to the real pods of their task group.
class Replacement : public Observer {
 public:
  Replacement(const Decisions& decisions, Line& line, const Wakeups& wakeups);

  // Has one placeholder deleted for each real pod that can take one. Once room has opened, it also looks again at the
  // pods for which no node would do.
  void pair();
  // Allocates the pods whose placeholder has gone. It must come before any other allocation. Returns how many.
  std::size_t hand_over();
  bool is_handing_over() const { return !vacated_.empty(); }

  void pod_changed(const Pod& pod, const PodBefore& before) override;
  void app_changed(const App& app) override;
  void pause_changed(const Queue& /*queue*/) override { changed_.merge(suspended_); }

 private:
  struct Successor {
    PodId pod{};
    Shared<TopologyRequest> topology;  // The placeholder's.
  };
  struct Vacancy {
    Successor successor;
    NodeId node{};
    Shared<PodShape> shape;  // The placeholder's.
  };

  void carry_out(const Match& match);
  Planned plan_in(const Vacancy& vacancy, const Pod& pod);
  void note_successor(const Pod& placeholder);

  const Decisions& decisions_;
  Line& line_;
  Sleeper unmatched_pods_;
  std::set<AppId> changed_;
  std::set<AppId> unmatched_;
  std::set<AppId> suspended_;
  std::map<PodId, Successor> successors_;  // By placeholder.
  std::map<PodId, int> awaited_;           // How many of them each real pod waits for.
  std::vector<Vacancy> vacated_;
};

}  // namespace rota
