#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "engine/projector/state.h"
#include "tools/simulator/what_if/steps.h"

namespace rota::what_if {

// The log has no PodGroup, Job, JobSet or LeaderWorkerSet, but only what each meant for its pods. This makes objects
// that mean the same. No controller acts on them.
class GroupObjects {
 public:
  // Members that have succeeded where the recording begins are not played, so their groups ask for as many less.
  void start_from(const State& base);
  // The same, for a pod that states its group's minimum itself.
  void excuse_succeeded(PodObject& object, const Pod& pod) const;
  // What must be done for this live pod to be in the group that it is in, on the terms that it has.
  std::vector<Deed> follow(const Pod& pod);
  // Of one that is removed. Its object stays on the cluster, since its pods may now run later.
  void forget(const PodGroup& group);

 private:
  // All that the log tells of one object.
  struct Known {
    std::string uid;
    Shared<GroupTerms> terms;
    std::map<std::string, std::int32_t> separate_minimums;  // Of a JobSet's jobs that are groups of their own.
    std::vector<std::string> joint_jobs;                    // Its others, whose minimum is that of `terms`.
    std::string fault;
    bool is_there = false;
    bool makes_no_group = false;
    bool leader_is_member = false;
    bool operator==(const Known&) const = default;
  };

  Shared<GroupTerms> terms_of(const PodGroup& group) const;
  void learn(Known& known, const Pod& pod) const;
  static Object object_of(const Known& known, Kind kind, Metadata meta);

  std::map<std::pair<Kind, std::string>, Known> objects_;
  std::map<GroupId, std::multiset<std::string>> succeeded_;  // The tasks of those members.
};

}  // namespace rota::what_if
