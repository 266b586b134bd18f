// The logs that each format's release wrote, which every later release must read as that one did.

#include <gmock/gmock.h>

#include <algorithm>
#include <boost/json/parse.hpp>
#include <iterator>
#include <set>
#include <sstream>

#include "engine/projector/all_apps.h"
#include "engine/projector/codec.h"
#include "replay/log/log_writer.h"
#include "replay/reports/reports.h"
#include "replay/verify/verify.h"
#include "replay/views/views.h"
#include "storage/buckets/open_bucket.h"
#include "storage/copy.h"
#include "storage/shipped_log.h"
#include "storage/shipping.h"
#include "tests/storage/scratch.h"

namespace rota {
namespace {

namespace fs = std::filesystem;
namespace json = boost::json;

fs::path fixture(std::string_view name) { return fs::path("tests/replay/fixture") / name; }

fs::path frozen_schema(int format) { return "schema/v" + std::to_string(format); }

constexpr int kNewestFrozenFormat = 2;

std::set<std::string> kinds_of_event_in(int format) {
  const std::string schema = read_if_present(frozen_schema(format) / "events.fbs").value();
  const std::size_t start = schema.find('{', schema.find("union Event")) + 1;
  std::string list = schema.substr(start, schema.find('}', start) - start);
  std::ranges::replace(list, ',', ' ');
  std::istringstream words(list);
  return {std::istream_iterator<std::string>(words), std::istream_iterator<std::string>()};
}

// Whether `read` has all that was listed. It may also have fields that were added since.
bool covers(const json::value& read, const json::value& listed) {
  if (read.is_array() && listed.is_array()) return std::ranges::equal(read.get_array(), listed.get_array(), covers);
  if (!read.is_object() || !listed.is_object()) return read == listed;
  return std::ranges::all_of(listed.get_object(), [&read](const json::key_value_pair& field) {
    const json::value* found = read.get_object().if_contains(field.key());
    return found != nullptr && covers(*found, field.value());
  });
}

std::string export_of(const LogReader& log, const std::string& what) {
  StringOutput output;
  prepare_report("export", {{"what", what}}, Time()).write(log, output);
  return output.text();
}

json::value views_at(const LogReader& log, const std::optional<Point>& point) {
  const State state = log.state_at(point);
  return {{"counts", json::parse(counts_json(state, log.info().id))},
          {"apps", json::parse(apps_json(state))},
          {"queues", json::parse(queues_json(state))},
          {"nodes", json::parse(nodes_json(state))}};
}

void expect_fields(const json::value& views, const std::map<std::string, std::string>& by_pointer) {
  for (const auto& [pointer, expected] : by_pointer) {
    EXPECT_EQ(views.at_pointer(pointer), json::parse(expected)) << pointer;
  }
}

// Adds one event, and returns its sequence number.
Seq carry_on_in(const fs::path& data) {
  LogWriter writer(data);
  const State state = writer.recover();
  writer.commit({.first_seq = state.seq + 1, .time = state.time, .events = {ConfigRefused{}}});
  return state.seq + 1;
}

TEST(Schema, ChangesOnlyTogetherWithTheFormat) {
  ASSERT_FALSE(fs::exists(frozen_schema(kNewestFrozenFormat + 1)));
  if (!fs::exists(frozen_schema(kLogFormat))) GTEST_SKIP() << "the present format has not been released";
  for (const auto& [name, frozen] : contents_of(frozen_schema(kLogFormat))) {
    EXPECT_TRUE(read_if_present(fs::path("schema") / name) == frozen) << name << " has changed: raise kLogFormat";
  }
}

struct FrozenFormat : testing::TestWithParam<int> {
  std::string name = "format-" + std::to_string(GetParam());
  LogReader log{fixture(name)};
};

INSTANTIATE_TEST_SUITE_P(Fixture, FrozenFormat, testing::Range(1, kNewestFrozenFormat + 1));

TEST_P(FrozenFormat, HasAGapASnapshotAndAnIndex) {
  EXPECT_EQ(log.info().format, GetParam());
  const Verified verified = verify_log(log.view());
  EXPECT_EQ(verified.snapshots + verified.snapshots_of_other_folds, 1U);
  EXPECT_THAT(verified.gaps, testing::ElementsAre(1001));
  EXPECT_TRUE(std::holds_alternative<Gap>(log.frames_of_app("unknown").next()->events.front()));
  const std::vector<Event> first = log.frames_of_app("urgent").next().value().events;
  EXPECT_TRUE(std::ranges::any_of(first, [](const Event& event) {
    const auto* const submitted = std::get_if<AppSubmitted>(&event);
    return submitted != nullptr && submitted->spec->id == "urgent";
  }));
}

TEST_P(FrozenFormat, ExportsEveryKindOfEventAsItWasListed) {
  std::ifstream listing(fixture(name + ".events"));
  std::istringstream rows(export_of(log, "events"));
  std::set<std::string> kinds;
  std::string line;
  for (std::string row; std::getline(rows, row);) {
    ASSERT_TRUE(std::getline(listing, line));
    const json::value read = json::parse(row);
    EXPECT_TRUE(covers(read, json::parse(line))) << row << '\n' << line;
    kinds.emplace(read.at("type").as_string().c_str());
  }
  EXPECT_FALSE(std::getline(listing, line));
  EXPECT_EQ(kinds, kinds_of_event_in(GetParam()));
}

struct ReleasedDirectory {
  const char* name;
  Seq head;
  std::int64_t transitions;
};

std::ostream& operator<<(std::ostream& out, const ReleasedDirectory& stored) { return out << stored.name; }

struct ReleasedLog : testing::TestWithParam<ReleasedDirectory> {
  LogReader log{fixture(GetParam().name)};
};

INSTANTIATE_TEST_SUITE_P(Fixture, ReleasedLog,
                         testing::Values(ReleasedDirectory{"format-1", 1001, 61},
                                         ReleasedDirectory{"format-1-retained/archive", 52, 40},
                                         ReleasedDirectory{"format-1-retained/data", 67, 11},
                                         ReleasedDirectory{"format-2", 1001, 179},
                                         ReleasedDirectory{"format-2-retained/data", 12307, 3}));

TEST_P(ReleasedLog, Verifies) {
  const Verified verified = verify_log(log.view(), {.every_frame = true});
  EXPECT_THAT(verified.cache_faults, testing::IsEmpty());
  EXPECT_EQ(verified.state.seq, GetParam().head);
  EXPECT_EQ(encode_snapshot(log.state_at(std::nullopt)), encode_snapshot(verified.state));
}

TEST_P(ReleasedLog, ExportsItsTransitions) {
  EXPECT_EQ(std::ranges::count(export_of(log, "transitions"), '\n'), GetParam().transitions);
}

TEST_P(ReleasedLog, IsCarriedOnByAWriter) {
  const Scratch scratch;
  copy_tree(fixture(GetParam().name), scratch / "data");
  EXPECT_EQ(carry_on_in(scratch / "data"), GetParam().head + 1);
  const LogReader later(scratch / "data");
  EXPECT_EQ(later.info().format, kLogFormat);
  EXPECT_EQ(verify_log(later.view()).state.seq, GetParam().head + 1);
}

TEST(Fixture, OfFormat1ShowsTheViewsOfItsRun) {
  const LogReader log(fixture("format-1"));
  EXPECT_EQ(verify_log(log.view()).snapshots_of_other_folds, 1U);
  EXPECT_EQ(log.frames_of_app("urgent").next()->time, parse_time("2026-01-01T00:01:10Z"));
  expect_fields(views_at(log, parse_point("2026-01-01T00:01:11Z")),
                {{"/counts/containers", R"({"running": 3, "cumulative": 5, "pending": 1, "placeholders": 0})"},
                 {"/apps/3/applicationState", R"("Accepted")"}});
  expect_fields(views_at(log, std::nullopt),
                {{"/counts/seq", "1001"},
                 {"/counts/applications", R"({"running": 2, "byState": {"Running": 2, "Completed": 2}})"},
                 {"/counts/containers", R"({"running": 2, "cumulative": 6, "pending": 0, "placeholders": 0})"},
                 {"/apps/0/outcome", R"("Succeeded")"},
                 {"/apps/0/originatorPod", R"("batch/gang")"},
                 {"/apps/1/outcome", R"("Failed")"},
                 {"/apps/2/user", R"("ben")"},
                 {"/queues/allocatedResource/vcore", "4000"},
                 {"/queues/children/0/maxResource/vcore", "1000"},
                 {"/nodes/0/occupied/memory", "1073741824"}});
}

TEST(Fixture, OfFormat2ShowsTheViewsOfItsRun) {
  const LogReader log(fixture("format-2"));
  // The last event of the first daemon.
  expect_fields(
      views_at(log, Seq{246}),
      {{"/counts/applications", R"({"running": 4, "byState": {"Running": 4, "Completing": 2, "Completed": 5}})"},
       {"/counts/containers", R"({"running": 5, "cumulative": 14, "pending": 0, "placeholders": 0})"},
       {"/apps/6/queueName", R"("root.short")"},
       {"/apps/6/outcome", R"("Failed")"},
       {"/apps/8/applicationID", R"("batch.mpi")"},
       {"/queues/allocatedResource/vcore", "6000"}});
  for (const auto& [what, rows] :
       std::map<std::string, int>{{"summaries", 5}, {"config", 5}, {"holders", 4}, {"commands", 3}, {"budgets", 2}}) {
    EXPECT_EQ(std::ranges::count(export_of(log, what), '\n'), rows) << what;
  }
}

TEST(Fixture, OfFormat2HasRetiredApplicationsInItsBaseAndItsSnapshot) {
  const LogReader log(fixture("format-2-retained/data"));
  for (const Seq seq : {log.info().base_seq, log.info().last_seq}) {
    const State state = log.state_at(seq);
    EXPECT_EQ(state.apps.size(), 1U);
    int succeeded = 0;
    AppList(state).for_each([&](const App& app) {
      if (app.spec->id != "across" && app.outcome == Outcome::Succeeded) ++succeeded;
    });
    EXPECT_EQ(succeeded, 1024);
  }
}

TEST(Fixture, OfFormat2IsReadRestoredAndCarriedOnInItsBucket) {
  const Scratch scratch;
  copy_tree(fixture("format-2-bucket"), scratch / "bucket");
  const std::shared_ptr<Bucket> bucket = bucket_at("file://" + (scratch / "bucket").string())({});
  const LogReader shipped(std::make_shared<const LogView>(open_shipped_log(bucket).value()));
  EXPECT_THAT(verify_log(shipped.view()).cache_faults, testing::IsEmpty());
  EXPECT_EQ(export_of(shipped, "events"), export_of(LogReader(fixture("format-2")), "events"));

  copy_log(shipped.view(), scratch / "data", shipped.info().last_seq);
  const Seq head = carry_on_in(scratch / "data");
  copy_log_to_bucket(LogReader(scratch / "data").view(), bucket, [](Seq /*reached*/) {});
  EXPECT_EQ(verify_log(open_shipped_log(bucket).value()).state.seq, head);
}

}  // namespace
}  // namespace rota
