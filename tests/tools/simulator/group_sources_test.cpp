#include <fmt/core.h>
#include <gtest/gtest.h>

#include "tests/harness/shorthand.h"
#include "tests/harness/world.h"
#include "tests/tools/simulator/scripts.h"

// The built-in cluster's PodGroups, Indexed Jobs, JobSets and LeaderWorkerSets, and the phase that Rota gives
// Volcano's.

namespace rota {
namespace {

using namespace std::chrono_literals;

std::string gang_template(std::string_view annotations = "rota/run-for: 10s") {
  return fmt::format(
      "{{metadata: {{annotations: {{rota/gang: 'true', {}}}}}, "
      "spec: {{schedulerName: yunikorn, containers: [{{resources: {{requests: {{cpu: 1}}}}}}]}}}}",
      annotations);
}

std::string replicated_job(std::string_view head, std::string_view spec = "",
                           const std::string& pod = gang_template()) {
  return fmt::format("  - {{{}, template: {{spec: {{template: {}, {}}}}}}}\n", head, pod, spec);
}

std::string job_set(const std::string& jobs, std::string_view rest = "") {
  return fmt::format(
      "apiVersion: jobset.x-k8s.io/v1alpha2\nkind: JobSet\nmetadata: {{name: s}}\nspec:\n  {}\n  replicatedJobs:\n{}",
      rest, jobs);
}

std::string worker_set(std::string_view spec, std::string_view group) {
  return fmt::format(
      "apiVersion: leaderworkerset.x-k8s.io/v1\nkind: LeaderWorkerSet\nmetadata: {{name: l}}\n"
      "spec: {{{}, leaderWorkerTemplate: {{{}, workerTemplate: {}}}}}\n",
      spec, group, gang_template(""));
}

std::string beside_a_node(const std::string& manifests) {
  return from_shorthand("node n cpu=8") + "\n---\n" + manifests;
}

// Each object's name, and the value of that label.
std::string listing(World& world, Kind kind, std::string_view label = "") {
  std::string text;
  for (const Object& object : world.cluster().list(kind).objects) {
    const Metadata& meta = metadata_of(object);
    text += fmt::format("{}{}{} ", meta.name, label.empty() ? "" : "=", meta.labels.get(label));
  }
  return text;
}

TEST(GroupSources, APodGroupsKindFollowsFromItsApiVersion) {
  const Script script = script_of(R"(
- {apiVersion: scheduling.k8s.io/v1alpha2, kind: PodGroup, metadata: {name: a}}
- {apiVersion: scheduling.x-k8s.io/v1alpha1, kind: PodGroup, metadata: {name: a}}
- {apiVersion: scheduling.volcano.sh/v1beta1, kind: PodGroupList, items: [{metadata: {name: a}}]}
- {apiVersion: scheduling.run.ai/v2alpha2, kind: PodGroup, metadata: {name: a}}
- {apiVersion: batch.volcano.sh/v1alpha1, kind: Job, metadata: {name: a}})");
  std::vector<Kind> kinds;
  kinds.reserve(script.submissions.size());
  for (const Submission& each : script.submissions) kinds.push_back(kind_of(std::get<Object>(each.manifest)));
  EXPECT_EQ(kinds, (std::vector{Kind::KubernetesGroup, Kind::PluginsGroup, Kind::VolcanoGroup}));
  EXPECT_EQ(script.notes.size(), 2);
}

TEST(GroupSources, RefusesWhatTheApiServerWould) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"kind: PodGroup\nmetadata: {name: g}", "f.yaml:1: the PodGroup needs an apiVersion, which says whose it is"},
      {job_set(replicated_job("name: a", "completionMode: indexed")),
       "f.yaml:7: completionMode takes Indexed or NonIndexed, not 'indexed'"},
      {job_set(replicated_job("name: a", "parallelism: 2")),
       "f.yaml:7: an Indexed Job that states parallelism needs completions too"},
      {job_set(replicated_job("name: a") + replicated_job("name: a")),
       "f.yaml:8: a replicated job needs a name of its own"},
      {job_set(replicated_job("name: a, dependsOn: [{name: a, status: Ready}]")),
       "f.yaml:7: dependsOn names 'a', which is no earlier replicated job"},
      {job_set(replicated_job("name: a, replicas: 1000000", "completions: 1000000")),
       "f.yaml:1: the files ask for more than 1000000 objects"},
      {job_set(replicated_job("name: a"), "successPolicy: {operator: any}"),
       "f.yaml:5: operator takes All or Any, not 'any'"},
      {job_set(replicated_job("name: a"), "successPolicy: {targetReplicatedJobs: [b]}"),
       "f.yaml:5: targetReplicatedJobs names 'b', which is no replicated job"},
      {job_set(replicated_job("name: a"), "successPolicy: {targetReplicatedJobs: a}"),
       "f.yaml:5: targetReplicatedJobs is no list"},
      {job_set(replicated_job("name: a"), "startupPolicy: {startupPolicyOrder: inOrder}"),
       "f.yaml:5: startupPolicyOrder takes AnyOrder or InOrder, not 'inOrder'"},
      {job_set(replicated_job("name: a"), "suspend: later"), "f.yaml:5: suspend takes true or false, not 'later'"},
      {worker_set("startupPolicy: Ready", "size: 2"),
       "f.yaml:4: startupPolicy takes LeaderCreated or LeaderReady, not 'Ready'"},
      {worker_set("replicas: 1", "restartPolicy: Never"),
       "f.yaml:4: restartPolicy takes RecreateGroupOnPodRestart, RecreateGroupAfterStart, None or Default, not "
       "'Never'"},
      {worker_set("replicas: 1", "size: 0"), "f.yaml:4: size counts the leader, so it is at least 1"}};
  for (const auto& each : cases) EXPECT_EQ(refusal_of([&] { script_of(each.first); }), each.second);
}

