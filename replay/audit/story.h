#pragma once

#include <algorithm>
#include <deque>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "engine/projector/state.h"
#include "engine/queues/scope.h"
#include "replay/audit/wait_clock.h"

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
  Shared<Doom> doom;
  RunTime run_time;
  std::optional<Time> bound;
  Shared<PodEnd> end;
  std::string user;     // If that is not its application's.
  bool is_own = false;  // To the member who reads the story.
  bool is_on_clock = false;

  // Another scheduler may have bound it long before the log gave it its node.
  Time waited_until(Time now) const {
    return std::max(waiting_since, allocated ? std::min(*allocated, bound.value_or(now)) : ended.value_or(now));
  }
};

// One line of a timeline.
struct Moment {
  Seq seq = 0;
  Time time;
  std::string id;  // Of the application or the pod.
  std::string what;
  std::string reason;
  NodeId node{};
  Shared<Doom> preemption;
};

// The newest moments, up to a limit.
struct Moments {
  std::deque<Moment> kept;
  std::int64_t left_out = 0;
};

// What happened to one application, or to one of its pods, read from the application's own events with no state.
class Story {
 public:
  // With a `focus`, the moments and the waits are that pod's alone. `limit` bounds each list. `scope` must outlive it.
  Story(AppId app, PodId focus, std::size_t limit, const Scope& scope = Scope::everything())
      : focus_(focus), limit_(limit), scope_(&scope) {
    app_.id = app;
  }

  // For an application whose first events retention has dropped.
  void start_from(const State& base);
  // It passes over events that are about anything else.
  void read(const Frame& frame);
  void end(Time time, Seq seq) { clock_.stop(time, seq); }

  // Whether the application, or else the focus, is in the scope where it is now.
  bool is_seen() const;

  // Of its record, only the id, spec, queue, state, times, outcome and failure are kept.
  const AppRecord& app() const { return app_; }
  PodId focus() const { return focus_; }
  const std::map<PodId, PodStory>& pods() const { return pods_; }
  std::int64_t pods_left_out() const { return pods_left_out_; }
  const Moments& app_moments() const { return app_moments_; }
  const Moments& pod_moments() const { return pod_moments_; }
  const Moments& preemptions() const { return preemptions_; }
  // The last time that it was its leaf's holder, if ever, and whether it still is.
  const Shared<Holder>& last_holder() const { return last_holder_; }
  bool is_holder() const { return holder_ && concerns_focus(*holder_); }
  const WaitClock& clock() const { return clock_; }

 private:
  void read(const AppSubmitted& event);
  void read(const AppMoved& event);
  void read(const AppRegrouped& event);
  void read(const GangMoved& event);
  void read(const GangBroken& event);
  void read(const GangDeadlineSet& event);
  void read(const WaitingSet& event);
  void read(const HolderSet& event);
  void read(const PodAdded& event);
  void read(const PodUpdated& event, PodStory& pod);
  void read(const LimitLowered& event, PodStory& pod);
  void read(const PodOverdue& event, PodStory& pod);
  void read(const PodMoved& event, PodStory& pod);
  void read(const PodDoomed& event, PodStory& pod);
  void read(const ReservationSet& event, PodStory& pod);
  void read(const VolumePlanSet& event, PodStory& pod);

  void recall_waits(const App& app, Time until);
  void end_waits_of_late_binds(const Frame& frame);
  void set_on_clock(PodId id, PodStory& pod, bool is_pending);
  bool is_followed(PodId pod) const { return focus_ == PodId::None || focus_ == pod; }
  bool concerns_focus(const Holder& holder) const;
  void follow_holder(const Shared<Holder>& holder);
  void keep(Moments& moments, Moment moment) const;
  void tell(std::string what, std::string reason);
  void tell(PodId id, std::string what, std::string reason, NodeId node = NodeId::None);

  PodId focus_;
  std::size_t limit_;
  const Scope* scope_;
  Seq seq_ = 0;  // Of the last event about the application.
  Time time_;
  AppRecord app_;
  std::map<PodId, PodStory> pods_;
  std::int64_t pods_left_out_ = 0;
  Moments app_moments_;
  Moments pod_moments_;
  Moments preemptions_;
  WaitClock clock_;
  Shared<Holder> holder_;  // Set while its leaf's holder is one of the application's pods.
  Shared<Holder> last_holder_;
};

}  // namespace rota::audit
