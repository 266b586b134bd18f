#include "engine/projector/invariants.h"

#include <gtest/gtest.h>

#include <limits>

#include "engine/model/check.h"
#include "engine/projector/apply.h"
#include "engine/projector/codec.h"
#include "engine/projector/recount.h"

namespace rota {
namespace {

constexpr NodeId kNode{2};
constexpr ShapeId kShape{3};
constexpr AppId kJob{4};
constexpr PodId kRunning{6};
constexpr PodId kPending{7};
constexpr PodId kPlaceholder{8};
constexpr PodId kForeign{9};
constexpr AppId kRefused{10};
constexpr PodId kRejected{11};

const Resources kCore{{kVcore, 1000}};

PodSpec pod_named(const std::string& name, bool placeholder = false) {
  return {.uid = name, .name_space = "team", .name = name, .placeholder = placeholder};
}

const Holder kHolder{.app = kJob, .pod = kPending, .rank = 20, .top_queue = "root"};

Shared<Holder> holder_with(void (*edit)(Holder&)) {
  Holder holder = kHolder;
  edit(holder);
  return Shared(holder);
}

// The node is overcommitted and the queue is above its maximum, both of which can happen.
Frame busy_frame() {
  Configuration config;
  config.partition.queues = {{.path = "root"}, {.path = "root.etl", .quota = {.max = kCore}}};
  return {.first_seq = 1,
          .events = {ConfigAccepted{Shared(config)},
                     NodeAdded{{.name = "n1", .allocatable = kCore}},
                     ShapeDefined{Shared(PodShape{.request = kCore})},
                     AppSubmitted{Shared(AppSpec{.id = "job", .user = "ana"}), "root.etl", "data"},
                     AppMoved{kJob, AppState::Accepted},
                     PodAdded{kJob, kShape, pod_named("running")},
                     PodAdded{kJob, kShape, pod_named("pending")},
                     PodAdded{kJob, kShape, pod_named("placeholder", true)},
                     ForeignPodAdded{kNode, kShape, pod_named("foreign")},
                     AppSubmitted{Shared(AppSpec{.id = "refused"})},
                     PodAdded{kRefused, kShape, pod_named("rejected")},
                     PodMoved{kRejected, PodState::Rejected},
                     AppMoved{.app = kRefused, .to = AppState::Rejected, .outcome = Outcome::Rejected},
                     PodMoved{.pod = kPlaceholder, .to = PodState::Allocated, .node = kNode},
                     PodMoved{.pod = kRunning, .to = PodState::Allocated, .node = kNode},
                     AppMoved{kJob, AppState::Starting},
                     PodMoved{kRunning, PodState::Bound},
                     PodMoved{kRunning, PodState::Running},
                     AppMoved{kJob, AppState::Running},
                     PodDoomed{kPlaceholder, Shared(Doom{Cause::Preempted})},
                     PodMoved{kPlaceholder, PodState::Terminating},
                     ReservationSet{kPending, kNode},
                     WaitingSet{kJob, kShape, Shared(Obstacle())},
                     HolderSet{"root.etl", Shared(kHolder)}}};
}

struct Busy {
  State state = [] {
    State folded;
    apply(folded, busy_frame());
    return folded;
  }();
  Queue& root = state.queues.at("root");
  Queue& leaf = state.queues.at("root.etl");
  Node& node = state.nodes.at(kNode);
  Shape& shape = state.shapes.at(kShape);
  App& job = state.apps.at(kJob);
  App& refused = state.apps.at(kRefused);
  Pod& running = state.pods.at(kRunning);
  Pod& pending = state.pods.at(kPending);
  Pod& rejected = state.pods.at(kRejected);
};

struct Damage {
  const char* fault;
  void (*inflict)(Busy&);
};

const std::vector<Damage> kWrongSums{
    {"the cluster has the wrong total resources", [](Busy& b) { b.state.capacity += kCore; }},
    {"the cluster has the wrong counts of real pods", [](Busy& b) { ++b.state.real_pods.by_state[0]; }},
    {"the cluster has the wrong counts of placeholders", [](Busy& b) { b.state.placeholders = {}; }},
    {"the cluster has the wrong counts of applications", [](Busy& b) { --b.state.apps_by_state[1]; }},
    {"the cluster has the wrong index of application ids", [](Busy& b) { b.state.newest_apps.erase("job"); }},
    {"the cluster has the wrong number of UIDs", [](Busy& b) { b.state.pods_by_uid["stale"] = nullptr; }},
    {"the cluster has the wrong number of node names", [](Busy& b) { b.state.nodes_by_name["stale"] = nullptr; }},
    {"pod team/running has the wrong id", [](Busy& b) { b.running.id = PodId{5}; }},
    {"pod team/running has the wrong entry", [](Busy& b) { b.state.pods_by_uid["running"] = &b.pending; }},
    {"pod team/running has the wrong shape", [](Busy& b) { b.running.shape_id = ShapeId{99}; }},
    {"pod team/running has the wrong node", [](Busy& b) { b.running.node = nullptr; }},
    {"pod team/rejected has the wrong application", [](Busy& b) { b.rejected.app = &b.refused; }},
    {"pod team/pending has the wrong reserved node", [](Busy& b) { b.pending.reserved_node = nullptr; }},
    {"shape 3 has the wrong number of pods", [](Busy& b) { ++b.shape.live_pods; }},
    {"shape 99 has the wrong id", [](Busy& b) { b.shape.id = ShapeId{99}; }},
    {"node n1 has the wrong id", [](Busy& b) { b.node.id = NodeId{99}; }},
    {"node n1 has the wrong entry", [](Busy& b) { b.state.nodes_by_name.clear(); }},
    {"node n1 has the wrong allocated resources: 1 vcore for 2 vcore", [](Busy& b) { b.node.allocated -= kCore; }},
    {"node n1 has the wrong occupied", [](Busy& b) { b.node.occupied = {}; }},
    {"node n1 has the wrong list of pod ids", [](Busy& b) { b.node.pod_ids.pop_back(); }},
    {"job has the wrong entry in the index of applications", [](Busy& b) { b.state.apps_by_id[kJob] = &b.refused; }},
    {"the cluster has the wrong number of applications", [](Busy& b) { b.state.apps_by_id[AppId{9999}] = &b.job; }},
    {"node n1 has the wrong list of pods", [](Busy& b) { std::swap(b.node.pods[0], b.node.pods[1]); }},
    {"node n1 has the wrong list of reservations", [](Busy& b) { b.node.reserved.clear(); }},
    {"application job has the wrong id", [](Busy& b) { b.job.id = AppId{99}; }},
    {"application job has the wrong list of pods", [](Busy& b) { b.job.pods[kForeign] = &b.running; }},
    {"application job has the wrong counts of real pods", [](Busy& b) { ++b.job.real.by_state[1]; }},
    {"application job has the wrong counts of placeholders", [](Busy& b) { b.job.placeholders = {}; }},
    {"application job has the wrong counts of pending", [](Busy& b) { ++b.job.pending_by_shape[kShape]; }},
    {"application job has the wrong allocated", [](Busy& b) { b.job.allocated = {}; }},
    {"application job has the wrong placeholder", [](Busy& b) { b.job.placeholder_allocated = {}; }},
    {"application job has the wrong pending", [](Busy& b) { b.job.pending = {}; }},
    {"application job has the wrong accounts", [](Busy& b) { b.job.accounts.pop_back(); }},
    {"application refused has the wrong queue", [](Busy& b) { b.refused.queue = &b.leaf; }},
    {"queue root has the wrong path", [](Busy& b) { b.leaf.config = b.root.config; }},
    {"queue root.etl has the wrong parent", [](Busy& b) { b.leaf.parent = nullptr; }},
    {"queue root has the wrong children", [](Busy& b) { b.root.children.clear(); }},
    {"queue root.etl has the wrong list of applications", [](Busy& b) { b.leaf.apps.clear(); }},
    {"queue root.etl has the wrong counts of applications", [](Busy& b) { b.leaf.apps_by_state = {}; }},
    {"queue root has the wrong allocated", [](Busy& b) { b.root.usage.allocated -= kCore; }},
    {"queue root has the wrong pending", [](Busy& b) { b.root.usage.pending = {}; }},
    {"queue root has the wrong preempting", [](Busy& b) { b.root.usage.preempting = {}; }},
    {"queue root has the wrong number of applications", [](Busy& b) { ++b.root.usage.apps; }},
    {"queue root has the wrong number of running", [](Busy& b) { b.root.usage.running_apps = -1; }},
    {"queue root has the wrong number of slots", [](Busy& b) { b.root.usage.slots = 0; }},
    {"queue root has the wrong usage by user", [](Busy& b) { b.root.users["gone"] = {}; }},
    {"queue root.etl has the wrong usage by group", [](Busy& b) { ++b.leaf.groups["data"].slots; }},
};

const std::vector<Damage> kBrokenRules{
    {"job is New but has 1 pending and 1 holding", [](Busy& b) { b.job.state = AppState::New; }},
    {"job is Accepted but has 1 pending", [](Busy& b) { b.job.state = AppState::Accepted; }},
    {"job is Starting but has 1 pending", [](Busy& b) { b.job.state = AppState::Starting; }},
    {"job is Completing but has 1 pending", [](Busy& b) { b.job.state = AppState::Completing; }},
    {"job is Resuming but has 1 pending", [](Busy& b) { b.job.state = AppState::Resuming; }},
    {"job is Failing but has 1 pending", [](Busy& b) { b.job.state = AppState::Failing; }},
    {"job is Completed but has 1 pending", [](Busy& b) { b.job.state = AppState::Completed; }},
    {"refused is Running but has 0 pending", [](Busy& b) { b.refused.state = AppState::Running; }},
    {"refused is Completing but is in no queue", [](Busy& b) { b.refused.state = AppState::Completing; }},
    {"refused is Completed but has an outcome that", [](Busy& b) { b.refused.state = AppState::Completed; }},
    {"refused is Failed but has an outcome that", [](Busy& b) { b.refused.state = AppState::Failed; }},
    {"refused is Rejected but has no outcome", [](Busy& b) { b.refused.outcome.reset(); }},
    {"refused is Rejected but has no finish time", [](Busy& b) { b.refused.finished.reset(); }},
    {"job is Running but has an outcome", [](Busy& b) { b.job.outcome = Outcome::Succeeded; }},
    {"job is Running but has no start time", [](Busy& b) { b.job.started.reset(); }},
    {"job is Running but a later one has its id", [](Busy& b) { b.state.newest_apps["job"] = &b.refused; }},
    {"job is Running but has ordered placeholders", [](Busy& b) { b.job.gang.open_orders.emplace_back(); }},
    {"job is Running but has a reason to wait", [](Busy& b) { b.job.waiting[0].shape = ShapeId{99}; }},
    {"job is Running but has negative usage", [](Busy& b) { b.job.usage.push_back({.milliseconds = kCore * -1}); }},
    {"job is Running but names preemptors", [](Busy& b) { b.job.preemptors.push_back({.pods = 99}); }},
    {"running is Running but has a reason for its end", [](Busy& b) { b.running.end = Shared(PodEnd{"Error"}); }},
    {"pending is Pending but has a node", [](Busy& b) { b.pending.node_id = kNode; }},
    {"pending is Pending but is another scheduler's", [](Busy& b) { b.pending.app_id = AppId::None; }},
    {"running is Running but was never allocated", [](Busy& b) { b.running.ever_allocated = false; }},
    {"running is Running but reserves a node", [](Busy& b) { b.running.reserved_node_id = kNode; }},
    {"running is Running but waits for volumes", [](Busy& b) { b.running.volume_plan = Shared(VolumePlan()); }},
    {"running is Running but is being deleted", [](Busy& b) { b.running.doom = Shared(Doom()); }},
    {"running is Running but has no time of its bind", [](Busy& b) { b.running.bound.reset(); }},
    {"pending is Pending but has a time of its bind", [](Busy& b) { b.pending.bound = Time(); }},
    {"is predicted past its limit", [](Busy& b) { b.pending.spec.run_time = {Duration(1), Duration(2)}; }},
    {"is endless and has a prediction", [](Busy& b) { b.pending.spec.run_time = {{}, Duration(2), true}; }},
    {"may have no limit of its own", [](Busy& b) { b.state.pods.at(kPlaceholder).spec.run_time.limit = Duration(1); }},
    {"at a limit that it does not have", [](Busy& b) { b.running.doom = Shared(Doom{Cause::TimeLimit}); }},
    {"is cancelled without its application", [](Busy& b) { b.pending.doom = Shared(Doom{Cause::Cancelled}); }},
    {"has a command from the future", [](Busy& b) { b.state.apps.at(kJob).hold = Shared(Directive{99}); }},
    {"is held or put first", [](Busy& b) { b.state.apps.at(kRefused).hold = Shared(Directive{1}); }},
    {"in a queue that it has left", [](Busy& b) { b.state.apps.at(kJob).top = Shared(Directive{0}); }},
    {"root.etl is no Pending pod", [](Busy& b) { b.leaf.holder = holder_with([](Holder& h) { h.pod = kRunning; }); }},
    {"names another application", [](Busy& b) { b.leaf.holder = holder_with([](Holder& h) { h.app = kRefused; }); }},
    {"guards a queue that", [](Busy& b) { b.leaf.holder = holder_with([](Holder& h) { h.top_queue = "root.e"; }); }},
    {"became one in the future", [](Busy& b) { b.leaf.holder = holder_with([](Holder& h) { h.rank = 99; }); }},
    {"root is no application of that queue", [](Busy& b) { b.root.holder = b.leaf.holder; }},
    {"root.etl has the rank of another", [](Busy& b) { b.root.holder = b.leaf.holder; }},
    {"the samples of ana in root.etl are wrong", [](Busy& b) { b.state.samples.add({"root.etl", "", "ana"}, {kJob}); }},
    {"shape 99 has no pods", [](Busy& b) { b.state.shapes[ShapeId{99}].id = ShapeId{99}; }},
    {"shape 3 has a negative request", [](Busy& b) { b.shape.spec = Shared(PodShape{.request = kCore * -1}); }},
    {"do not add up to those ever submitted", [](Busy& b) { ++b.state.totals.apps_entered[0]; }},
    {"more pods hold a node than were ever allocated", [](Busy& b) { b.state.totals.pods_allocated = 0; }},
    {"the cluster has allocated", [](Busy& b) { ++b.state.totals.pods_released; }},
    {"root has allocated", [](Busy& b) { ++b.state.queues.at("root").totals.pods_released; }},
    {"the history does not end at the present counts", [](Busy& b) { --b.state.history.back().running_pods; }},
    {"the history goes backwards", [](Busy& b) { b.state.history.push_back(b.state.history.back()); }},
};

void expect_each_is_found(const std::vector<Damage>& damages) {
  for (const Damage& damage : damages) {
    Busy busy;
    damage.inflict(busy);
    std::string found;
    for (const std::string& fault : check_invariants(busy.state)) found += fault + '\n';
    EXPECT_NE(found.find(damage.fault), std::string::npos) << "expected: " << damage.fault << "\nfound:\n" << found;
  }
}

TEST(Invariants, HoldForAFoldAndForItsSnapshot) {
  const std::vector<std::string> none;
  EXPECT_EQ(check_invariants(State()), none);
  EXPECT_EQ(check_invariants(Busy().state), none);
  EXPECT_EQ(check_invariants(decode_snapshot(encode_snapshot(Busy().state))), none);
}

TEST(Invariants, SumsHoldAfterEveryEvent) {
  State state;
  begin_frame(state, 1, Time());
  for (const Event& event : busy_frame().events) {
    apply(state, event);
    EXPECT_EQ(recount(state), std::vector<std::string>()) << "after event " << state.seq;
  }
}

TEST(Invariants, FindEveryWrongSumAndLink) { expect_each_is_found(kWrongSums); }

TEST(Invariants, FindEveryBrokenRule) { expect_each_is_found(kBrokenRules); }

TEST(Invariants, AddUpCountsOfAnySize) {
  Busy busy;
  busy.state.totals.apps_entered[index_of(AppState::Expired)] = std::numeric_limits<std::int64_t>::max();
  EXPECT_EQ(check_invariants(decode_snapshot(encode_snapshot(busy.state))),
            std::vector<std::string>{"the applications by state do not add up to those ever submitted"});
}

void apply_next(State& state, std::vector<Event> events) {
  apply(state, Frame{.first_seq = state.seq + 1, .events = std::move(events)});
}

TEST(Fold, RefusesAnIdThatIsTaken) {
  const std::vector<std::pair<Seq, Event>> cases{{index_of(kNode), NodeAdded{{.name = "n2"}}},
                                                 {index_of(kShape), ShapeDefined{}},
                                                 {index_of(kJob), AppSubmitted{}},
                                                 {index_of(kRunning), PodAdded{kJob, kShape, pod_named("new")}}};
  for (const auto& [id, event] : cases) {
    Busy busy;
    busy.state.seq = id - 1;
    EXPECT_THROW(apply_next(busy.state, {event}), InvariantViolation) << event_name(event);
  }
}

TEST(Fold, RefusesAHolderOrALimitThatCannotBe) {
  const RunTime minute{std::chrono::minutes(1), std::chrono::minutes(1)};
  const std::vector<std::vector<Event>> cases{
      {HolderSet{"root", Shared(kHolder)}},
      {HolderSet{"root.etl", holder_with([](Holder& h) { h.pod = kRunning; })}},
      {HolderSet{"root.etl", holder_with([](Holder& h) { h.app = kRefused; })}},
      {HolderSet{"root.etl", holder_with([](Holder& h) { h.top_queue = "root.ml"; })}},
      {LimitLowered{kPlaceholder, minute}},
      {LimitLowered{kForeign, minute}},
      {LimitLowered{kRunning, {minute.limit}}},
      {LimitLowered{kRunning, {Duration::max(), Duration::max()}}},
      {LimitLowered{kRunning, minute}, LimitLowered{kRunning, minute}}};
  for (std::size_t index = 0; index < cases.size(); ++index) {
    Busy busy;
    EXPECT_THROW(apply_next(busy.state, cases[index]), InvariantViolation) << index;
  }
}

TEST(Fold, NotesWhenAHolderOrAPodLeaves) {
  Busy busy;
  apply_next(busy.state, {HolderSet{"root.etl", holder_with([](Holder& h) { h.due += Duration(1); })}});
  EXPECT_EQ(busy.leaf.last_holder_left, 0U);

  const Time later(std::chrono::hours(1));
  const Seq first = busy.state.seq + 1;
  apply(busy.state, Frame{.first_seq = first,
                          .time = later,
                          .events = {PodMoved{kPending, PodState::Deleted}, PodMoved{kForeign, PodState::Deleted}}});
  EXPECT_FALSE(busy.leaf.holder);
  EXPECT_EQ(busy.leaf.last_holder_left, first);
  EXPECT_EQ(std::pair(busy.node.last_vacated, busy.root.last_vacated), std::pair(later, Time()));

  apply(busy.state, Frame{.first_seq = first + 2, .time = later, .events = {PodMoved{kRunning, PodState::Failed}}});
  EXPECT_EQ(std::pair(busy.leaf.last_vacated, busy.root.last_vacated), std::pair(later, later));
}

TEST(Fold, GivesPlaceholdersTheLongestRunTimeOfTheirGang) {
  using std::chrono::minutes;
  Busy busy;
  const auto add = [&busy](Event event) {
    apply_next(busy.state, {std::move(event)});
    return busy.state.seq;
  };
  const AppId gang{add(AppSubmitted{Shared(AppSpec{.id = "gang", .gang = Shared(GangSpec())}), "root.etl"})};
  const Pod& placeholder = busy.state.pods.at(PodId{add(PodAdded{gang, kShape, pod_named("member", true)})});
  const auto add_real = [&](const std::string& name, const RunTime& time) {
    PodSpec spec = pod_named(name);
    spec.run_time = time;
    return PodId{add(PodAdded{gang, kShape, spec})};
  };
  EXPECT_EQ(placeholder.run_time(), RunTime());
  add_real("long", {minutes(60), minutes(5)});
  add_real("slow", {minutes(30), minutes(20)});
  EXPECT_EQ(placeholder.run_time(), (RunTime{minutes(60), minutes(20)}));
  const PodId service = add_real("service", {.restarts_always = true});
  EXPECT_EQ(placeholder.run_time(), RunTime{.restarts_always = true});
  add(LimitLowered{service, {minutes(40), minutes(40), true}});
  EXPECT_EQ(placeholder.run_time(), (RunTime{minutes(60), minutes(40)}));
}

TEST(Fold, RefusesWhatItCannotComputeWith) {
  Busy without_interval;
  without_interval.state.scheduler.history_interval = {};
  EXPECT_THROW(apply_next(without_interval.state, {ConfigRefused{}}), InvariantViolation);

  Busy billed_ahead;
  billed_ahead.running.accrued_until += Duration(1);
  const PodMoved late{.pod = kRunning, .to = PodState::Succeeded, .cluster_time = Time(), .late = true};
  EXPECT_THROW(apply_next(billed_ahead.state, {late}), InvariantViolation);

  Busy busy;
  const ShapeDefined huge{Shared(PodShape{.request = {{kMemory, Amount{1} << 65}}})};
  const PodAdded pod{kJob, ShapeId{busy.state.seq + 1}, pod_named("new")};
  EXPECT_THROW(apply_next(busy.state, {huge, pod}), InvariantViolation);
}

}  // namespace
}  // namespace rota
