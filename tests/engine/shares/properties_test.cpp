#include <fmt/core.h>
#include <gmock/gmock.h>

#include <algorithm>

#include "engine/config/configuration_reader.h"
#include "engine/model/hours.h"

namespace rota {
namespace {

using namespace std::chrono_literals;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

// Root, with the leaf root.a.
ConfigReading read_properties_of(std::string_view root, std::string_view leaf = "", std::string_view model = "") {
  return read_queues_file(
      fmt::format("partitions: [{{name: default, queues: [{{name: root, properties: {{{}}}, "
                  "childtemplate: {{properties: {{{}}}}}, "
                  "queues: [{{name: a, properties: {{{}}}}}]}}]}}]",
                  root, model, leaf));
}

const QueuePolicy& policy_of_root(const ConfigReading& reading) { return reading.config.partition.queues.at(0).policy; }
const QueuePolicy& policy_of_leaf(const ConfigReading& reading) { return reading.config.partition.queues.at(1).policy; }

TEST(ShareProperties, ReadHoursInTheUnitsThatPeopleCount) {
  const ConfigReading reading = read_properties_of(
      "rota.budget: ' nvidia.com/gpu@Tesla-T4 = 1000, cpu=0.5,memory=2', rota.budget.warn-at: 92.5%");
  EXPECT_THAT(reading.warnings, IsEmpty());
  const BudgetPolicy& budgets = *policy_of_root(reading).budgets;
  EXPECT_TRUE(budgets.limits == (Resources{{"nvidia.com/gpu@Tesla-T4", 3'600'000'000},
                                           {kVcore, 1'800'000'000},
                                           {kMemory, Amount{7'200'000} << 30}}));
  EXPECT_EQ(budgets.terms.warn_at, 9250);
}

TEST(ShareProperties, ChildrenInheritAllButTheHours) {
  const ConfigReading reading = read_properties_of(
      "rota.fairshare.half-life: 7d, rota.fairshare.users: true, rota.fairshare.resources: 'vcore, a.io/b', "
      "rota.budget: vcore=1, rota.budget.per-user: vcore=2, rota.budget.user.Ana.B@x.io: vcore=3, "
      "rota.budget.period: Week, rota.budget.warn-at: 50, rota.budget.action: warn");
  EXPECT_THAT(reading.warnings, IsEmpty());
  EXPECT_TRUE(policy_of_root(reading).budgets->users ==
              std::vector<UserBudget>({{"Ana.B@x.io", {{kVcore, 3 * one_hour_of(kVcore)}}}}));
  const QueuePolicy& leaf = policy_of_leaf(reading);
  EXPECT_TRUE(*leaf.fair_share == (FairShare{168h, true, {"vcore", "a.io/b"}}));
  EXPECT_TRUE(*leaf.budgets == (BudgetPolicy{.terms = {BudgetPeriod::Week, 5000, BudgetAction::Warn}}));
  EXPECT_FALSE(reading.config.partition.queues.at(1).properties.find("rota.budget"));
}

TEST(ShareProperties, AnUnusableValueIsNamedAndLeavesTheDefault) {
  const std::vector<std::pair<std::string, std::vector<std::string>>> unusable{
      {"rota.fairshare.half-life", {"59s", "0", "-1h", "week", ""}},
      {"rota.fairshare.users", {"maybe"}},
      {"rota.fairshare.resources", {"", "vcore,,memory", "vcore memory", "nvidia.com/gpu@"}},
      {"rota.budget",
       {"", "100", "vcore", "vcore=", "=1", "vcore=-1", "vcore=1h", "memory=1Gi", "vcore=1,cpu=2", "vcore=1,",
        "vcore=.", "vcore=1.2.3", "vcore=1=2", "memory=9999999999999999999"}},
      {"rota.budget.per-user", {"vcore=lots"}},
      {"rota.budget.user.ana", {"vcore=lots"}},
      {"rota.budget.period", {"year"}},
      {"rota.budget.warn-at", {"101", "-1", "%", "most"}},
      {"rota.budget.action", {"evict"}}};
  for (const auto& [name, values] : unusable) {
    for (const std::string& value : values) {
      const ConfigReading reading = read_properties_of("", fmt::format("{}: '{}'", name, value));
      EXPECT_THAT(reading.warnings, ElementsAre(AllOf(HasSubstr(name), HasSubstr("its default applies")))) << value;
      EXPECT_TRUE(policy_of_leaf(reading) == QueuePolicy()) << name << ' ' << value;
    }
  }
}

TEST(ShareProperties, WarnOfWhatCanHaveNoEffect) {
  EXPECT_THAT(read_properties_of("rota.budget: gpu=1").warnings, ElementsAre(HasSubstr("names 'gpu'")));
  EXPECT_THAT(read_properties_of("rota.budget.user.: vcore=1").warnings, ElementsAre(HasSubstr("has no effect")));
  EXPECT_THAT(read_properties_of("rota.fairshare.half-life: 1h", "", "rota.fairshare.users: true").warnings,
              ElementsAre(HasSubstr("without rota.fairshare.half-life")));
  EXPECT_THAT(read_properties_of("rota.fairshare.half-life: 1h", "rota.fairshare.users: true").warnings, IsEmpty());
}

}  // namespace
}  // namespace rota
