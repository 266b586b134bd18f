#include "tools/kubernetes/lease.h"

#include <gtest/gtest.h>

#include "tests/harness/lease_server.h"
#include "tests/tools/kubernetes/scripted_client.h"
#include "tools/kubernetes/access_review.h"

namespace rota {
namespace {

using namespace std::chrono_literals;

class Election : public testing::Test {
 protected:
  Lease replica(const std::string& identity, const std::string& log_id, Seq head = 10) {
    return Lease(
        {"home", "rota", identity, 15s, [=] { return LeasedLog{log_id, head}; }, [this] { return server_.now; }},
        troubles_);
  }

  LeaseServer server_;
  TroubleLog troubles_;
};

TEST_F(Election, AStandbyWritesNothingUntilTheRecordHasStoodStillForItsDuration) {
  Lease leader = replica("a", "log");
  Lease standby = replica("b", "log");
  ASSERT_TRUE(leader.acquire(server_.for_up_to(1s)));
  for (int round = 0; round < 10; ++round) {
    leader.keep(server_.for_up_to(4s));
    const int writes = server_.writes;
    EXPECT_FALSE(standby.acquire(server_.for_up_to(500ms)));
    EXPECT_EQ(server_.writes, writes);
    EXPECT_TRUE(leader.is_held());
  }
  ASSERT_TRUE(standby.acquire(server_.for_up_to(20s)));
  EXPECT_GE(server_.now, leader.deadline() + 5s);
  EXPECT_EQ(server_.record["spec"]["leaseTransitions"].integer(), 1);
}

TEST_F(Election, ALeaderThatCannotRenewStopsAfterTwoThirds) {
  Lease leader = replica("a", "log");
  const Monotonic::time_point start = server_.now;
  ASSERT_TRUE(leader.acquire(server_.for_up_to(1s)));
  server_.reachable = false;
  leader.keep(server_.for_up_to(1h));
  EXPECT_EQ(leader.deadline(), start + 10s);
  EXPECT_LT(server_.now, start + 11s);

  server_.reachable = true;
  leader.keep(server_.for_up_to(1h));
  EXPECT_FALSE(leader.is_held()) << "a renewal does not revive a term";
  ASSERT_TRUE(leader.acquire(server_.for_up_to(1s)));
  EXPECT_FALSE(leader.owes_gap());
}

TEST_F(Election, ADeletedLeaseStillRunsOut) {
  Lease leader = replica("a", "log");
  Lease standby = replica("b", "log");
  ASSERT_TRUE(leader.acquire(server_.for_up_to(1s)));
  EXPECT_FALSE(standby.acquire(server_.for_up_to(1s)));
  server_.record = {};
  ASSERT_TRUE(standby.acquire(server_.for_up_to(20s)));
  EXPECT_FALSE(leader.is_held());
}

TEST_F(Election, AGapIsOwedUnlessTheSuccessorHasTheLeadersWholeLog) {
  const auto succeeds_with_gap = [&](const std::string& log_id, Seq head, bool records) {
    Lease lease = replica("replica-" + std::to_string(server_.writes), log_id, head);
    EXPECT_TRUE(lease.acquire(server_.for_up_to(1ms))) << "a released Lease is free at once";
    const bool owed = lease.owes_gap();
    if (records) lease.gap_recorded();
    lease.release(server_);
    return owed;
  };
  EXPECT_FALSE(succeeds_with_gap("one", 10, true));
  EXPECT_FALSE(succeeds_with_gap("one", 12, true));
  EXPECT_TRUE(succeeds_with_gap("one", 11, true)) << "an older copy";
  EXPECT_TRUE(succeeds_with_gap("two", 50, false)) << "another log";
  EXPECT_TRUE(succeeds_with_gap("two", 50, true)) << "still owed";
  EXPECT_FALSE(succeeds_with_gap("two", 51, true));
}

TEST(AccessReview, GivesUpSoonerOnAServerThatIsAway) {
  const ApiReply silence{.failure = "timed out"};
  auto owner = std::make_unique<ScriptedClient>(std::deque<ApiReply>{silence, silence, {201, R"({"status":{}})"}});
  const ScriptedClient& client = *owner;
  TroubleLog troubles;
  AccessReview review([&] { return std::move(owner); }, troubles);

  for (const Access expected : {Access::Unavailable, Access::Unavailable, Access::Unauthenticated}) {
    EXPECT_EQ(review.check("token", "get", "/metrics").access, expected);
  }
  EXPECT_EQ(client.requests.at(0).timeout, 5s);
  EXPECT_EQ(client.requests.at(1).timeout, 2s);
  EXPECT_EQ(troubles.outage(), "");
}

TEST(AccessReview, AsksForTheUserThenTheRightAndRemembersAnswers) {
  const ApiReply ana{201, R"({"status":{"authenticated":true,"user":{"username":"ana","groups":["ops"]}}})"};
  auto owner = std::make_unique<ScriptedClient>(std::deque<ApiReply>{
      {500}, ana, {201, R"({"status":{"allowed":true}})"}, {201, R"({"status":{}})"}, {201, R"({"status":{}})"}});
  const ScriptedClient& client = *owner;
  TroubleLog troubles;
  AccessReview review([&] { return std::move(owner); }, troubles);

  EXPECT_EQ(review.check("good", "get", "/metrics").access, Access::Unavailable);
  EXPECT_EQ(review.check("good", "get", "/metrics").access, Access::Granted);
  EXPECT_EQ(review.check("good", "get", "/metrics").caller, (Caller{"ana", {"ops"}}));
  EXPECT_EQ(review.check("good", "get", "/ws/v1/apps").access, Access::Forbidden);
  EXPECT_EQ(review.check("bad", "get", "/metrics").access, Access::Unauthenticated);
  EXPECT_EQ(review.check(std::string(20'000, 'x'), "get", "/metrics").access, Access::Unauthenticated);
  ASSERT_EQ(client.requests.size(), 5);
  EXPECT_EQ(to_json(parse_reply(client.requests[2].body)["spec"]),
            R"({"user":"ana","uid":"","groups":["ops"],"extra":null,)"
            R"("nonResourceAttributes":{"verb":"get","path":"/metrics"}})");
}

}  // namespace
}  // namespace rota
