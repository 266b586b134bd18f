#include "replay/verify/verify.h"

#include <fmt/core.h>
#include <gmock/gmock.h>

#include "engine/objects/pod_dump.h"
#include "replay/verify/against_dump.h"
#include "replay/verify/noted_head.h"
#include "replay/verify/totals_recount.h"
#include "tests/replay/log/jobs.h"
#include "tests/storage/scratch.h"

namespace rota {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

// At its head, job-3-pod is Running on n1, job-4-pod is Pending, and another scheduler's pod is on n1.
struct Verify : testing::Test {
  Verify() { jobs.commit(writer, 6); }
  Verified verify() const { return verify_log(writer.reader().view()); }
  void commit(std::vector<Event> events) {
    const Frame frame{.first_seq = jobs.state.seq + 1, .time = jobs.state.time, .events = std::move(events)};
    apply(jobs.state, frame);
    writer.commit(frame);
  }
  std::vector<std::string> against(const std::string& dump) const {
    std::vector<std::string> lines;
    for (const Disagreement& each : compare_with_dump(jobs.state, parse_pod_dump(dump, "pods.json"))) {
      lines.push_back(each.pod + ": " + each.in_log + " / " + each.in_dump);
    }
    return lines;
  }

  Scratch scratch;
  LogWriter writer{scratch / "data"};
  Jobs jobs;
};

TEST_F(Verify, AcceptsASoundLog) {
  writer.snapshot(jobs.state);
  const Verified verified = verify();
  EXPECT_EQ(verified.events, 55U);
  EXPECT_EQ(verified.frames_checked, 6U);
  EXPECT_EQ(verified.snapshots, 1U);
  EXPECT_THAT(verified.cache_faults, IsEmpty());
}

TEST_F(Verify, NamesTheFrameThatBreaksAnInvariant) {
  commit({AppSubmitted{Shared(AppSpec{.id = "podless"}), "root.team"}});
  commit({ConfigRefused{}});
  EXPECT_THAT(error_of<DamagedLog>([&] { verify(); }), HasSubstr("56: after its frame, application podless is New"));
}

TEST_F(Verify, NamesThatFrameEvenWhereItChecksOnlySome) {
  std::vector<Event> nodes;
  nodes.reserve(2000);
  for (int node = 0; node < 2000; ++node) nodes.emplace_back(NodeAdded{{.name = std::to_string(node)}});
  commit(nodes);
  for (int frame = 0; frame < 55; ++frame) commit({ConfigRefused{}});
  const Seq bad = jobs.state.seq + 1;
  commit({ShapeDefined{Shared(PodShape())}});
  for (int frame = 0; frame < 3; ++frame) commit({ConfigRefused{}});
  EXPECT_THAT(error_of<DamagedLog>([&] { verify(); }), HasSubstr(fmt::format("{0}: after its frame, shape {0}", bad)));
}

TEST_F(Verify, FindsASnapshotThatIsNotTheFold) {
  ++jobs.state.totals.binds_refused;
  writer.snapshot(jobs.state);
  EXPECT_THAT(verify().cache_faults, ElementsAre(HasSubstr("differs from the fold")));
}

TEST_F(Verify, RecountsTheTotalsFromTheEvents) {
  TotalsRecount totals{State()};
  for (const Frame& frame : jobs.frames) totals.add(frame);
  EXPECT_THAT(totals.differences(jobs.state), IsEmpty());
  ++jobs.state.totals.pods_allocated;
  --jobs.state.totals.apps_entered[index_of(AppState::Completed)];
  EXPECT_THAT(totals.differences(jobs.state),
              ElementsAre("the state counts 2 entries into Completed, but the events give 3",
                          "the state counts 5 pods ever allocated, but the events give 4"));
}

TEST_F(Verify, ProvesThatHistoryUpToANotedHeadIsUnchanged) {
  const std::string noted = format_head(writer.reader().view().head);
  jobs.commit(writer, 2);
  const auto refusal = [](const LogWriter& log, const std::string& head) {
    return error_of<InputError>([&] { require_head(log.reader().view(), parse_head(head)); });
  };
  EXPECT_EQ(refusal(writer, noted), "");
  EXPECT_THAT(refusal(writer, "54" + noted.substr(2)), HasSubstr("is not the one that was noted"));
  EXPECT_THAT(refusal(writer, "9" + noted), HasSubstr("ends at sequence number 81"));
  for (const std::string& malformed : {std::string(), std::string("55"), noted.substr(2), noted + "0", "-" + noted}) {
    EXPECT_THAT(refusal(writer, malformed), HasSubstr("is not SEQ:HASH")) << malformed;
  }

  LogWriter rewritten(scratch / "rewritten");
  Jobs().commit(rewritten, 8);
  EXPECT_THAT(refusal(rewritten, noted), HasSubstr("is not the one that was noted"));
}

struct Dumped {
  std::string name;
  std::string node;
  std::string phase;
  std::string scheduler = "yunikorn";
  std::string cpu = "1";
};

std::string dump_of(const std::vector<Dumped>& pods) {
  std::string items;
  for (const Dumped& pod : pods) {
    items += fmt::format(R"({5}{{"kind": "Pod", "metadata": {{"name": "{0}", "namespace": "team", "uid": "uid-{0}"}},
      "spec": {{"nodeName": "{1}", "schedulerName": "{3}", "containers": [{{"resources": {{"requests": {{"cpu": "{4}"}}}}}}]}},
      "status": {{"phase": "{2}"}}}})",
                         pod.name, pod.node, pod.phase, pod.scheduler, pod.cpu, items.empty() ? "" : ",");
  }
  return R"({"apiVersion": "v1", "items": [)" + items + R"(], "kind": "List", "metadata": {"resourceVersion": ""}})";
}

