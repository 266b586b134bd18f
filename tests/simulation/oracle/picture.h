#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "engine/model/events.h"
#include "tests/simulation/oracle/setup.h"

namespace rota::oracle {

constexpr Duration secs(int count) { return std::chrono::seconds(count); }

struct SeenApp {
  AppId id{};
  const Workload* workload = nullptr;
  int queue = kNone;
  std::string originator_uid;
  bool is_gathering = false;
  std::optional<Time> deadline;
  bool has_started = false;  // A real pod has had a node.
  bool is_complete = false;  // As a gang.
  bool is_held = false;
  Seq top = 0;  // Of the command that put it first.
};

struct SeenGroup {
  AppId app{};  // Of its newest pod.
  std::set<PodId> succeeded;
  bool is_given_up = false;
};

struct SeenPod {
  PodId id{};
  std::string name;
  const SeenApp* app = nullptr;
  const PodSet* set = nullptr;
  bool is_placeholder = false;
  bool is_originator = false;
  Duration prediction{};
  Time arrived;
  Time in_line;  // Its arrival, or the last change in how many of its group stand.
  SeenGroup* group = nullptr;

  PodState state = PodState::Pending;
  int node = kNone;
  int won_node = kNone;  // Where it has preempted.
  Time placed;
  Time told_to_go;
  PodId goes_for{};
  bool is_doomed = false;
  bool makes_way = false;        // It is a placeholder that goes for a real pod.
  bool has_placeholder = false;  // One was deleted for it.

  const Workload& workload() const { return *app->workload; }
  bool waits() const { return state == PodState::Pending && !is_doomed; }
  bool stays() const { return node != kNone && state != PodState::Terminating; }
  Level level() const { return set->within; }
  // Whether it shares its domain with the rest of its set.
  bool has_mates() const { return group != nullptr || is_placeholder || app->is_complete; }
  bool is_pinned_by(const SeenPod& other) const {
    return has_mates() && level() != Level::Cluster && other.app == app && other.state != PodState::Terminating &&
           (other.set == set || workload().is_one_set);
  }
  bool is_service() const { return workload().form == Form::Service; }
  bool is_driver() const {
    return workload().form == Form::Driver && !is_placeholder && set == &workload().sets.front();
  }
};
using Pods = std::vector<const SeenPod*>;

// What is placed as a whole: one pod; or by set, a gang's placeholders or the members that a group lacks.
struct Work {
  enum class Purpose : std::uint8_t { Other, StartsGroup, MendsGroup };

  Pods members;
  Purpose purpose = Purpose::Other;

  const SeenPod& first() const { return *members.front(); }
  const SeenApp& app() const { return *first().app; }
  const Workload& workload() const { return first().workload(); }
  int queue() const { return app().queue; }
  bool is_gang() const { return first().is_placeholder || purpose != Purpose::Other; }
  // Its nodes are found as a gang's are.
  bool is_searched_for() const { return is_gang() || first().level() != Level::Cluster; }
  bool mends() const { return purpose == Purpose::MendsGroup; }
  bool has(PodId pod) const;
  bool has_affinity() const;
  bool is_pinned_by(const SeenPod& other) const;
  Amounts size() const;
  // When it took its place in line, at the earliest and at the latest.
  Time first_arrival() const;
  Time arrived() const;
  std::string name() const;
};

// GPUs of a claim that is being given back. They are free only once the watch shows that.
struct SeenRelease {
  int node = kNone;
  int gpus = 0;
};

// A node for each member of some work.
using Seats = std::vector<int>;

// The cluster as the log tells it. It takes from the log only what happened to which pod, and from the setup what
// that pod needs.
class Picture {
 public:
  explicit Picture(const Setup& given) : setup(given), queues(given.queues) {}

  void take_in(const Event& event);
  void change(const Upset& upset);

  int node_of(NodeId id) const { return nodes_.at(id); }
  // Whether its room counts as coming.
  bool is_leaving(const SeenPod& pod) const;
  bool is_overdue(const SeenPod& pod) const;
  bool has_preemptors() const;
  // Whether it is paused, held or under a spent budget.
  bool is_stopped(const SeenApp& app) const;

  template <typename Test>
  Pods pods_where(Test test) const {
    Pods found;
    for (const auto& [id, pod] : pods) {
      if (test(pod)) found.push_back(&pod);
    }
    return found;
  }
  template <typename Test>
  int count_in(const SeenApp& app, Test test) const {
    int count = 0;
    for (const auto& [id, pod] : pods) count += pod.app == &app && test(pod) ? 1 : 0;
    return count;
  }

  Pods standing_in(const SeenGroup& group) const;
  // How many of the pod's group must be on nodes.
  static int needed_beside(const SeenPod& member);
  // That of a pod that waits. For a member of a group with a shortfall, it may leave that pod out, or be empty.
  Work work_of(const SeenPod& pod) const;
  // All that is in line. Real pods that wait for their gang or a placeholder are not, nor is a gang whose last run is
  // leaving, nor work that is stopped.
  std::vector<Work> waiting_work() const;

  const Setup& setup;
  Tree queues;
  Time now;
  std::map<AppId, SeenApp> apps;
  std::map<GroupId, SeenGroup> groups;
  std::map<PodId, SeenPod> pods;  // The live ones.
  std::map<int, Holder> holders;  // By leaf.
  std::map<Seq, SeenRelease> releases;
  std::optional<Time> last_command;  // Or lapse of one, or a budget's mark.

 private:
  void note(const NodeAdded& event);
  void note(const AppSubmitted& event);
  void note(const PodAdded& event);
  void note(const PodMoved& event);
  void note(const PodForgotten& event);
  void note(const PodDoomed& event);
  void note(const ReservationSet& event);
  void note(const GangMoved& event);
  void note(const GangDeadlineSet& event);
  void note(const GroupClockSet& event);
  void note(const GroupRemoved& event);
  void note(const ClaimReleaseOrdered& event);
  void note(const ClaimReleased& event) { releases.erase(event.release); }
  void note(const HolderSet& event);
  void note(const CommandGiven& event);
  void note(const CommandLapsed& event);
  void note(const BudgetMarked& event);
  void note(const RunTimeReset& event);
  void note(const ConfigRefused& event);
  template <typename Other>
  void note(const Other& /*event*/) {}

  Seq seq_ = 1;  // Of the next event, which names what that defines.
  std::map<NodeId, int> nodes_;
  std::set<int> spent_;         // Queues.
  std::map<int, bool> pauses_;  // By queue: whether it is only for new applications.
};

// kNone if the tree has no such queue.
int queue_at(std::string_view path);

}  // namespace rota::oracle
