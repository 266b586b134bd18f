#pragma once

#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "engine/backfill/future_room.h"
#include "engine/backfill/prospect.h"

namespace rota {

// One member of each shape and task group.
std::vector<const Pod*> one_of_each_kind(const Group& group);

// When, and on which nodes, a group will fit.
struct DuePlan {
  // The members of one shape, and for how many more the nodes would then have room.
  struct Slack {
    const Pod* example = nullptr;
    std::int64_t members = 0;
    std::int64_t more = 0;
  };

  Time due;
  std::vector<std::pair<const Pod*, NodeId>> nodes;
  std::vector<Slack> slack;
  // Every node that has room for a member by then. Unset, and the slack unknown, if the search did not look for all.
  std::optional<std::vector<NodeId>> useful;
};

// Finds the earliest time at which a group fits the nodes, if every pod stays until its latest end. Counting gives the
// earliest time that could do, and the planner tries it; if constraints make that fail, later times are bisected.
class DueSearch {
 public:
  struct Scope {
    Time not_before;
    Time not_after = kNever;
    const std::vector<NodeId>* among = nullptr;  // Null for all nodes.
  };

  DueSearch(const Prospect& prospect, const Group& group);

  std::optional<DuePlan> earliest(const Scope& scope);
  // In steps that each cost about as much as looking at a node.
  std::size_t effort() const { return effort_; }

 private:
  // The members of one shape.
  struct Kind {
    const Pod* example = nullptr;
    std::shared_ptr<FitClass> fit;
    std::int64_t members = 0;
    // The earliest times at which there comes to be room for more of them, until there is enough.
    std::map<Time, std::int64_t> steps;
    std::int64_t total = 0;

    void add(Time time, std::int64_t more);
  };
  struct Found {
    const Node* node = nullptr;
    Time useful_from;
  };

  void start_over(const Scope& scope);
  std::optional<Time> count(const Scope& scope);
  void count_by_first_end(Time not_before);
  void survey(const Node& node, Time not_before);
  bool has_enough() const;
  std::optional<DuePlan> plan_at(Time time);
  bool assign(Time time, const std::vector<FutureRoom::Offer>& offers, DuePlan& plan);
  std::optional<DuePlan> bisect(Time after, const Scope& scope);

  const Prospect& prospect_;
  const Decisions& decisions_;
  const Group& group_;
  bool takes_any_node_;  // It is a single pod, and asks for no topology.
  std::vector<Kind> kinds_;
  bool heeds_other_pods_ = false;
  Time bound_;  // Nothing later is of interest.
  std::vector<Found> found_;
  bool found_all_ = true;
  std::size_t effort_ = 0;
};

}  // namespace rota