TEST(GroupSources, AListingMakesNothingTwice) {
  const std::string pod_spec = "spec: {schedulerName: yunikorn, containers: [{}]}";
  const Script script = script_of(fmt::format(R"({}---
{}---
- {{kind: Job, metadata: {{name: s-a-0, ownerReferences: [{{kind: JobSet, name: s}}]}}, spec: {{template: {{{}}}}}}}
- {{kind: Pod, metadata: {{name: s-a-0-x, ownerReferences: [{{kind: Job, name: s-a-0}}]}}, {}}}
- {{kind: Pod, metadata: {{name: l-0, labels: {{leaderworkerset.sigs.k8s.io/name: l}}}}, {}}})",
                                              job_set(replicated_job("name: a")), worker_set("replicas: 2", "size: 2"),
                                              pod_spec, pod_spec, pod_spec));
  EXPECT_EQ(script.notes.size(), 2);
  World world(script, {});
  EXPECT_EQ(listing(world, Kind::Pod), "l-0 s-a-0-0 ");
  EXPECT_EQ(listing(world, Kind::LeaderWorkerSet), "l ");
}

TEST(GroupSources, AnEmptyChoiceIsTheDefault) {
  World world(beside_a_node("kind: Job\nmetadata: {name: j}\nspec: {completionMode: '', template: " +
                            gang_template("rota/run-for: 1m") + "}"));
  world.run_until(1s);
  EXPECT_EQ(listing(world, Kind::Pod, "batch.kubernetes.io/job-completion-index"), "j-0= ");
}

TEST(GroupSources, AnIndexedJobMakesALostIndexAgain) {
  World world(beside_a_node(
      "kind: Job\nmetadata: {name: j}\nspec: {completionMode: Indexed, parallelism: 2, completions: 3, template: " +
      gang_template("rota/run-for: 1m") + "}"));
  world.run_until(1s);
  world.cluster().evict("default", "j-0");
  world.run();
  EXPECT_EQ(listing(world, Kind::Pod, "batch.kubernetes.io/job-completion-index"), "j-0-1=0 j-1=1 j-2=2 ");
  world.cluster().remove(Kind::Job, "default", "j");
  EXPECT_EQ(listing(world, Kind::Pod), "");
}

