#pragma once

#include <algorithm>
#include <deque>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "engine/projector/state.h"
#include "engine/queues/scope.h"
#include "replay/explain/wait_clock.h"
#include "replay/views/discretion.h"
#include "replay/views/first_wait.h"

namespace rota::audit {

struct PodStory {
  std::string name;  // NAMESPACE/NAME.
  std::string uid;
  bool placeholder = false;
  ShapeId shape{};
  PodState state = PodState::Pending;
  NodeId node{};  // The last that it held.
  Time taken_in;
  Time waiting_since;
  std::optional<Time> allocated;
  std::optional<Time> ended;
  Seq allocated_seq = 0;  // Each of these three is 0 if the log does not have the event.
  Seq end_seq = 0;
  Seq doom_seq = 0;
  Shared<Doom> doom;  // As logged, whoever reads the story.
  Shared<Directive> cancellation;
  RunTime run_time;
  std::optional<Time> bound;
  Shared<PodEnd> end;
  Cause cause{};  // These two are those of its last move.
  std::string reason;
  std::string user;     // If that is not its application's.
  bool is_own = false;  // To the member who reads the story.
  bool is_on_clock = false;
  Shared<Membership> membership;
  GroupId group{};
  Shared<DevicePlan> device_plan;  // It stays once the pod has ended.

  Time waited_until(Time now) const {
    return allocated ? end_of_wait(waiting_since, *allocated, bound) : std::max(waiting_since, ended.value_or(now));
  }
};

struct GroupStory {
  std::string name;     // NAMESPACE/NAME.
  bool is_own = false;  // As for one of its pods.
  bool withholds = false;
  bool has_clock = false;
  Time held_until;  // Of its newest hold.
};

// "preempted, for web/search of application search (rule: Guarantee)".
std::string describe_doom(const Doom& doom, const Shared<Directive>& cancellation);

// One line of a timeline.
struct Moment {
  Seq seq = 0;
  Time time;
  std::string id;  // Of the application, the group or the pod.
  std::string what;
  std::string reason;
  NodeId node{};
  bool is_own = false;      // As for its pod.
  Shared<Doom> preemption;  // As logged.
  PodId victim{};
  GroupId group{};
};

// The newest moments, up to a limit.
struct Moments {
  std::deque<Moment> kept;
  std::int64_t left_out = 0;
};

// What happened to one application, or to one of its pods, read from the application's own events with no state.
// Its sentences name nothing outside the scope, but it has every pod: see shows().
class Story {
 public:
  struct Departure {
    std::optional<Time> time;
    Seq seq = 0;
  };

  // With a `focus`, the moments and the waits are that pod's alone. `limit` bounds each list. `scope` must outlive it.
  Story(AppId app, PodId focus, std::size_t limit, const Scope& scope = Scope::everything())
      : focus_(focus), limit_(limit), scope_(&scope), clock_(limit) {
    app_.id = app;
  }

  // For an application whose first events retention has dropped.
  void start_from(const State& base);
  // It passes over events that are about anything else.
  void read(const Frame& frame);
  void end(Time time, Seq seq) { clock_.stop(time, seq); }

  // Whether the application, or else the focus, is in the scope where it is now.
  bool is_seen() const;
  // Whether the scope sees a pod or a pod's moment.
  template <typename Part>
  bool shows(const Part& part) const {
    return part.is_own || scope_->covers(app_.queue_path);
  }
  // With a focus, only its own group.
  bool shows_group(GroupId id) const;
  Discretion discretion() const { return {*scope_, app_}; }

  // Of its record, only the id, spec, queue, state, times, outcome, failure and cancellation are kept.
  const AppRecord& app() const { return app_; }
  // These four are 0 if the log does not have the event.
  Seq start_of_first_frame() const { return start_of_first_frame_; }
  Seq start_seq() const { return start_seq_; }
  Seq finish_seq() const { return finish_seq_; }
  Seq holder_seq() const { return holder_seq_; }
  // When a real pod last left its node. Its time is unset if none has.
  const Departure& last_departure() const { return last_departure_; }
  PodId focus() const { return focus_; }
  const std::map<PodId, PodStory>& pods() const { return pods_; }
  std::int64_t pods_left_out() const { return pods_left_out_; }
  const Moments& app_moments() const { return app_moments_; }
  const Moments& group_moments() const { return group_moments_; }
  const Moments& pod_moments() const { return pod_moments_; }
  const Moments& preemptions() const { return preemptions_; }
  // Preemptions for its sake. Their `id` is the pod that got the room.
  const Moments& victims() const { return victims_; }
  // The last time that it was its leaf's holder, if ever, and whether it still is.
  const Shared<Holder>& last_holder() const { return last_holder_; }
  bool is_holder() const { return holder_ && concerns_focus(*holder_); }
  const WaitClock& clock() const { return clock_; }
  // Empty if it is in none.
  std::string group_name(const PodStory& pod) const;
  // When to look at its groups and topology: at the horizon while members stand or wait, and else when one last got a
  // node or came. Unset if it has had neither.
  std::optional<Seq> moment_for_groups(Seq horizon) const;

