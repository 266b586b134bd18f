// Logs of older and of newer releases.

#include <gmock/gmock.h>

#include <thread>

#include "engine/projector/compression.h"
#include "engine/projector/invariants.h"
#include "engine/projector/migration.h"
#include "replay/log/follower.h"
#include "replay/log/retention.h"
#include "replay/usage/usage.h"
#include "replay/verify/repair.h"
#include "replay/verify/verify.h"
#include "schema/snapshot_generated.h"
#include "storage/copy.h"
#include "storage/sealed_file.h"
#include "storage/snapshot_files.h"
#include "tests/replay/log/jobs.h"
#include "tests/storage/scratch.h"

namespace rota {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;
using testing::IsEmpty;

Verified verified_at(const fs::path& directory) {
  Verified verified = verify_log(LogReader(directory).view(), {.every_frame = true});
  EXPECT_THAT(verified.cache_faults, IsEmpty());
  return verified;
}

int format_at(const fs::path& directory) { return LogReader(directory).info().format; }

void back_up(const fs::path& from, const fs::path& to) {
  const LogReader log(from);
  copy_log(log.view(), to, log.info().last_seq);
}

std::string as_made_by(int fold, std::string snapshot) {
  EXPECT_TRUE(
      flatbuffers::GetMutableRoot<flatbuffers::Table>(snapshot.data())->SetField(schema::Snapshot::VT_FOLD, fold, 0));
  return snapshot;
}

void relabel(const fs::path& path, int fold) {
  const SealedFile file = SealedFile::read(path).value();
  write_file(path, SealedFile::encode(file.log_id(), file.link(),
                                      compress_bytes(as_made_by(fold, decompress_bytes(file.payload())))));
}

void await_snapshots(const LogWriter& writer, std::uint64_t count) {
  for (int tries = 0; tries < 6000 && writer.statistics().snapshots < count; ++tries) {
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
}

// The release of format 1 wrote both directories: see the fixture's README. Its base has 3 pods allocated, of which 2
// are live, and 3 released.
struct OlderLog : testing::Test {
  static constexpr Seq kBase = 52;
  static constexpr Seq kHead = 67;

  OlderLog() { copy_tree("tests/replay/fixture/format-1-retained", scratch / "old"); }

  void go_on() const {
    LogWriter writer(data);
    State state = writer.recover();
    const Frame frame{.first_seq = state.seq + 1, .time = state.time, .events = {ConfigRefused{}}};
    apply(state, frame);
    writer.commit(frame);
    await_snapshots(writer, 1);
    EXPECT_EQ(verified_at(data).snapshots_of_other_folds, 0U);
    writer.snapshot(state);
  }

  Scratch scratch;
  fs::path data = scratch / "old/data";
  fs::path archive = scratch / "old/archive";
};

TEST_F(OlderLog, ItsBaseIsMigrated) {
  const State base = LogReader(data).state_at(kBase);
  EXPECT_EQ(base.migrated_at, kBase);
  EXPECT_EQ(base.totals.pods_allocated, 3);
  EXPECT_EQ(base.totals.pods_released, 1);
  EXPECT_EQ(base.find_queue("root.batch")->totals, base.totals);

  const Verified verified = verified_at(data);
  EXPECT_EQ(verified.snapshots_of_other_folds, 1U);
  EXPECT_EQ(verified.state.totals.pods_released, 3);
  EXPECT_EQ(verified.state.find_queue("root.batch")->totals, verified.state.totals);
  EXPECT_EQ(encode_snapshot(LogReader(data).state_at(std::nullopt)), encode_snapshot(verified.state));
}

TEST_F(OlderLog, ItsWholeHistoryCountsEachPodOnce) {
  back_up(data, archive);
  const LogReader log(archive);
  std::vector<std::int64_t> released;
  for (Seq seq = 1; seq <= kHead; ++seq) released.push_back(log.state_at(seq).totals.pods_released);
  EXPECT_TRUE(std::ranges::is_sorted(released));
  EXPECT_EQ(released.back(), 3);
  EXPECT_EQ(verified_at(archive).state.totals, verified_at(data).state.totals);
  StringOutput output;
  EXPECT_EQ(audit::measure_usage(log, {}, output).total().pods, 3);
}

TEST_F(OlderLog, StaysAsItIsUntilItIsClaimed) {
  for (const bool has_snapshot : {true, false}) {
    if (!has_snapshot) fs::remove_all(data / "snapshots");
    const auto before = contents_of(data);
    verified_at(data);
    back_up(data, scratch / "backup");
    EXPECT_EQ(repair_log(data, Time()).fault, "");
    {
      LogWriter writer(data, {.snapshot_interval = 5});
      EXPECT_EQ(writer.recover().seq, kHead);
      const Follower follower(writer);
      EXPECT_EQ(Retention::enforce(writer, {.max_bytes = 1, .archive = scratch / "archives"}, Time()), kBase);
    }
    EXPECT_TRUE(contents_of(data) == before);
    EXPECT_EQ(format_at(scratch / "backup"), 1);
  }
}

TEST_F(OlderLog, IsRaisedByAWriterAndSoAreItsCopies) {
  back_up(data, scratch / "backup");
  go_on();
  EXPECT_EQ(format_at(data), kLogFormat);
  EXPECT_EQ(verified_at(data).state.seq, kHead + 1);
  for (const fs::path& copy : {scratch / "backup", archive}) {
    EXPECT_EQ(format_at(copy), 1);
    back_up(data, copy);
    EXPECT_EQ(format_at(copy), kLogFormat);
    EXPECT_EQ(verified_at(copy).state.totals.pods_released, 3);
  }
}

TEST_F(OlderLog, IsRaisedBeforeEachKindOfWriteOrNotWritten) {
  // With a folder in the place of its draft, the identity cannot be replaced.
  fs::create_directory(draft_of(data / "identity"));
  const auto before = contents_of(data);
  {
    LogWriter writer(data);
    const State state = writer.recover();
    writer.claim();
    EXPECT_THROW(Retention::enforce(writer, {.max_bytes = 1, .archive = scratch / "archives"}, Time()), StorageError);
    EXPECT_THROW(writer.commit({.first_seq = kHead + 1, .time = state.time, .events = {ConfigRefused{}}}),
                 StorageError);
  }
  EXPECT_TRUE(contents_of(data) == before);
  fs::remove(snapshot_path(DataDirectory(data), kHead));
  LogWriter writer(data);
  const State state = writer.recover();
  writer.claim();
  writer.snapshot(state);
  EXPECT_THAT(list_snapshots(DataDirectory(data)), IsEmpty());
}

TEST_F(OlderLog, RetentionCarriesOnInItsArchive) {
  LogWriter writer(data);
  const State state = writer.recover();
  fs::rename(archive, scratch / "old" / writer.id());
  writer.claim();
  EXPECT_EQ(Retention::enforce(writer, {.max_bytes = 1, .archive = scratch / "old"}, Time()), kHead);
  EXPECT_EQ(format_at(data), kLogFormat);
  EXPECT_EQ(encode_snapshot(verified_at(data).state), encode_snapshot(state));
  EXPECT_EQ(verified_at(scratch / "old" / writer.id()).state.totals, state.totals);
}

TEST_F(OlderLog, IsRepairedWithItsBase) {
  fs::remove(data / "frames/CURRENT");
  EXPECT_FALSE(repair_log(data, Time()).gap_seq);
  EXPECT_EQ(format_at(data), kLogFormat);
  const Verified verified = verified_at(data);
  EXPECT_EQ(verified.snapshots, 1U);
  EXPECT_EQ(verified.state.totals.pods_released, 3);
}

struct OtherReleases : testing::Test {
  OtherReleases() {
    LogWriter writer(data, {.snapshot_interval = 100});
    jobs.commit(writer, 30);
  }

  void append(schema::Event tag, schema::PodState to) {
    flatbuffers::FlatBufferBuilder builder;
    const std::vector tags{tag};
    const std::vector bodies{schema::CreatePodMoved(builder, 5, to).Union()};
    const Seq seq = jobs.state.seq + 1;
    const std::int64_t time = jobs.state.time.time_since_epoch().count();
    schema::FinishFrameBuffer(builder, schema::CreateFrameDirect(builder, seq, time, "", &tags, &bodies));
    LogStore(data).append(seq, seq, time,
                          {reinterpret_cast<const char*>(builder.GetBufferPointer()), builder.GetSize()});
  }

  void expect_refused(const std::string& sign) const {
    const auto before = contents_of(data);
    const auto refusal = testing::AllOf(HasSubstr("the log in " + data.string() + " has"), HasSubstr(sign));
    EXPECT_THAT(error_of<NewerLog>([&] { verified_at(data); }), refusal);
    EXPECT_THAT(error_of<NewerLog>([&] { LogReader(data).state_at(std::nullopt); }), refusal);
    EXPECT_THAT(error_of<NewerLog>([&] { LogWriter(data).recover(); }), refusal);
    EXPECT_THAT(error_of<NewerLog>([&] { repair_log(data, Time(), 9000); }), refusal);
    EXPECT_TRUE(contents_of(data) == before);
  }

  void relabel_snapshots(int fold) const {
    for (const Seq seq : list_snapshots(DataDirectory(data))) relabel(snapshot_path(DataDirectory(data), seq), fold);
  }

  Scratch scratch;
  fs::path data = scratch / "data";
  Jobs jobs;
};

TEST_F(OtherReleases, AHigherFormatIsRefused) {
  LogReader earlier(data);
  DataDirectory(data).write_identity({earlier.info().id, kLogFormat + 1});
  expect_refused("has format " + std::to_string(kLogFormat + 1));
  EXPECT_THROW(earlier.refresh(), NewerLog);
}

TEST_F(OtherReleases, AnUnknownEventIsRefused) {
  append(schema::Event{std::variant_size_v<Event> + 1}, {});
  expect_refused("at sequence number " + std::to_string(jobs.state.seq + 1));

  fs::remove(data / "frames/CURRENT");
  const auto before = contents_of(data);
  EXPECT_THAT(error_of<NewerLog>([&] { repair_log(data, Time()); }), HasSubstr(data.string() + " has a frame"));
  EXPECT_TRUE(contents_of(data) == before);
}

TEST_F(OtherReleases, AnUnknownValueIsRefused) {
  append(schema::Event::PodMoved, schema::PodState{kNames<PodState>.size()});
  expect_refused("the last that this release knows");
}

TEST_F(OtherReleases, ABaseOfANewerFoldIsRefused) {
  {
    LogWriter writer(data);
    writer.claim();
    Retention::enforce(writer, {.max_bytes = 1, .archive = scratch / "archive"}, Time());
  }
  relabel(data / "base", kFold + 1);
  expect_refused("has a base of a newer release");
}

TEST_F(OtherReleases, TheirSnapshotsAreIgnoredAndRebuilt) {
  const auto snapshots = contents_of(data / "snapshots");
  const auto index = contents_of(data / "index");
  ASSERT_EQ(snapshots.size(), 3U);
  for (const int fold : {kFold - 1, kFold + 1}) {
    relabel_snapshots(fold);
    const auto before = contents_of(data);
    EXPECT_EQ(verified_at(data).snapshots_of_other_folds, 3U);
    LogWriter writer(data, {.snapshot_interval = 100});
    EXPECT_EQ(encode_snapshot(writer.recover()), encode_snapshot(jobs.state));
    EXPECT_TRUE(contents_of(data) == before);
    writer.claim();
    await_snapshots(writer, 3);
    EXPECT_TRUE(contents_of(data / "snapshots") == snapshots);
    EXPECT_TRUE(contents_of(data / "index") == index);
  }
}

TEST_F(OtherReleases, TheirSnapshotsAreRebuiltByARepair) {
  relabel_snapshots(kFold - 1);
  EXPECT_THAT(repair_log(data, Time()).fault, HasSubstr("another fold"));
  EXPECT_EQ(verified_at(data).snapshots_of_other_folds, 0U);
  EXPECT_EQ(verified_at(data).snapshots, 1U);
}

TEST_F(OtherReleases, ABackupTakesUpSnapshotsThatWereRebuilt) {
  const fs::path backup = scratch / "backup";
  back_up(data, backup);
  const fs::path stale = last_file(backup / "snapshots", ".snapshot");
  relabel(stale, kFold - 1);
  fs::last_write_time(stale, fs::last_write_time(stale) - std::chrono::hours(1));
  back_up(data, backup);
  EXPECT_EQ(verified_at(backup).snapshots, 3U);
}

TEST_F(OtherReleases, MigrationReleasesNoPodFromAQueueThatNeverAllocatedIt) {
  // The running pod was Lost in a queue that has gone since, and has returned to this one.
  State& old = jobs.state;
  old.queues.at("root.team").totals = {};
  const State migrated = decode_base(as_made_by(0, encode_snapshot(old)));
  EXPECT_THAT(check_invariants(migrated), IsEmpty());
  EXPECT_EQ(migrated.find_queue("root.team")->totals.pods_released, 0);
  EXPECT_TRUE(migrated.find_pod("uid-job-27-pod")->returned);
}

TEST(ReturningPlaceholder, IsCountedOnceInItsTaskGroup) {
  const AppSpec spec{.id = "gang", .gang = Shared(GangSpec{.groups = {{.name = "workers"}}})};
  const PodSpec pod{.uid = "one", .task_group = "workers", .placeholder = true};
  const AppId app{3};
  const ShapeDefined shape{Shared(PodShape())};
  Configuration config;
  config.partition.queues = {{.path = "root"}};
  State state;
  apply(state, Frame{.first_seq = 1,
                     .events = {ConfigAccepted{Shared(config)}, NodeAdded{{.name = "n"}},
                                AppSubmitted{Shared(spec), "root"}, shape, PodAdded{app, ShapeId{4}, pod},
                                PodMoved{.pod = PodId{5}, .to = PodState::Allocated, .node = NodeId{2}},
                                PodMoved{PodId{5}, PodState::Bound}, PodMoved{PodId{5}, PodState::Lost},
                                PodForgotten{PodId{5}}, shape, PodAdded{app, ShapeId{10}, pod, true},
                                PodMoved{PodId{11}, PodState::Deleted}}});
  const TaskGroupTotals& group = state.find_app(app)->gang.groups.at(0);
  EXPECT_EQ(group.added - group.returned, 1);
  EXPECT_EQ(group.timed_out, 1);
}

}  // namespace
}  // namespace rota