TEST(GroupSources, AJobSetsJobsWaitForWhatTheyDependOn) {
  World world(beside_a_node(job_set(
      replicated_job("name: a, replicas: 2") + replicated_job("name: b, dependsOn: [{name: a, status: Ready}]") +
          replicated_job("name: c, dependsOn: [{name: a, status: Complete}]", "parallelism: 2, completions: 2"),
      "ttlSecondsAfterFinished: 5")));
  EXPECT_EQ(listing(world, Kind::Pod, "jobset.sigs.k8s.io/job-index"), "s-a-0-0=0 s-a-1-0=1 ");
  world.run_until(1s);
  EXPECT_EQ(listing(world, Kind::Job), "s-a-0 s-a-1 s-b-0 ");
  world.run_until(11s);
  EXPECT_EQ(world.pod("s-c-0-1").state, PodState::Running);
  world.run();
  EXPECT_EQ(world.app("default.s").outcome, Outcome::Succeeded);
  EXPECT_EQ(listing(world, Kind::JobSet) + listing(world, Kind::Job) + listing(world, Kind::Pod), "");
}

TEST(GroupSources, AJobSetStartsInOrderAndEndsWithItsTarget) {
  World world(beside_a_node(job_set(
      replicated_job("name: a", "", gang_template("")) + replicated_job("name: b"),
      "startupPolicy: {startupPolicyOrder: InOrder}\n  successPolicy: {operator: All, targetReplicatedJobs: [b]}")));
  EXPECT_EQ(listing(world, Kind::Job), "s-a-0 ");
  world.run();
  EXPECT_EQ(listing(world, Kind::Pod), "s-b-0-0 ");
}

TEST(GroupSources, AJobSetStartsOverAsOftenAsItMay) {
  World world(beside_a_node(
      job_set(replicated_job("name: a", "", gang_template("")) +
                  replicated_job("name: b", "backoffLimit: 0", gang_template("rota/run-for: 10s, rota/result: Failed")),
              "failurePolicy: {maxRestarts: 2}")));
  world.run_until(15s);
  EXPECT_EQ(listing(world, Kind::Pod, "jobset.sigs.k8s.io/restart-attempt"), "s-a-0-0=1 s-b-0-0=1 ");
  world.run();
  EXPECT_EQ(listing(world, Kind::Pod, "jobset.sigs.k8s.io/restart-attempt"), "s-b-0-0=2 ");
}

TEST(GroupSources, ALeaderWorkerSetMakesAGroupAnewAndScalesDown) {
  World world(beside_a_node(worker_set("replicas: 2, startupPolicy: LeaderReady", "size: 3")));
  EXPECT_EQ(listing(world, Kind::Pod), "l-0 l-1 ");
  world.run();
  EXPECT_EQ(listing(world, Kind::Pod, "leaderworkerset.sigs.k8s.io/worker-index"),
            "l-0=0 l-0-1=1 l-0-2=2 l-1=0 l-1-1=1 l-1-2=2 ");
  const auto uid_of = [&](const char* name) { return world.cluster().find_pod("default", name)->meta.uid; };
  const std::string sibling = uid_of("l-0-2");
  const std::string stranger = uid_of("l-1-2");
  world.cluster().evict("default", "l-0-1");
  world.run();
  EXPECT_NE(uid_of("l-0-2"), sibling);
  EXPECT_EQ(uid_of("l-1-2"), stranger);
  world.apply(worker_set("replicas: 1, startupPolicy: LeaderReady", "size: 3"));
  world.run();
  EXPECT_EQ(listing(world, Kind::Pod), "l-0 l-0-1 l-0-2 ");
  EXPECT_EQ(world.pod("l-0-2").state, PodState::Running);
  world.cluster().remove(Kind::LeaderWorkerSet, "default", "l");
  world.run();
  EXPECT_EQ(listing(world, Kind::Pod), "");
}

TEST(GroupSources, TheManualsRecipesStartWholeOrNotAtAll) {
  const std::string page = load_manifest_files({"docs/gangs.md"}).front().text;
  for (const auto& [kind, size] : {std::pair("Job", 4), {"JobSet", 8}, {"LeaderWorkerSet", 4}}) {
    const std::size_t start = page.find("apiVersion", page.find(fmt::format("### {}\n", kind)));
    World world(page.substr(start, page.find("```", start) - start));
    const auto placed_with_room_for = [&world](int pods) {
      world.apply(from_shorthand(fmt::format("node n pods={}", pods)));
      world.run_for(1s);
      return std::ranges::count_if(world.state().pods, [](const auto& each) { return is_holding(each.second.state); });
    };
    EXPECT_EQ(placed_with_room_for(size - 1), 0) << kind;
    EXPECT_EQ(placed_with_room_for(size), size) << kind;
  }
}

