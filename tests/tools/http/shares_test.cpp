#include <fmt/core.h>
#include <gmock/gmock.h>

#include "replay/log/retention.h"
#include "tests/harness/shorthand.h"
#include "tests/tools/http/served.h"

namespace rota {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

// root.ml reaches its warning at 2h and its budget at 2h30m. Ana, with 3 of its 4 cores, spends hers at 2h.
constexpr std::string_view kBudgeted = R"(queues
  partitions:
    - name: default
      queues:
        - name: root
          submitacl: "*"
          properties: {rota.fairshare.half-life: 64m}
          queues:
            - name: ml
              adminacl: lead
              properties: {rota.budget: vcore=10, rota.budget.per-user: vcore=6, rota.fairshare.users: "true"}
            - {name: web, properties: {rota.budget: vcore=1000, rota.budget.period: day}}
node a cpu=16
pod big user=ana queue=root.ml cpu=3
pod small user=bo queue=root.ml cpu=1
pod site user=cy queue=root.web cpu=1
pod late user=bo queue=root.ml cpu=1 at=3h
node late cpu=1 at=4h
)";

class SharesServed : public testing::Test {
 protected:
  SharesServed() { served_.world.run_until(4h + 1s); }

  // Each row of a list, as these of its fields.
  static std::vector<std::string> rows_of(const YamlNode& list, const std::vector<std::string>& fields) {
    std::vector<std::string> rows;
    for (const YamlNode& row : list.children) {
      std::string& text = rows.emplace_back();
      for (const std::string& field : fields) {
        if (!row[field].text.empty()) text += (text.empty() ? "" : " ") + row[field].text;
      }
    }
    return rows;
  }

  std::vector<std::string> spenders(const std::string& target, const std::string& list) {
    return rows_of(served_.json(target)[list], {"queue", "user"});
  }

  Served served_{from_shorthand(kBudgeted)};
};

TEST_F(SharesServed, ABudgetSaysWhatIsLeftAndWhenItRunsOut) {
  const std::vector<std::string> fields{"queue", "user", "status", "spentHours", "leftHours", "runsOut"};
  const auto after_an_hour =
      ElementsAre("root.ml Open 4 6 2026-01-01T02:30:00.000Z", "root.ml ana Open 3 3 2026-01-01T02:00:00.000Z",
                  "root.ml bo Open 1 5 2026-01-01T06:00:00.000Z", "root.web Open 1 999");
  EXPECT_THAT(
      rows_of(served_.json("/rota/v1/shares?queue=root.ML")["budgets"], fields),
      ElementsAre("root.ml Spent 16 0", "root.ml ana Spent 12 0", "root.ml bo Open 4 2 2026-01-01T06:00:00.000Z"));
  EXPECT_THAT(rows_of(served_.json("/rota/v1/shares?at=2026-01-01T01:00:00Z")["budgets"], fields), after_an_hour);
  EXPECT_EQ(at(served_.json("/rota/v1/shares?at=2026-01-01T02:00:00Z"), "budgets.0.status").text, "Warned");
}

TEST_F(SharesServed, AnAccountIsExactAtATickThatNoEventMarks) {
  const YamlNode account = at(served_.json("/rota/v1/shares?queue=root.web&at=2026-01-01T00:01:00Z"), "accounts.0");
  EXPECT_EQ(at(account, "account.vcore").integer(), 59'353'680);
  EXPECT_EQ(account["halfLifeSeconds"].integer(), 64 * 60);
}

TEST_F(SharesServed, TheReplyOutlastsARestartAndRetention) {
  const std::string before = served_.get("/rota/v1/shares").body;
  const RetentionPolicy policy{.max_age = 1min, .archive = served_.scratch / "archive"};
  ASSERT_GT(Retention::enforce(*served_.writer, policy, kVirtualStart + 5h), 0);
  served_.restart();
  EXPECT_EQ(served_.get("/rota/v1/shares").body, before);
}

TEST_F(SharesServed, AMemberSeesEachQueuesAndOfUsersOnlyTheirOwnOrTheirTeams) {
  served_.act_as(Caller{.user = "bo"});
  for (const char* list : {"accounts", "budgets"}) {
    EXPECT_THAT(spenders("/rota/v1/shares", list), ElementsAre("root.ml", "root.ml bo", "root.web"));
    EXPECT_THAT(spenders("/rota/v1/shares?user=ana", list), IsEmpty());
  }
  for (const char* report : {"get?shares=", "activity", "export?what=budgets", "diff?from=0"}) {
    const std::string text = served_.get(fmt::format("/rota/v1/{}", report)).body;
    EXPECT_THAT(text, testing::AllOf(HasSubstr("root.ml"), Not(HasSubstr(" ana ")))) << report;
  }
  served_.act_as(Caller{.user = "lead"});
  EXPECT_THAT(spenders("/rota/v1/shares", "budgets"), ElementsAre("root.ml", "root.ml ana", "root.ml bo", "root.web"));
  EXPECT_THAT(served_.get("/rota/v1/activity").body, HasSubstr("user ana in root.ml has spent 6 of its 6"));
}

TEST_F(SharesServed, AWaitNamesItsBudgetAndItsEnd) {
  const YamlNode waiting = served_.json("/ws/v1/partition/default/application/late")["waiting"];
  EXPECT_EQ(fmt::format("{} {} {} {}", waiting["reason"].text, waiting["queue"].text, waiting["resource"].text,
                        waiting["budgetHours"].text),
            "Budget root.ml vcore 10");
  EXPECT_EQ(waiting["until"].integer(),
            std::chrono::nanoseconds((kVirtualStart + 31 * 24h).time_since_epoch()).count());
}

TEST_F(SharesServed, TheMetricsCountInSecondsOfACore) {
  const auto has = [](std::string_view name, std::string_view queue, std::string_view user, std::string_view value) {
    return HasSubstr(
        fmt::format("\nrota_budget_{}{{queue=\"{}\",user=\"{}\",resource=\"vcore\"}} {}\n", name, queue, user, value));
  };
  EXPECT_THAT(
      served_.get("/metrics?at=2026-01-01T01:00:00Z").body,
      testing::AllOf(has("limit_seconds", "root.ml", "", "36000"), has("warning_seconds", "root.ml", "", "28800"),
                     has("spent_seconds", "root.ml", "ana", "10800"), has("left_seconds", "root.ml", "", "21600"),
                     has("runs_out_in_seconds", "root.ml", "", "5400"),
                     has("runs_out_in_seconds", "root.web", "", "+Inf"), has("holding", "root.ml", "", "0"),
                     HasSubstr("\nrota_past_share{queue=\"root.ml\",user=\"ana\"} 0.09")));
  EXPECT_THAT(served_.get("/metrics").body,
              testing::AllOf(has("holding", "root.ml", "", "1"), has("runs_out_in_seconds", "root.ml", "", "0"),
                             HasSubstr("\nrota_queue_longest_wait_seconds{queue=\"root.ml\"} 0\n")));
}

}  // namespace
}  // namespace rota