 private:
  enum class Turn : std::uint8_t { Allocated, Held, LetGo, GivenUp };
  using GroupStep = std::variant<Pick, Turn>;
  struct Tally {
    Seq first_seq = 0;
    std::int64_t members = 0;
  };

  void read(const AppSubmitted& event);
  void read(const AppPlaced& event);
  void read(const AppMoved& event);
  void read(const AppRegrouped& event);
  void read(const GangMoved& event);
  void read(const GangBroken& event);
  void read(const GangDeadlineSet& event);
  void read(const WaitingSet& event);
  void read(const HolderSet& event);
  void read(const CommandGiven& event);
  void read(const PodAdded& event);
  void read(const PodUpdated& event, PodStory& pod);
  void read(const LimitLowered& event, PodStory& pod);
  void read(const RunTimeReset& event, PodStory& pod);
  void read(const PodOverdue& event, PodStory& pod);
  void read(const PodMoved& event, PodStory& pod);
  void read(const PodDoomed& event, PodStory& pod);
  void read(const ReservationSet& event, PodStory& pod);
  void read(const VolumePlanSet& event, PodStory& pod);
  void read(const DevicePlanSet& event, PodStory& pod);
  void read(const ClaimRelease& release);
  void read(const ClaimReleased& event);
  void read(const PodPicked& event, PodStory& pod);
  void read(const GroupTermsSet& event, GroupStory& group);
  void read(const RoomHoldSet& event, GroupStory& group);
  void read(const BindsWithheld& event, GroupStory& group);
  void read(const GroupClockSet& event, GroupStory& group);

  void recall_groups(const App& app);
  GroupStory& enter_group(PodStory& pod, GroupId id);
  void join_group(PodStory& pod, GroupId id, const Frame& frame);
  void count_in_frame(GroupId group, GroupStep step);
  void tell_tallies();
  void recall_pod(const Pod& pod);
  void note_end(const PodMoved& event, PodStory& pod, bool was_holding);
  void note_victim(const PodDoomed& event, Seq seq, Time time);
  void recall_waits(const App& app, Time until);
  void end_waits_of_late_binds(const Frame& frame);
  void set_on_clock(PodId id, PodStory& pod, bool is_pending);
  bool is_followed(PodId pod) const { return focus_ == PodId::None || focus_ == pod; }
  bool concerns_focus(const Holder& holder) const;
  void follow_holder(const Shared<Holder>& holder);
  void keep(Moments& moments, Moment moment) const;
  template <typename Enum>
  static std::string arrow(Enum from, Enum to) {
    return std::string(name_of(from)).append(" -> ").append(name_of(to));
  }
  void tell(std::string what, std::string reason);
  void tell(GroupId id, std::string what, std::string reason);
  void tell(PodId id, std::string what, std::string reason, NodeId node = NodeId::None);

  PodId focus_;
  std::size_t limit_;
  const Scope* scope_;
  Seq seq_ = 0;  // Of the last event about the application.
  Time time_;
  AppRecord app_;
  std::map<PodId, PodStory> pods_;
  std::size_t placeholders_ = 0;  // Among those.
  std::int64_t pods_left_out_ = 0;
  Seq start_of_first_frame_ = 0;
  Seq start_seq_ = 0;
  Seq finish_seq_ = 0;
  Seq holder_seq_ = 0;
  std::map<Seq, std::pair<PodId, std::string>> releases_;  // The pod and the claim of those that are due.
  std::map<GroupId, GroupStory> groups_;
  std::map<std::pair<GroupId, GroupStep>, Tally> tallies_;  // Of the present frame.
  Seq last_member_seq_ = 0;                                 // See moment_for_groups().
  Departure last_departure_;
  Moments app_moments_;
  Moments group_moments_;
  Moments pod_moments_;
  Moments preemptions_;
  Moments victims_;
  WaitClock clock_;
  Shared<Holder> holder_;  // Set while its leaf's holder is one of the application's pods.
  Shared<Holder> last_holder_;
};

}  // namespace rota::audit