TEST(GroupSources, TheExampleRunsItsJobsInTurn) {
  World world(read_script(load_manifest_files({"examples/training.yaml"}), "yunikorn", "yunikorn", {"volcano"}),
              {.loop = {.also_served = {"volcano"}}});
  world.run_until(9min);
  EXPECT_EQ(world.pod("mpi-worker-0").state, PodState::Pending);
  world.run();
  for (const char* app : {"default.tune", "default.mpi", "default.pretrain"}) {
    EXPECT_EQ(world.app(app).outcome, Outcome::Succeeded) << app;
  }
}

class VolcanoPhase : public testing::Test {
 protected:
  void start(const LoopOptions& loop) {
    const std::string group =
        "apiVersion: scheduling.volcano.sh/v1beta1\nkind: PodGroup\nmetadata: {name: g}\nspec: {minMember: 2}";
    world_ = std::make_unique<World>(beside_a_node(group), WorldOptions{.loop = loop});
    world_->on_effect = [this](const Action& action) {
      if (const auto* change = std::get_if<SetGroupPhase>(&action)) written_ += change->phase + ' ';
      if (std::holds_alternative<Notice>(action) && std::get<Notice>(action).severity == Severity::Warning) ++warnings_;
    };
  }
  void add_members() {
    const std::string pods =
        from_shorthand("pod p count=2 run-for=1h scheduler=volcano annotation:scheduling.k8s.io/group-name=g");
    world_->cluster().play(read_script_part({{"f", pods}}, "yunikorn", "yunikorn", {"volcano"}));
  }
  template <typename Write>
  void spoil(Mishap mishap, int times) {
    world_->connection().mishap_of = [mishap, times](const Action& action) mutable {
      return std::holds_alternative<Write>(action) && times-- > 0 ? std::optional(mishap) : std::nullopt;
    };
  }
  std::string phase() const {
    return std::get<VolcanoGroupObject>(world_->cluster().list(Kind::VolcanoGroup).objects.at(0)).phase;
  }

  std::unique_ptr<World> world_;
  std::string written_;
  int warnings_ = 0;
};

TEST_F(VolcanoPhase, IsInqueueAtOnceAndRunningWhenTheMinimumIsBound) {
  start({.also_served = {"volcano"}});
  world_->run();
  EXPECT_EQ(phase(), "Inqueue");
  spoil<BindPod>({Fault::Delay, 5s}, 1);
  add_members();
  world_->run_for(4s);
  EXPECT_EQ(phase(), "Inqueue");
  world_->run_for(2s);
  EXPECT_EQ(phase(), "Running");
  world_->restart();
  world_->run();
  EXPECT_EQ(written_, "Inqueue Running ");
}

TEST_F(VolcanoPhase, IsLeftToOthersUnlessRotaSchedulesForThatName) {
  for (const LoopOptions& loop : {LoopOptions{}, LoopOptions{.also_served = {"volcano"}, .observe = true}}) {
    start(loop);
    world_->run();
    EXPECT_EQ(phase(), "");
  }
}

TEST_F(VolcanoPhase, IsWrittenAgainAfterAFailure) {
  for (const Fault fault : {Fault::Fail, Fault::Conflict, Fault::LoseReply, Fault::Refuse}) {
    start({.scheduler_name = "volcano"});
    spoil<SetGroupPhase>({fault}, 3);
    warnings_ = 0;
    world_->run();
    EXPECT_EQ(phase(), "Inqueue");
    EXPECT_EQ(warnings_, fault == Fault::Refuse ? 1 : 0);
  }
}

TEST_F(VolcanoPhase, WaitsForItsKindAndCatchesUp) {
  start({.also_served = {"volcano"}});
  world_->cluster().set_absence(Kind::VolcanoGroup, Absence::Forbidden);
  add_members();
  world_->run();
  EXPECT_EQ(world_->pod("p-0").state, PodState::Pending);
  EXPECT_EQ(written_, "");
  world_->cluster().set_absence(Kind::VolcanoGroup, Absence::None);
  world_->run();
  EXPECT_EQ(phase(), "Running");
}

}  // namespace
}  // namespace rota
