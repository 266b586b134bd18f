#include "engine/queues/placement.h"

#include <gtest/gtest.h>

#include "engine/config/configuration_reader.h"
#include "engine/projector/state.h"

namespace rota {
namespace {

constexpr std::string_view kQueues = R"(
    queues:
      - name: root
        childtemplate: {maxapplications: 3, resources: {max: {vcore: 4}}, properties: {application.sort.policy: fair}}
        queues:
          - {name: open, submitacl: '*'}
          - {name: ops, adminacl: ' ops'}
          - {name: teams, parent: true, submitacl: ana}
)";

class Cluster {
 public:
  explicit Cluster(const std::string& rules, std::string_view queues = kQueues)
      : partition_(
            read_queues_file("partitions:\n  - placementrules: " + rules + std::string(queues)).config.partition) {
    define(partition_.queues, true);
  }

  void define(const std::vector<QueueConfig>& configs, bool managed = false) {
    for (const QueueConfig& config : configs) {
      Queue& defined = state_.queues[config.path];
      defined.config = Shared(config);
      defined.managed = managed;
      if (config.path != kRootQueue) defined.parent = &queue(parent_path(config.path));
    }
  }

  Queue& queue(std::string_view path) { return state_.queues.at(std::string(path)); }
  Placement place(const AppSpec& app, bool running = false) const {
    return PlacementRules(partition_).place(state_, app, running);
  }

 private:
  Partition partition_;
  State state_;
};

AppSpec asking(std::string queue, std::string user = "ana") {
  return {.name_space = "ns",
          .user = std::move(user),
          .groups = {"dev", "ops"},
          .requested_queue = std::move(queue),
          .parent_queue = "root.Teams"};
}

TEST(Placement, FollowsTheRules) {
  struct Case {
    std::string rules;
    AppSpec app;
    std::string queue_or_reason;
  };
  const std::string then_open = ", {name: fixed, value: open}]";
  const std::string under_teams = "create: true, parent: {name: fixed, value: teams}}";
  const std::vector<Case> cases{
      {"[]", asking("OPEN"), "root.open"},
      {"[]", asking("root.ops"), "root.ops"},
      {"[]", asking(""), "the pod asks for no queue"},
      {"[]", asking("missing"), "root.missing does not exist"},
      {"[]", asking("teams"), "root.teams is a parent queue"},
      {"[{name: provided, " + under_teams + "]", asking("a.b"), "root.teams.a_dot_b"},
      {"[{name: provided, " + under_teams + "]", asking("a", "ben"), "the user 'ben' may not submit to root.teams.a"},
      {"[{name: provided, " + under_teams + then_open, asking("a", "ben"), "root.open"},
      {"[{name: provided, create: true}" + then_open, asking("a b"), "'a b' is not a legal queue name"},
      {"[{name: provided, create: true}" + then_open, asking("root.ops.x"), "since root.ops is a leaf"},
      {"[{name: user, parent: {name: provided}}" + then_open, asking("ops"), "gives root.ops, which is a leaf"},
      {"[{name: tag, value: Namespace, create: true, parent: {name: tag, value: namespace.parentqueue}}]", asking(""),
       "root.teams.ns"},
      {"[{name: fixed, value: ops, filter: {type: Deny, groups: ['^d']}}" + then_open, asking(""), "root.open"},
      {"[{name: fixed, value: ops, filter: {users: [ben, ana]}}" + then_open, asking(""), "root.ops"},
      {"[{name: fixed, value: ops, filter: {users: ['a.*', 'b.*']}}" + then_open, asking("", "a.*"), "root.open"},
      {"[{name: fixed, value: ops, filter: {type: deny}}" + then_open, asking(""), "root.open"},
      {"[{name: provided, create: true}]", asking("@recovery@"), "takes only applications that already run"},
  };
  for (const Case& each : cases) {
    const Placement placement = Cluster(each.rules).place(each.app);
    const bool as_expected = placement.queue.empty() ? placement.reason.ends_with(each.queue_or_reason)
                                                     : placement.queue == each.queue_or_reason;
    EXPECT_TRUE(as_expected) << each.rules << " gave " << placement.queue << ", " << placement.reason;
  }
}

TEST(Placement, FallsBackToTheDefaultQueueAndThenToRecovery) {
  Cluster cluster("[]", "\n    queues: [{name: default, submitacl: '*'}]");
  EXPECT_EQ(cluster.place(asking("missing"), true).queue, "root.default");
  cluster.queue("root.default").draining = true;
  EXPECT_EQ(cluster.place(asking("missing")).queue, "");
  const Placement recovered = cluster.place(asking("not legal"), true);
  EXPECT_EQ(recovered.queue, kRecoveryQueue);
  EXPECT_EQ(recovered.to_define.at(0).path, kRecoveryQueue);
}

TEST(Placement, MakesDynamicQueuesFromTheTemplateAndTheNamespace) {
  Cluster cluster("[{name: provided, create: true}]");
  AppSpec app = asking("root.teams.a.b");
  const std::vector<QueueConfig> made = cluster.place(app).to_define;
  ASSERT_EQ(made.size(), 2U);
  EXPECT_TRUE(made[0] == (QueueConfig{.path = "root.teams.a", .parent = true}));
  EXPECT_TRUE(made[1].quota == (QueueQuota{.max = {{kVcore, 4000}}, .max_applications = 3}));
  EXPECT_EQ(made[1].policy.app_order, AppOrder::Fair);
  cluster.define(made);
  EXPECT_TRUE(cluster.place(app).to_define.empty());

  app.namespace_quota = Shared(QueueQuota{.guaranteed = {{kMemory, 1}}});
  EXPECT_TRUE(cluster.place(app).to_define.at(0).quota ==
              (QueueQuota{.guaranteed = {{kMemory, 1}}, .max_applications = 3}));
  app.requested_queue = "open";
  EXPECT_TRUE(cluster.place(app).to_define.empty());
}

}  // namespace
}  // namespace rota
