#pragma once

#include <map>
#include <set>

#include "engine/schedule/line.h"

namespace rota {

// A member that stops standing may free the others of its set from their domain, without any room having opened for
// them; and a new one may complete a slice. This has them tried again.
class PinWatch : public Observer {
 public:
  PinWatch(const State& state, Line& line);

  void wake();

  void pod_changed(const Pod& pod, const PodBefore& before) override;
  void group_changed(const PodGroup& group) override;

 private:
  void watch(const Pod& pod);

  const State& state_;
  Line& line_;
  std::map<AppId, std::set<PodId>> waiting_;  // Pending pods that ask for a topology.
  std::set<AppId> loosened_;
  std::set<GroupId> grown_;
};

}  // namespace rota