TEST_F(Verify, ListsEachPodOnWhichADumpDisagrees) {
  const std::string agreeing = dump_of({{"job-3-pod", "n1", "Running"},
                                        {"job-4-pod", "", "Pending"},
                                        {"foreign", "n1", "Pending", "other"},
                                        {"unplaced", "", "Pending", "other"},
                                        {"long-done", "n1", "Succeeded"}});
  EXPECT_THAT(against(agreeing), IsEmpty());
  EXPECT_THAT(against("\xEF\xBB\xBF" + agreeing + "\r\n"), IsEmpty());
  EXPECT_THAT(against(dump_of({{"job-3-pod", "n2", "Running"}, {"job-4-pod", "n1", "Failed"}, {"new", "", "Pending"}})),
              ElementsAre("team/foreign: Running on n1 / absent", "team/job-3-pod: Running on n1 / Running on n2",
                          "team/job-4-pod: Pending / Failed on n1", "team/new: absent / Pending"));
  EXPECT_THAT(against(dump_of({{"job-3-pod", "n1", "Running", "yunikorn", "2"}})),
              testing::Contains("team/job-3-pod: Running on n1, 1 vcore / Running on n1, 2 vcore"));
  for (const char* text : {"", "NAME READY", R"({"items": [)", R"({"items": [{"metadata": {"name": "n1"}}]})"}) {
    EXPECT_THAT(error_of<InputError>([&] { against(text); }), HasSubstr("pods.json")) << text;
  }
}

TEST_F(Verify, ExpectsThePendingPodsOfAnyNameWhoseLatestPodWasServed) {
  std::vector<Dumped> pods{{"new", "", "Pending", "volcano"},
                           {"job-3-pod", "n1", "Running", "volcano"},
                           {"job-4-pod", "", "Pending"},
                           {"foreign", "n1", "Running", "volcano"},
                           {"unplaced", "", "Pending", "other"}};
  EXPECT_THAT(against(dump_of(pods)), ElementsAre("team/new: absent / Pending"));

  // Another scheduler has taken the name over.
  const Pod& foreign = *jobs.state.find_pod("uid-foreign");
  commit({ForeignPodAdded{
      foreign.node->id, foreign.shape_id, {.uid = "uid-later", .name_space = "team", .name = "later"}}});
  pods.push_back({"later", "n1", "Running", "volcano"});
  EXPECT_THAT(against(dump_of(pods)), IsEmpty());
}

}  // namespace
}  // namespace rota
