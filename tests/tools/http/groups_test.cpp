// Pod groups and topology in REST and the metrics.

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <boost/algorithm/string/replace.hpp>

#include "tests/harness/shorthand.h"
#include "tests/replay/audit/racks.h"
#include "tests/tools/http/served.h"

namespace rota {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;

std::string app_in(Served& served, std::string_view id) {
  return served.get(fmt::format("/ws/v1/partition/default/application/{}", id)).body;
}

TEST(Topology, GivesBothFiguresOfEachPlacement) {
  const std::tuple<std::string, int, int, double> cases[] = {
      {group_in_racks(3, "required"), 1, 0, 5.0 / 9},
      {group_in_racks(5, "preferred"), 2, 0, 3.0 / 7},
      {group_in_racks(8, "preferred"), 3, 1, 1},
  };
  for (const auto& [group, span, excess, fraction] : cases) {
    Served served(from_shorthand(four_racks() + group));
    served.world.run_until(2s);
    EXPECT_THAT(app_in(served, "default.train"),
                HasSubstr(fmt::format(R"({{"level":"net/rack","span":{},"excess":{}}}])", span, excess)));
    const std::string metrics = served.get("/metrics").body;
    const std::pair<std::string, std::string> figures[] = {
        {served.get("/rota/v1/overview").body, R"("level":"net/rack","resource":"nvidia.com/gpu","fraction":)"},
        {metrics, R"(rota_topology_fragmentation{level="net/rack",resource="nvidia.com/gpu"} )"}};
    for (const auto& [text, lead] : figures) {
      ASSERT_THAT(text, HasSubstr(lead));
      EXPECT_NEAR(std::stod(text.substr(text.find(lead) + lead.size())), fraction, 1e-6);
    }
    for (const auto& [name, value] : {std::pair("span", span), std::pair("excess", excess)}) {
      EXPECT_THAT(metrics,
                  HasSubstr(fmt::format("rota_queue_topology_{}{{queue=\"root.default\",level=\"net/rack\"}} {}\n",
                                        name, value)));
    }
  }
}

TEST(Topology, IsAReasonToWait) {
  Served served(from_shorthand(four_racks() + group_in_racks(5, "required")));
  served.world.run_until(5s);
  EXPECT_EQ(at(served.json("/rota/v1/overview"), "waiting.Topology").text, "5");
  EXPECT_THAT(served.get("/rota/v1/apps?reason=topology").body, HasSubstr("default.train"));
  EXPECT_THAT(served.get("/metrics").body, HasSubstr(R"(waiting_pods{queue="root.default",reason="Topology"} 5)"));
}

TEST(PodGroups, ShowWhenTheyAreBrokenAndWhatTheyHold) {
  Served served(from_shorthand(R"(node n cpu=1 count=2
pod mpi group=mpi:2
pod fails group=mpi:2 run-for=10s result=Failed
pod again group=mpi:2 at=30s
)"));
  served.world.run_until(20s);
  EXPECT_THAT(
      app_in(served, "default.mpi"),
      testing::AllOf(HasSubstr(R"("brokenGang":"default/mpi runs without 1 of its 2 members")"),
                     HasSubstr(R"("source":"Kueue","minimum":2,"standing":1,"pending":0,"succeeded":0,"broken":true)"),
                     HasSubstr(R"("until":1767225670100000000,"node":"n-1")"),
                     HasSubstr(R"("podGroup":"default/mpi","extra":false)")));
  const YamlNode node = served.json("/ws/v1/partition/default/node/n-1");
  EXPECT_EQ(at(node, "held.vcore").text, "1000");
  EXPECT_EQ(at(node, "holds.0.application").text, "default.mpi");
  EXPECT_THAT(served.get("/metrics").body, HasSubstr(R"(rota_queue_broken_gangs{queue="root.default"} 1)"));

  served.world.run_until(40s);
  EXPECT_THAT(app_in(served, "default.mpi"), testing::Not(HasSubstr("brokenGang")));
  EXPECT_THAT(served.get("/metrics").body, HasSubstr(R"(rota_queue_broken_gangs{queue="root.default"} 0)"));
}

TEST(PodGroups, WithoutTheirObjectAreInNoQueueAndUpsetNoRoute) {
  Served served(from_shorthand("node n\npod mpi count=2 group=mpi user=ana\npodgroup mpi minimum=2 at=1m\n"));
  served.world.run_until(30s);
  const std::pair<const char*, std::string> parts[] = {
      {":partition", "default"},
      {":queue", "root"},
      {":application", "default.mpi"},
      {":node", "n"},
      {":name", "ana"},
      {":state", "active"},
      {":instance", std::to_string(index_of(served.world.app("default.mpi").id))}};
  for (const RouteInfo& route : served.api->routes()) {
    std::string target(route.pattern);
    if (route.method != "GET" || target.ends_with("stream")) continue;
    for (const auto& [part, value] : parts) boost::replace_all(target, part, value);
    EXPECT_LT(served.get(target).status, 500) << target;
  }
  EXPECT_THAT(app_in(served, "default.mpi"), testing::AllOf(HasSubstr(R"("queueName":"","applicationState":"New")"),
                                                            HasSubstr("default/mpi does not exist")));
  EXPECT_EQ(at(served.json("/rota/v1/apps?state=waiting"), "total").text, "1");
  EXPECT_EQ(at(served.json("/rota/v1/apps?queue=root"), "total").text, "0");
  EXPECT_THAT(served.get("/metrics").body, HasSubstr("rota_unplaced_pods 2\n"));

  served.world.run_until(2min);
  EXPECT_EQ(at(served.json("/rota/v1/apps?search=root.default"), "total").text, "1");
  EXPECT_THAT(served.get("/metrics").body, HasSubstr("rota_unplaced_pods 0\n"));
  EXPECT_THAT(served.get("/ws/v1/events/batch").body,
              testing::ContainsRegex(R"("objectID":"root.default"[^}]*"referenceID":"default.mpi")"));
}

}  // namespace
}  // namespace rota
