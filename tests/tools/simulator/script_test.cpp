#include "tools/simulator/script.h"

#include <fmt/core.h>
#include <gtest/gtest.h>

#include "tests/harness/shorthand.h"
#include "tests/tools/simulator/scripts.h"

namespace rota {
namespace {

using namespace std::chrono_literals;

std::string pod_with(const std::string& annotations, const std::string& container = "{}") {
  return "kind: Pod\nmetadata:\n  name: p\n  annotations: {" + annotations +
         "}\nspec:\n  schedulerName: yunikorn\n  containers: [" + container + "]\n";
}

TEST(Script, NamesTheFileLineAndCause) {
  expect_refusals(
      {{"just words", "f.yaml:1: this is not a Kubernetes object"},
       {"---\nmetadata: {name: x}", "f.yaml:2: the object has no kind"},
       {"kind: Node", "f.yaml:1: "},
       {"kind: Job\nmetadata: {name: j}", "f.yaml:1: spec.template.spec is missing"},
       {pod_with("rota/count: many"), "f.yaml:4: rota/count takes a whole number from 0 to 1000000, not 'many'"},
       {pod_with("rota/count: '-1'"), "f.yaml:4: rota/count takes"},
       {pod_with("rota/count: '1000001'"), "f.yaml:4: rota/count takes"},
       {pod_with("rota/count: '600000'") + "---\n" + pod_with("rota/count: '600000'"),
        "f.yaml:9: the files ask for more than 1000000 objects"},
       {pod_with("rota/run-for: soon"), "f.yaml:4: rota/run-for takes a duration"},
       {pod_with(R"(rota/run-for: "a\nb")"),
        R"(f.yaml:4: rota/run-for takes a duration such as 30s or 1h30m, up to 36500d, not 'a\x0ab')"},
       {pod_with("rota/submit-at: -1s"), "f.yaml:4: rota/submit-at takes a duration"},
       {pod_with("rota/submit-at: 2s, rota/delete-at: 1s"), "f.yaml:4: rota/delete-at is before rota/submit-at"},
       {pod_with("rota/result: Lost"), "f.yaml:4: rota/result takes Succeeded or Failed, not 'Lost'"},
       {pod_with("rota/end-reason: no memory"), "f.yaml:4: rota/end-reason takes one word such as OOMKilled"},
       {pod_with("rota/exit-code: '256'"), "f.yaml:4: rota/exit-code takes a whole number from 0 to 255"},
       {pod_with("rota/result: Succeeded, rota/exit-code: '1'"), "f.yaml:4: rota/exit-code must be 0 for a pod that"},
       {pod_with("rota/created-by: nobody"),
        "f.yaml:1: rota/created-by names the pod default/nobody, which no file has"},
       {pod_with("", "{resources: {requests: {cpu: lots}}}"), "f.yaml:7: "},
       {pod_with("") + "  priorityClassName: high", "f.yaml:1: no file has the PriorityClass high"}});
}

TEST(Script, NotesWhatItSkips) {
  const Script script = script_of(R"(kind: List
items:
  - {kind: Service, metadata: {name: s}}
  - {apiVersion: batch.volcano.sh/v1alpha1, kind: Job, metadata: {name: v}}
  - {kind: Pod, metadata: {name: waits}, spec: {containers: [{}]}}
  - {kind: ConfigMap, metadata: {name: other}}
  - {kind: Node, metadata: {name: node, annotations: {rota/run-for: 1s}}}
  - {kind: Pod, metadata: {name: placed}, spec: {nodeName: node, containers: [{}]}}
)");
  EXPECT_EQ(script.submissions.size(), 2);
  ASSERT_EQ(script.notes.size(), 5);
  EXPECT_EQ(script.notes[0], "f.yaml:3: skipped Service s: the built-in cluster has no such kind");
  EXPECT_EQ(script.notes[4], "f.yaml:7: the annotation rota/run-for has no effect here");
}

TEST(Script, NotesEachNodeThatNoFileHas) {
  const std::string cluster = "node one\nnode many count=2\nnamespace team\n";
  for (const std::string node : {"one", "many-0", "many-1"}) {
    EXPECT_TRUE(script_of(from_shorthand(fmt::format("{}pod p node={}", cluster, node))).notes.empty()) << node;
  }
  for (const std::string node : {"one-0", "many", "many-2", "many-01", "many-x", "team"}) {
    const Script script = script_of(from_shorthand(fmt::format("{}pod p node={}", cluster, node)));
    ASSERT_EQ(script.notes.size(), 1) << node;
    EXPECT_TRUE(script.notes[0].ends_with(fmt::format("no file has the node {}, so the pod is never taken in", node)));
  }
}

TEST(Script, TakesAsCreatorAnyPodThatMayComeToExist) {
  const auto refusal = [](const std::string& creator) {
    return refusal_of([&] { script_of(from_shorthand("pod d count=2\njob j count=2\npod e created-by=" + creator)); });
  };
  for (const char* creator : {"d-1", "j-1-0"}) EXPECT_EQ(refusal(creator), "accepted");
  for (const char* creator : {"d", "d-2", "j", "jj-0"}) {
    EXPECT_TRUE(refusal(creator).ends_with(fmt::format("the pod default/{}, which no file has", creator))) << creator;
  }
}

TEST(Script, KnowsTheCopiesOfAPriorityClass) {
  const std::string pod = from_shorthand("class high value=7 count=2") + "\n---\n" + pod_with("");
  EXPECT_EQ(script_of(pod + "  priorityClassName: high-1").submissions.size(), 2);
  EXPECT_TRUE(refusal_of([&] { script_of(pod + "  priorityClassName: high"); }).ends_with("the PriorityClass high"));
}

TEST(Script, ReadsSuspendHoweverItIsWritten) {
  const auto job_with = [](const std::string& value) {
    return "kind: Job\nmetadata: {name: j}\nspec:\n  template: {spec: {schedulerName: yunikorn, containers: [{}]}}\n"
           "  suspend: " +
           value;
  };
  const auto is_suspended = [&](const std::string& value) {
    return std::get<JobManifest>(script_of(job_with(value)).submissions.at(0).manifest).suspended;
  };
  for (const char* value : {"true", "'true'", "yes"}) EXPECT_TRUE(is_suspended(value)) << value;
  for (const char* value : {"false", "'false'", ""}) EXPECT_FALSE(is_suspended(value)) << value;
  expect_refusals({{job_with("later"), "f.yaml:5: suspend takes true or false, not 'later'"}});
}

TEST(Script, NotesOnlyATimeLimitThatItCannotRead) {
  const Script script = script_of(from_shorthand("pod fine limit=2h\njob also-fine limit=1h\npod odd limit=soon"));
  ASSERT_EQ(script.notes.size(), 1);
  EXPECT_NE(script.notes[0].find("rota/time-limit is ignored"), std::string::npos) << script.notes[0];
}

TEST(Script, LeavesAListedJobToMakeItsOwnPods) {
  const Script script =
      script_of(from_shorthand("job j\npod j-x7\n  metadata: {ownerReferences: [{kind: Job, name: j}]}"));
  ASSERT_EQ(script.submissions.size(), 1);
  EXPECT_TRUE(std::holds_alternative<JobManifest>(script.submissions[0].manifest));
}

TEST(Script, TakesTheRunTimeFromSleep) {
  const std::vector<std::pair<std::string, std::optional<Duration>>> cases{
      {"{command: [sleep, '30']}", 30s},
      {"{command: [/bin/sleep], args: ['1.5']}", 1500ms},
      {"{command: [sh, -c, 'sleep 2m']}", 2min},
      {"{command: [sleep, '5']}, {command: [sleep, '9']}", 9s},
      {"{command: [sleep, '5']}, {command: [serve]}", std::nullopt},
      {"{command: [sleep, infinity]}", std::nullopt},
      {"{command: [sh, -c, 'while true; do sleep 1; done']}", std::nullopt}};
  for (const auto& [containers, length] : cases) {
    EXPECT_EQ(pod_of(script_of(pod_with("", containers)).submissions.at(0).manifest)->conduct->run_for, length)
        << containers;
  }
}

TEST(Script, HasOneDigestHoweverTheFileIsSaved) {
  const std::string digest = script_of("kind: Node\nmetadata:\n  name: a\n").digest;
  EXPECT_EQ(script_of("\xEF\xBB\xBF---\r\n---\r\nkind: Node\r\nmetadata:\r\n  name: a # One.\r\n").digest, digest);
  EXPECT_EQ(script_of(R"({"kind": "List", "items": [{"kind": "Node", "metadata": {"name": "a"}}]})").digest, digest);
  EXPECT_NE(script_of("kind: Node\nmetadata:\n  name: b\n").digest, digest);
}

}  // namespace
}  // namespace rota
