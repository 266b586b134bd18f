#pragma once

#include <map>
#include <string>
#include <vector>

#include "engine/projector/apply.h"
#include "replay/log/log_writer.h"
#include "replay/log/retention.h"
#include "replay/reports/reports.h"
#include "tests/storage/scratch.h"

namespace rota {

// A hand-made log with what a simulation seldom has. Times are seconds from 2024-01-01T00:00:00Z.
//
//   0     long (root.etl, 2 cores), victim (root.ml, 1 core) and a placeholder of gang (1 core) start
//   60    the placeholder is deleted
//   100   first waits for root.etl's limit, and at 200 so does second, until it is deleted at 300
//   600   long grows to 3 cores, and at 1200 its label team goes from red to blue
//   3000  a new configuration, and at 3100 one that is refused
//   3600  Rota learns that long ended at 1800; now no node fits first
//   3650  victim is preempted for first, and leaves at 3700, when first starts
//   4000  the last frame
class Night {
 public:
  static constexpr Time kStart = std::chrono::sys_days(std::chrono::year(2024) / 1 / 1);
  static constexpr const char* kOddUser = "=1+1,\"x\"\x1b[2J";

  static Time at(int second) { return kStart + std::chrono::seconds(second); }
  static std::string text_at(int second) { return format_time(at(second)); }

  Night() {
    add(SchedulerAttached{"cluster", "yunikorn"});
    add(configuration(4));
    node_ = NodeId{add(NodeAdded{{.name = "n1", .allocatable = {{kVcore, 8000}}}})};
    const PodId foreign{add(ForeignPodAdded{node_, shape(1), {.uid = "f", .name_space = "team", .name = "foreign"}})};
    start(submit("long", "root.etl", "ana", 2));
    start(submit("victim", "root.ml", "bo", 1));
    const PodId placeholder = submit("gang", "root.etl-2", "bo", 1, true).pod;
    add(PodMoved{placeholder, PodState::Allocated, Cause::Scheduled, node_});
    turn_to(60);
    add(PodMoved{placeholder, PodState::Deleted, Cause::Unused});
    add(PodMoved{foreign, PodState::Succeeded, Cause::Ended});
    queue_up();
    change_things();
    preempt();
    turn_to(4000);
    add(ConfigRefused{""});
    turn_to(4001);
  }

  // Logs one more transition.
  void finish_first() {
    add(PodMoved{jobs_["first"].pod, PodState::Succeeded, Cause::Ended});
    turn_to(4002);
  }

  // Returns the log's new base.
  Seq drop_first_half() {
    return Retention::enforce(*writer, {.max_age = std::chrono::seconds(2000), .archive = scratch / "archive"},
                              at(4000));
  }

  void submit_long_again() {
    submit("long", "root.ml", "cy", 1);
    turn_to(4002);
  }

  // The last sequence number of the frame at that second.
  Seq seq_at(int second) const { return frame_ends_.at(at(second)); }

  std::string report(std::string_view name, const ReportParameters& parameters = {}) const {
    StringOutput output;
    prepare_report(name, parameters, at(5000)).write(LogReader(data), output);
    return output.text();
  }

  // For a test that goes on with the log.
  struct Job {
    AppId app{};
    PodId pod{};
    ShapeId shape{};
  };

  Seq add(Event event) {
    frame_.events.push_back(std::move(event));
    return last_seq(frame_);
  }

  void turn_to(int second) {
    apply(state_, frame_);
    writer->commit(frame_);
    writer->snapshot_if_due(state_);
    frame_ends_[frame_.time] = state_.seq;
    frame_ = {.first_seq = state_.seq + 1, .time = at(second)};
  }

  // As after a failover. It must come first in its frame.
  void leap() {
    frame_.first_seq += Seq{1} << 32;
    add(Gap{"a failover"});
  }

  ShapeId shape(Amount cores) {
    return ShapeId{add(ShapeDefined{Shared(PodShape{.request = {{kVcore, cores * 1000}, {kPods, 1}}})})};
  }

