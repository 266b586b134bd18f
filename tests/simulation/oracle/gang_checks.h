#pragma once

#include <map>
#include <set>

#include "tests/simulation/oracle/checks.h"
#include "tests/simulation/oracle/floor.h"

namespace rota::oracle {

// Promises 4 and 5, and the end of promise 1. They are about a gang's past, so it keeps a record of each.
class GangChecks {
 public:
  GangChecks(const Picture& picture, Coverage& coverage) : picture_(picture), coverage_(coverage) {}

  // Each of these is called before the picture has taken it in.
  void see(const Event& event);
  void see_placement(const Work& work);
  void see_victims_for(const Work& asker);
  // Something has happened that may take away room that was won.
  void excuse_killers();

  void check_at_rest(const std::vector<Work>& waiting);

 private:
  struct Record {
    Duration clock{};  // How long it has run in this gathering, up to `clock_read`.
    Time clock_read;
    Time completed;
    bool has_killed = false;     // In this gathering, and nothing has since taken that room away.
    bool has_timed_out = false;  // And some pod has been waiting or running ever since.
    bool is_disturbed = false;   // It has lost a pod since it was complete.
  };

  void note(const GangDeadlineSet& event);
  void note(const GroupClockSet& event);
  void note(const GroupRemoved& event);
  void note(const GangMoved& event);
  void note(const PodAdded& event);
  void note(const PodMoved& event);
  void note(const PodDoomed& event);
  void note(const CommandGiven& /*event*/) { excuse_killers(); }
  template <typename Other>
  void note(const Other& /*event*/) {}

  void read_clock(const SeenApp& app);
  void check_timeout(const SeenApp& app);
  void check_clocks(const std::vector<Work>& waiting);
  void check_size(const Work& gang);
  void check_member(const SeenPod& pod);

  const Picture& picture_;
  Coverage& coverage_;
  std::map<AppId, Record> records_;
  std::map<const Workload*, int> successes_;
  std::set<PodId> have_had_nodes_;
};

}  // namespace rota::oracle
