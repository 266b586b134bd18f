#include "tools/kubernetes/writes.h"

#include <gtest/gtest.h>

#include <map>

#include "engine/journal/claim_write.h"
#include "tools/kubernetes/operator_log.h"
#include "tools/kubernetes/write_queue.h"

namespace rota {
namespace {

using namespace std::chrono_literals;

constexpr WriteQueue::Instant kStart = WriteQueue::Instant() + 1h;

void push(WriteQueue& queue, const Action& action, std::size_t count) {
  for (Ticket ticket = 0; ticket < count; ++ticket) queue.push({ticket, action}, kStart);
}

using Counts = std::map<WriteLane, int>;

Counts start_all(WriteQueue& queue, Duration after) {
  Counts started;
  while (const auto write = queue.pop(kStart + after)) ++started[lane_of(write->effect.action)];
  return started;
}

TEST(WriteQueue, BindsGoFirstButOthersDoNotStarve) {
  WriteQueue queue;
  for (const Action& action : std::vector<Action>{PostEvent{}, MarkUnscheduled{}, DeletePod{}, BindPod{}}) {
    push(queue, action, 100);
  }
  EXPECT_EQ(start_all(queue, 0ms), (Counts{{WriteLane::Bind, 32}}));
  EXPECT_EQ(queue.next_chance(kStart), kStart + WriteQueue::kLongestYield);
  EXPECT_EQ(start_all(queue, WriteQueue::kLongestYield), (Counts{{WriteLane::Change, 4}, {WriteLane::Condition, 4}}));
  EXPECT_EQ(queue.next_chance(kStart + 1s), std::nullopt);
  queue.finished(WriteLane::Bind, kStart + 1s);
  EXPECT_EQ(start_all(queue, 1s), (Counts{{WriteLane::Bind, 1}}));
}

TEST(WriteQueue, PodsWhoseClaimsHaveBegunAreFinishedFirst) {
  WriteQueue queue;
  push(queue, as_action({SetClaimFinalizers{.finalizers = {std::string(kClaimFinalizer)}}}), 100);
  push(queue, as_action({SetClaimStatus{}}), 39);
  push(queue, as_action({SetClaimFinalizers{}}), 1);
  EXPECT_EQ(start_all(queue, 0ms), (Counts{{WriteLane::Claim, 32}}));
  for (int count = 0; count < 8; ++count) queue.finished(WriteLane::Claim, kStart);
  EXPECT_EQ(start_all(queue, 0ms), (Counts{{WriteLane::Claim, 8}, {WriteLane::NewClaim, 32}}));
}

TEST(WriteQueue, EventsWaitForTheLastBindAndTheOldestAreDropped) {
  WriteQueue queue;
  push(queue, PostEvent{}, WriteQueue::kMostEvents + 5);
  push(queue, BindPod{}, 1);
  EXPECT_EQ(start_all(queue, 1s), (Counts{{WriteLane::Bind, 1}}));
  queue.finished(WriteLane::Bind, kStart + 2s);
  EXPECT_FALSE(queue.pop(kStart + 2s));
  EXPECT_EQ(queue.pop(queue.next_chance(kStart + 2s).value()).value().effect.ticket, 5);
}

TEST(WriteQueue, ARateLimitIsKeptSharedAndLifted) {
  WriteQueue queue;
  queue.limit({.per_second = 10, .burst = 3});
  push(queue, MarkUnscheduled{}, 1);
  for (int count = 0; count < 100; ++count) queue.push({0, BindPod{}}, kStart + 1ms);
  EXPECT_EQ(start_all(queue, 1ms), (Counts{{WriteLane::Bind, 3}}));
  EXPECT_EQ(queue.next_chance(kStart + 1ms), kStart + 101ms);
  Counts later;
  for (Duration after = 2ms; after <= 1050ms; ++after) {
    for (const auto& [lane, count] : start_all(queue, after)) later[lane] += count;
  }
  EXPECT_EQ(later, (Counts{{WriteLane::Bind, 9}, {WriteLane::Condition, 1}}));
  queue.limit({});
  EXPECT_EQ(start_all(queue, 1050ms), (Counts{{WriteLane::Bind, 20}}));
}

YamlNode body_of(const Action& action) { return parse_reply(request_for(action, {"rota", "host"}, Time(1500ms)).body); }

TEST(Writes, CarryTheirPreconditions) {
  const PodReference pod{"team", "a", "uid-1"};
  EXPECT_EQ(body_of(BindPod{pod, "n"})["metadata"]["uid"].text, "uid-1");
  EXPECT_EQ(body_of(DeletePod{pod})["preconditions"]["uid"].text, "uid-1");
  EXPECT_EQ(body_of(MarkVictim{pod, "why"})["metadata"]["uid"].text, "uid-1");
  EXPECT_EQ(body_of(FailPod{pod, "why", "why"})["metadata"]["uid"].text, "uid-1");
  for (const Action& action : std::vector<Action>{
           MarkUnscheduled{pod, "7", {}}, BindVolume{"v", "7", {}}, SelectNode{{}, "7", "n"}, BindPod{pod, "n", 0, "7"},
           as_action({SetClaimFinalizers{{}, "7"}}), as_action({SetClaimStatus{{}, "7"}}),
           as_action({SetExtendedClaim{pod, "7"}}), as_action({FenceBinds{pod, "7"}})}) {
    EXPECT_EQ(body_of(action)["metadata"]["resourceVersion"].text, "7");
  }
  EXPECT_EQ(request_for(as_action({DeleteDeviceClaim{{"team", "c", "uid-2"}, "7"}}), {}, {}).body,
            R"({"preconditions":{"uid":"uid-2","resourceVersion":"7"}})");
}

TEST(Writes, SetLeaveAndClearAnAllocation) {
  const auto status_of = [](std::optional<std::string> allocation, std::vector<ClaimConsumer> entries) {
    const SetClaimStatus change{{"team", "c", "uid-2"}, "7", std::move(allocation), std::move(entries)};
    const ApiRequest request = request_for(as_action({change}), {}, {});
    EXPECT_EQ(request.path, "/apis/resource.k8s.io/v1/namespaces/team/resourceclaims/c/status");
    EXPECT_EQ(request.content_type, kMergePatch);
    return request.body.substr(request.body.find(R"("status")"));
  };
  EXPECT_EQ(status_of("{}", {{"", "pods", "a", "u"}}),
            R"("status":{"allocation":{},"reservedFor":[{"resource":"pods","name":"a","uid":"u"}]}})");
  EXPECT_EQ(status_of(std::nullopt, {{"g", "others", "b", "v"}}),
            R"("status":{"reservedFor":[{"apiGroup":"g","resource":"others","name":"b","uid":"v"}]}})");
  EXPECT_EQ(status_of("", {}), R"("status":{"allocation":null,"reservedFor":[]}})");
}

TEST(Writes, SetAndClearANomination) {
  const PodReference pod{"team", "a", "uid-1"};
  const ApiRequest set = request_for(NominateNode{pod, "n"}, {}, {});
  EXPECT_EQ(set.path, "/api/v1/namespaces/team/pods/a/status");
  EXPECT_EQ(set.body, R"({"metadata":{"uid":"uid-1"},"status":{"nominatedNodeName":"n"}})");
  EXPECT_EQ(request_for(NominateNode{pod, ""}, {}, {}).body,
            R"({"metadata":{"uid":"uid-1"},"status":{"nominatedNodeName":null}})");
}

TEST(Writes, KeepUsersTextAsText) {
  EXPECT_EQ(request_for(DeletePod{{"a/b", "c?d", ""}}, {}, {}).path, "/api/v1/namespaces/a%2Fb/pods/c%3Fd");
  const std::string start = "\"\n" + std::string(1021, 'x');
  const YamlNode event = body_of(PostEvent{.note = start + "\xc3\xa9"});
  EXPECT_EQ(event["note"].text, start) << "a character that straddles the limit goes whole";
  EXPECT_EQ(event["eventTime"].text, "1970-01-01T00:00:01.500000Z");
  EXPECT_EQ(as_log_line("a\nb\x1b[2J\xc2\x9b\xc3\xa9"), "a\\nb\\u001b[2J\\u009b\xc3\xa9");
}

TEST(Writes, AreJudgedByTheirStatus) {
  const std::map<Verdict, std::vector<int>> statuses{{Verdict::Done, {200, 201}},
                                                     {Verdict::Gone, {404}},
                                                     {Verdict::Conflict, {409}},
                                                     {Verdict::Refused, {400, 403, 422}},
                                                     {Verdict::Unknown, {0, 302, 401, 408, 429, 500, 504}}};
  for (const auto& [verdict, codes] : statuses) {
    for (const int code : codes) EXPECT_EQ(answer_from(1, {code}).verdict, verdict) << code;
  }
  const Answered answer = answer_from(1, {429, R"({"kind":"Status","code":429,"message":"slow down"})", 2s});
  EXPECT_EQ(answer.message, "slow down");
  EXPECT_EQ(answer.retry_after, 2s);
  EXPECT_TRUE(answer_from(1, {409, R"({"kind":"Status","code":409,"reason":"AlreadyExists"})"}).already_exists);
  EXPECT_FALSE(answer_from(1, {409, R"({"kind":"Status","code":409,"reason":"Conflict"})"}).already_exists);
}

}  // namespace
}  // namespace rota