  Job submit(const std::string& id, const std::string& queue, std::string_view user, Amount cores,
             bool placeholder = false) {
    Job job{.shape = shape(cores)};
    const AppSpec spec{.id = id, .name_space = "team", .user = std::string(user), .submitted = frame_.time};
    job.app = AppId{add(AppSubmitted{Shared(spec), queue})};
    const PodSpec pod{.uid = id + queue,
                      .name_space = "team",
                      .name = id + "-0",
                      .labels = {{"team", "red"}},
                      .placeholder = placeholder};
    job.pod = PodId{add(PodAdded{job.app, job.shape, pod})};
    add(AppMoved{job.app, AppState::Accepted, "placed"});
    return jobs_[id] = job;
  }

  void start(const Job& job, const std::string& detail = "") {
    add(PodMoved{job.pod, PodState::Allocated, Cause::Scheduled, node_, detail});
    add(AppMoved{job.app, AppState::Starting, "first pod allocated"});
    add(PodMoved{job.pod, PodState::Bound, Cause::BindConfirmed});
    add(PodMoved{job.pod, PodState::Running, Cause::Started});
    add(AppMoved{job.app, AppState::Running, "a pod runs"});
  }

  Scratch scratch;
  std::filesystem::path data = scratch / "data";
  std::optional<LogWriter> writer{std::in_place, data, LogWriterOptions{.sync = true, .snapshot_interval = 10}};

 private:
  static ConfigAccepted configuration(Amount cores) {
    Configuration config{.text = "max: " + std::to_string(static_cast<int>(cores))};
    config.partition.queues = {{.path = "root", .parent = true},
                               {.path = "root.etl", .quota = {.max = {{kVcore, cores * 1000}}}},
                               {.path = "root.etl-2"},
                               {.path = "root.ml"}};
    return {Shared(config)};
  }

  void complete(const Job& job, Outcome outcome) {
    add(AppMoved{job.app, AppState::Completing, "no pod is left"});
    add(AppMoved{.app = job.app, .to = AppState::Completed, .reason = "timed out", .outcome = outcome});
  }

  void queue_up() {
    for (const auto& [second, id, user] : {std::tuple(100, "first", "bo"), {200, "second", kOddUser}}) {
      turn_to(second);
      const Job job = submit(id, "root.etl", user, 3);
      add(WaitingSet{job.app, job.shape, Shared(Obstacle{WaitReason::QueueLimit, "root.etl", {}, "vcore"})});
    }
    turn_to(300);
    add(PodMoved{jobs_["second"].pod, PodState::Deleted, Cause::ObjectGone});
    complete(jobs_["second"], Outcome::NeverStarted);
    add(AppMoved{jobs_["second"].app, AppState::Expired, "expired"});
  }

  void change_things() {
    turn_to(600);
    const ShapeId larger = shape(3);
    add(PodUpdated{jobs_["long"].pod, larger, {{"team", "red"}}});
    turn_to(1200);
    add(PodUpdated{jobs_["long"].pod, larger, {{"team", "blue"}}});
    turn_to(3000);
    add(configuration(5));
    turn_to(3100);
    add(ConfigRefused{"line 3: no"});
  }

  void preempt() {
    const Job first = jobs_["first"];
    const Job victim = jobs_["victim"];
    turn_to(3600);
    add(PodMoved{.pod = jobs_["long"].pod,
                 .to = PodState::Succeeded,
                 .cause = Cause::Ended,
                 .cluster_time = at(1800),
                 .late = true});
    complete(jobs_["long"], Outcome::Succeeded);
    add(WaitingSet{first.app, first.shape, Shared(Obstacle{.detail = "no node has room"})});
    turn_to(3650);
    add(PodDoomed{victim.pod,
                  Shared(Doom{Cause::Preempted, PreemptionRule::Guarantee, first.pod, "team/first-0", "first"})});
    add(PodMoved{victim.pod, PodState::Terminating, Cause::Preempted});
    turn_to(3700);
    add(PodMoved{victim.pod, PodState::Deleted, Cause::ObjectGone});
    complete(victim, Outcome::Cancelled);
    start(first);
  }

  State state_;
  Frame frame_{.first_seq = 1, .time = kStart};
  NodeId node_{};
  std::map<std::string, Job> jobs_;
  std::map<Time, Seq> frame_ends_;
};

}  // namespace rota
