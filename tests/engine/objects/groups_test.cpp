#include <fmt/core.h>
#include <gtest/gtest.h>

#include <algorithm>

#include "engine/objects/decoder.h"
#include "engine/objects/membership.h"

namespace rota {
namespace {

template <typename T>
T read_as(const std::string& text) {
  return std::get<T>(ObjectDecoder().decode_manifest(kKindOf<T>, parse_yaml(text, "f").at(0), "f"));
}

template <typename T>
T with_spec(std::string_view spec) {
  return read_as<T>(fmt::format("metadata: {{name: g}}\nspec: {}", spec));
}

DeclaredMembership declared_by(std::string_view metadata, std::string_view spec = "") {
  return membership_of(
      read_as<PodObject>(fmt::format("metadata: {{name: p, {}}}\nspec: {{containers: [{{}}], {}}}", metadata, spec)),
      false);
}

TEST(GroupObjects, AMinimumOfZeroOrNoneIsOne) {
  for (const char* spec : {"{}", "null", "{minMember: 0}", "{minMember: null}"}) {
    EXPECT_EQ(with_spec<PluginsGroupObject>(spec).body.terms, GroupTerms{.minimum = 1}) << spec;
    EXPECT_EQ(with_spec<VolcanoGroupObject>(spec).body.terms, GroupTerms{.minimum = 1}) << spec;
  }
  EXPECT_EQ(with_spec<KubernetesGroupObject>("{schedulingPolicy: {gang: {}}}").body.terms.minimum, 1);
  EXPECT_EQ(with_spec<JobObject>("{parallelism: 0}").minimum, 1);
}

TEST(GroupObjects, WhatCannotBeUnderstoodIsNamed) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"{minMember: '4'}", "spec.minMember: must be an integer of 32 bits, without quotes"},
      {"{minMember: 2.5}", "spec.minMember: must be an integer of 32 bits, without quotes"},
      {"{minMember: 4294967297}", "spec.minMember: must be an integer of 32 bits, without quotes"},
      {"{minMember: -1}", "spec.minMember: it is negative"},
      {"[4]", "spec: must be a map"},
      {"{subGroupPolicy: [{name: a}]}", "spec.subGroupPolicy: Rota does not support this"},
      {"{resourceClaims: [{name: a}]}", "spec.resourceClaims: Rota does not support this"},
      {"{parentCompositePodGroupName: a}", "spec.parentCompositePodGroupName: Rota does not support this"},
      {"{subGroupPolicy: []}", ""}};
  for (const auto& [spec, cause] : cases) {
    EXPECT_EQ(with_spec<PluginsGroupObject>(spec).body.terms.unsupported, cause);
    EXPECT_EQ(with_spec<VolcanoGroupObject>(spec).body.terms.unsupported, cause);
  }
  EXPECT_EQ(with_spec<JobObject>("{completions: -2}").unsupported, "spec.completions: it is negative");
  EXPECT_EQ(with_spec<JobSetObject>("{replicatedJobs: 3}").body.unsupported, "spec.replicatedJobs: must be a list");
  EXPECT_EQ(with_spec<LeaderWorkerSetObject>("{leaderWorkerTemplate: x}").body.unsupported,
            "spec.leaderWorkerTemplate: must be a map");
}

TEST(GroupObjects, AnUnreadableOneFromTheServerKeepsItsNameAndPhase) {
  const auto group = std::get<VolcanoGroupObject>(ObjectDecoder().decode(
      Kind::VolcanoGroup,
      R"({"metadata":{"name":"g"},"spec":{"minTaskMember":{"a":"x"}},"status":{"phase":"Inqueue"}})"));
  EXPECT_EQ(group.meta.name, "g");
  EXPECT_EQ(group.phase, "Inqueue");
  EXPECT_FALSE(group.body.terms.is_usable());
}

TEST(GroupObjects, ReadsKubernetesPolicyAndConstraint) {
  EXPECT_TRUE(with_spec<KubernetesGroupObject>("{schedulingPolicy: {basic: {}}}").body.is_basic);
  const auto gang = with_spec<KubernetesGroupObject>(
                        "{schedulingPolicy: {gang: {minCount: 4}}, schedulingConstraints: {topology: [{key: rack}]}}")
                        .body;
  EXPECT_FALSE(gang.is_basic);
  EXPECT_EQ(gang.terms, (GroupTerms{.minimum = 4, .topology = Shared(TopologyRequest{.required = "rack"})}));
  EXPECT_EQ(with_spec<KubernetesGroupObject>("{schedulingConstraints: {topology: [{key: a}, {key: b}]}}")
                .body.terms.unsupported,
            "spec.schedulingConstraints.topology[1]: Rota supports only one constraint");
}

TEST(GroupObjects, ReadsVolcanosTasksQueueAndTiers) {
  const auto terms_of = [](const char* spec) { return with_spec<VolcanoGroupObject>(spec).body.terms; };
  EXPECT_EQ(terms_of("{minMember: 3, minTaskMember: {w: 2, ps: 1}, queue: ml}"),
            (GroupTerms{.minimum = 3, .tasks = {{"ps", 1}, {"w", 2}}, .queue = "ml"}));
  EXPECT_EQ(terms_of("{minMember: 2, minTaskMember: {w: 2, ps: 1}, queue: default}"), GroupTerms{.minimum = 2});
  EXPECT_EQ(terms_of("{networkTopology: {highestTierAllowed: 2}}").topology->required_tier, 2);
  EXPECT_TRUE(terms_of("{networkTopology: {mode: soft, highestTierAllowed: 2}}").topology->prefers_last_level);
  EXPECT_NE(terms_of("{networkTopology: {mode: hard}}").topology->unsupported, "");
  EXPECT_NE(terms_of("{networkTopology: {highestTierName: rack}}").topology->unsupported, "");
}

