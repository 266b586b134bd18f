#include "replay/log/work_search.h"
#include "tests/replay/chronicle/logged_run.h"

namespace rota {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

struct FindingWork : testing::Test {
  FindingWork() { run.world.run_until(std::chrono::hours(101)); }

  std::vector<std::string> ids(std::string_view words, const Scope& scope = {}, std::optional<int> second = {}) const {
    const LogReader log = run.log();
    const Seq until = second ? log.resolve(kVirtualStart + std::chrono::seconds(*second)) : log.info().last_seq;
    std::vector<std::string> found;
    for (const FoundWork& each : find_work(log, {words, until, scope}).page) found.push_back(each.id);
    return found;
  }

  std::string failure(const ReportParameters& parameters, const Scope& scope = {}) const {
    return error_of<NotInLog>([&] { ask(run.log(), "explain", parameters, scope); });
  }

  // All but the last two have expired by the end.
  LoggedRun run{from_shorthand(R"(
node n cpu=16
pod nightly app=nightly queue=root.blue user=ben run-for=5s
pod d5f6-driver app=spark-d5f6 ns=etl queue=root.red user=rosa label:spark-app-name=nightly run-for=20s at=1s
pod d5f6-exec app=spark-d5f6 ns=etl queue=root.red user=gus label:app=helper run-for=5s at=3s
job import app=batch-7 queue=root.blue user=ben run-for=5s at=2s
pod report app=Отчёт queue=root.blue user=ben run-for=5s at=4s
pod huge app=wanderer queue=root.red user=rosa cpu=99 at=5s delete-at=60s
pod e7a0-driver app=spark-e7a0 ns=etl queue=root.red user=rosa label:spark-app-name=nightly at=100h
pod nightly-2 app=nightly-2 queue=root.blue user=ben at=100h30m
)") + command_at(30, "command: move, application: wanderer, to: root.blue")};
};

TEST_F(FindingWork, AnIdComesFirstThenNamesThenParts) {
  EXPECT_THAT(ids(" nightly\n"), ElementsAre("nightly", "spark-e7a0", "spark-d5f6", "nightly-2"));
  EXPECT_THAT(ids("NIGHTLY"), ElementsAre("nightly", "spark-e7a0", "spark-d5f6", "nightly-2"));
  EXPECT_THAT(ids("nightly", {}, 50), ElementsAre("nightly", "spark-d5f6"));
  const WorkFound second =
      find_work(run.log(), {.words = "nightly", .until = run.writer.last_seq(), .offset = 2, .limit = 1});
  EXPECT_EQ(second.total, 4U);
  ASSERT_EQ(second.page.size(), 1U);
  EXPECT_EQ(second.page[0].known_as, "nightly");
  EXPECT_EQ(second.page[0].outcome, Outcome::Succeeded);
  EXPECT_TRUE(second.page[0].expired_at);
}

TEST_F(FindingWork, OwnersLabelsAndPodsFindIt) {
  EXPECT_THAT(ids("import"), ElementsAre("batch-7"));
  EXPECT_THAT(ids("helper"), ElementsAre("spark-d5f6"));
  EXPECT_THAT(ids("d5f6-exec"), ElementsAre("spark-d5f6"));
  EXPECT_THAT(ids("d5f6-exec", {}, 2), IsEmpty());
  EXPECT_THAT(ids("etl/d5f6-exec"), ElementsAre("spark-d5f6"));
  EXPECT_THAT(ids("default/d5f6-exec"), IsEmpty());
  EXPECT_THAT(ids("default"), IsEmpty());
  EXPECT_THAT(ids("отчёт"), ElementsAre("Отчёт"));
}

TEST_F(FindingWork, ANameOutsideTheScopeFindsNothing) {
  EXPECT_THAT(ids("nightly", run.member("rita")), ElementsAre("spark-e7a0", "spark-d5f6"));
  EXPECT_THAT(ids("nightly", run.member("ben")), ElementsAre("nightly", "nightly-2"));
  // Another user's pod in her application.
  EXPECT_THAT(ids("d5f6-exec", run.member("rosa")), IsEmpty());
  EXPECT_THAT(ids("helper", run.member("rosa")), IsEmpty());
  EXPECT_THAT(ids("helper", run.member("rita")), ElementsAre("spark-d5f6"));
}

TEST_F(FindingWork, AMoveTakesItFromOneScopeToAnother) {
  EXPECT_THAT(ids("huge", run.member("rita"), 20), ElementsAre("wanderer"));
  EXPECT_THAT(ids("huge", run.member("bob"), 20), IsEmpty());
  EXPECT_THAT(ids("huge", run.member("rita")), IsEmpty());
  EXPECT_THAT(ids("huge", run.member("bob")), ElementsAre("wanderer"));

  const WorkQuery by_queue{.words = "root.red", .until = run.writer.last_seq(), .with_users_and_queues = true};
  EXPECT_EQ(find_work(run.log(), by_queue).total, 2U);
}

TEST_F(FindingWork, ExplainTakesAnyWholeName) {
  const auto explained = [&](const ReportParameters& parameters, const Scope& scope = {}) {
    return pick(ask(run.log(), "explain", parameters, scope), {parameters.contains("pod") ? "pod" : "application"});
  };
  EXPECT_EQ(explained({{"app", "nightly"}}), "nightly");
  EXPECT_EQ(explained({{"app", "nightly"}}, run.member("rosa")), "spark-e7a0");
  EXPECT_EQ(explained({{"app", "nightly"}, {"at", at_second(50)}}, run.member("rosa")), "spark-d5f6");
  EXPECT_EQ(explained({{"app", "Import "}}), "batch-7");
  EXPECT_EQ(explained({{"pod", "d5f6-exec"}}), "etl/d5f6-exec");
  EXPECT_EQ(explained({{"pod", "etl/d5f6-exec"}}, run.member("gus")), "etl/d5f6-exec");
  EXPECT_THAT(failure({{"app", "impor"}}), HasSubstr("near matches: import"));
}

TEST_F(FindingWork, ExplainKnowsNothingOutsideTheScope) {
  EXPECT_EQ(failure({{"app", "batch-7"}}, run.member("rita")), "the log has no application 'batch-7'");
  EXPECT_EQ(failure({{"app", "batch-8"}}, run.member("rita")), "the log has no application 'batch-8'");
  EXPECT_THAT(failure({{"app", "batch-8"}}, run.member("bob")), HasSubstr("batch-7"));
  EXPECT_THAT(failure({{"pod", "etl/d5f6-exec"}}, run.member("rosa")), HasSubstr("has no pod"));
  EXPECT_THAT(failure({{"pod", "etl/d5f6-exe"}}, run.member("rosa")), Not(HasSubstr("exec")));
}

}  // namespace
}  // namespace rota