TEST(GroupObjects, AJobSetCountsThePodsThatRunAtOnce) {
  const JobSetBody set = with_spec<JobSetObject>(R"(
  replicatedJobs:
  - {name: a, template: {spec: {template: {metadata: {annotations: {rota/gang: "true"}}}}}}
  - {name: b, replicas: 3, dependsOn: [{name: a}], template: {spec: {parallelism: 4, completions: 2}}}
  - {name: c, replicas: 2, template: {spec: {parallelism: 0}}})")
                             .body;
  std::string text;
  for (const ReplicatedJob& job : set.jobs) {
    text += fmt::format("{} {} {} {}; ", job.name, job.minimum, job.opts_in, job.depends_on_others);
  }
  EXPECT_EQ(text, "a 1 true false; b 6 false true; c 0 false false; ");
}

TEST(GroupObjects, ALeaderGoesWithItsWorkersOnlyIfItOptsInAndDoesNotPrecedeThem) {
  const auto goes_with_them = [](std::string_view leader, std::string_view policy) {
    return with_spec<LeaderWorkerSetObject>(
               fmt::format("{{startupPolicy: {}, leaderWorkerTemplate: {{leaderTemplate: {}, workerTemplate: "
                           "{{metadata: {{annotations: {{rota/gang: 'true'}}}}}}}}}}",
                           policy, leader))
        .body.leader_goes_with_them;
  };
  EXPECT_TRUE(goes_with_them("null", "LeaderCreated"));
  EXPECT_TRUE(goes_with_them("{metadata: {annotations: {kueue.x-k8s.io/podset-required-topology: rack}}}", "null"));
  EXPECT_FALSE(goes_with_them("{}", "LeaderCreated"));
  EXPECT_FALSE(goes_with_them("null", "LeaderReady"));
}

TEST(GroupObjects, ReadsAFileAsWindowsSavesIt) {
  const auto group =
      read_as<PluginsGroupObject>("\xef\xbb\xbf---\r\n---\r\nmetadata:\r\n  name: g\r\nspec:\r\n  minMember: 4\r\n");
  EXPECT_EQ(group.meta.name, "g");
  EXPECT_EQ(group.body.terms, GroupTerms{.minimum = 4});
}

TEST(Membership, TheFirstSourceWins) {
  const std::string owner = "ownerReferences: [{kind: Job, name: job, uid: u, controller: true}], ";
  const auto name_in = [&](std::string_view labels, std::string_view annotations, std::string_view spec = "") {
    const std::string metadata =
        fmt::format("{}labels: {{{}}}, annotations: {{rota/gang: 'true', {}}}", owner, labels, annotations);
    return declared_by(metadata, spec).membership->claim->name;
  };
  const std::string job_set = "jobset.sigs.k8s.io/jobset-name: set";
  const std::string workers = job_set + ", leaderworkerset.sigs.k8s.io/name: workers";
  const std::string kueue = workers + ", kueue.x-k8s.io/pod-group-name: kueue";
  const std::string plugins = kueue + ", scheduling.x-k8s.io/pod-group: plugins";
  const std::string volcano = "scheduling.k8s.io/group-name: volcano";
  EXPECT_EQ(name_in(plugins, volcano, "schedulingGroup: {podGroupName: own}"), "own");
  EXPECT_EQ(name_in(plugins, volcano), "plugins");
  EXPECT_EQ(name_in(kueue, volcano), "volcano");
  EXPECT_EQ(name_in(kueue, ""), "kueue");
  EXPECT_EQ(name_in(workers, ""), "workers");
  EXPECT_EQ(name_in(job_set, ""), "set");
  EXPECT_EQ(name_in("", ""), "job");
  EXPECT_EQ(name_in(plugins, "yunikorn.apache.org/task-group-name: a"), "");
}

TEST(Membership, SaysWhatItCannotObey) {
  const DeclaredMembership alone = declared_by("annotations: {rota/gang: 'True'}");
  EXPECT_FALSE(alone.membership);
  EXPECT_EQ(alone.warning,
            "rota/gang needs a Job, a JobSet or a LeaderWorkerSet as the owner, so the pod is scheduled alone");
  EXPECT_EQ(declared_by("annotations: {rota/gang: 'yes'}").warning,
            R"(rota/gang takes "true" or "false", not 'yes', so it is ignored)");
  EXPECT_EQ(declared_by("annotations: {rota/gang: 'false'}").warning, "");
  EXPECT_EQ(declared_by(
                "labels: {kueue.x-k8s.io/pod-group-name: g}, annotations: {kueue.x-k8s.io/pod-group-total-count: many}")
                .membership->claim->unsupported,
            "kueue.x-k8s.io/pod-group-total-count must be a whole number, not 'many'");
  EXPECT_NE(declared_by("", "workloadRef: {name: w}").membership->claim->unsupported, "");
}

TEST(Membership, RanksGoByJobAndThenByIndex) {
  const auto rank_of = [](std::string_view job, std::string_view index) {
    return declared_by(fmt::format("labels: {{scheduling.x-k8s.io/pod-group: g, jobset.sigs.k8s.io/job-index: '{}', "
                                   "batch.kubernetes.io/job-completion-index: '{}'}}",
                                   job, index))
        .membership->rank;
  };
  const std::vector ranks{rank_of("0", "x"),          rank_of("0", "0"), rank_of("0", "9"), rank_of("0", "10"),
                          rank_of("0", "2147483647"), rank_of("1", ""),  rank_of("1", "0")};
  EXPECT_EQ(std::ranges::adjacent_find(ranks, std::greater_equal()), ranks.end());
}

}  // namespace
}  // namespace rota
