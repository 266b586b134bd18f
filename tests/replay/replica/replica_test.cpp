#include "replay/replica/replica.h"

#include <gmock/gmock.h>

#include "replay/log/retention.h"
#include "replay/log/terms.h"
#include "replay/replica/last_writer.h"
#include "replay/replica/restore.h"
#include "replay/verify/verify.h"
#include "storage/keep.h"
#include "storage/pieces.h"
#include "storage/shipped_log.h"
#include "storage/snapshot_files.h"
#include "tests/replay/log/jobs.h"
#include "tests/storage/scratch.h"
#include "tests/storage/watched_bucket.h"

namespace rota {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;

// One data directory, open as a daemon has it.
struct Member {
  Member(const std::filesystem::path& root, const std::shared_ptr<Bucket>& bucket)
      : log(root, {.sync = false, .snapshot_interval = 200}),
        state(log.recover()),
        status(bucket->url()),
        replica(log, [bucket](const std::stop_token& /*stop*/) { return bucket; }, status, 4) {}

  bool follow() { return replica.follow(state, {}); }
  bool ship() {
    const bool is_level = replica.ship({});
    replica.ship_caches({});
    replica.tidy(Jobs::kStart, {});
    return is_level;
  }
  LogReader whole() const { return replica.with_history(log.reader(), {}); }

  void commit_gap(Seq seq) {
    const Frame frame{.first_seq = seq, .time = state.time, .events = {Gap{"a test"}}};
    apply(state, frame);
    log.commit(frame);
  }

  LogWriter log;
  State state;
  ReplicaStatus status;
  Replica replica;
};

std::vector<Seq> starts_of(FrameStream frames) {
  std::vector<Seq> starts;
  while (const std::optional<Frame> frame = frames.next()) starts.push_back(frame->first_seq);
  return starts;
}

class Replication : public testing::Test {
 protected:
  void lead(int frames) {
    jobs.commit(leader.log, frames);
    ASSERT_TRUE(leader.ship());
  }

  void restore(const std::string& name) {
    const DataDirectory directory(scratch / name);
    const auto require_cluster = [this](const std::string& uid) {
      if (uid != cluster) throw InputError("another cluster");
    };
    restore_directory(directory, directory.create_and_lock(), bucket,
                      {require_cluster, [this] { return leased_log; }, allows_new_history});
  }

  Member& restored_standby() {
    standby.reset();
    restore("standby");
    return standby.emplace(scratch / "standby", bucket);
  }

  LogReader from_bucket() const { return LogReader(std::make_shared<const LogView>(open_shipped_log(bucket).value())); }

  Scratch scratch;
  std::shared_ptr<WatchedBucket> bucket = std::make_shared<WatchedBucket>(scratch / "bucket");
  Jobs jobs;
  Member leader{scratch / "leader", bucket};
  std::optional<Member> standby;
  std::string cluster = "cluster-1";
  std::string leased_log;
  bool allows_new_history = false;
};

TEST_F(Replication, TheBucketHasTheFramesSnapshotsAndIndex) {
  for (int round = 0; round < 10; ++round) lead(10);
  const LogReader shipped = from_bucket();
  const Verified verified = verify_log(shipped.view());
  EXPECT_TRUE(have_equal_records(verified.state, jobs.state));
  EXPECT_THAT(verified.cache_faults, testing::IsEmpty());
  EXPECT_GT(verified.snapshots, 1);
  EXPECT_EQ(starts_of(shipped.frames_of_app("job-7")), starts_of(leader.log.reader().frames_of_app("job-7")));
  EXPECT_LT(starts_of(shipped.frames_of_app("job-7")).size(), 25);

  const int creates = bucket->creates;
  EXPECT_TRUE(leader.ship());
  EXPECT_EQ(bucket->creates, creates) << "nothing is new";
}

TEST_F(Replication, AnEmptyDirectoryStartsFromTheNewestSnapshotAndFollows) {
  lead(100);
  write_file(DataDirectory(scratch / "leader").event_ids(), "marks");
  lead(30);
  Member& follower = restored_standby();
  EXPECT_EQ(follower.log.id(), leader.log.id());
  EXPECT_EQ(follower.log.reader().info().base_seq, list_snapshots(from_bucket().view()).back());
  EXPECT_EQ(last_writer(DataDirectory(scratch / "standby")), kWrittenElsewhere);
  EXPECT_EQ(read_if_present(DataDirectory(scratch / "standby").event_ids()), "marks");
  lead(30);
  ASSERT_TRUE(follower.follow());
  EXPECT_TRUE(have_equal_records(follower.state, jobs.state));
  EXPECT_EQ(LogReader(scratch / "standby").info().head_hash, leader.log.reader().info().head_hash);
}

TEST_F(Replication, WhatPrecedesTheBaseIsReadFromTheBucket) {
  lead(60);
  Member& follower = restored_standby();
  lead(10);
  ASSERT_TRUE(follower.follow());
  const LogReader whole = follower.whole();
  const LogReader original = leader.log.reader();
  ASSERT_GT(follower.log.reader().info().base_seq, 0);
  EXPECT_EQ(whole.info().base_seq, 0);
  EXPECT_EQ(whole.info().first_time, Jobs::kStart);
  for (const Frame& frame : jobs.frames) {
    const Seq seq = frame.first_seq;
    EXPECT_EQ(whole.resolve(frame.time), original.resolve(frame.time));
    EXPECT_EQ(whole.last_seq_before(frame.time), seq - 1);
    EXPECT_EQ(whole.state_before(seq).seq, seq - 1);
    EXPECT_TRUE(have_equal_records(whole.state_at(seq, seq % 2 == 0), original.state_at(seq)));
    EXPECT_EQ(starts_of(whole.frames_from(seq)), starts_of(original.frames_from(seq)));
  }
  EXPECT_THAT(starts_of(whole.frames_of_app("job-3")), testing::Contains(jobs.frames[4].first_seq));

  bucket->is_away = true;
  EXPECT_EQ(follower.whole().state_at(jobs.frames.back().time).seq, jobs.state.seq);
  EXPECT_THROW(follower.whole().state_at(Seq{300}), BucketError);
}

TEST_F(Replication, ABucketThatHasNotAnsweredIsNotTakenForNoHistory) {
  lead(60);
  const Member& follower = restored_standby();
  EXPECT_EQ(follower.whole().state_at(std::nullopt).seq, jobs.state.seq);
  EXPECT_THROW(follower.whole().frames_from(follower.whole().info().base_seq + 1).next(), BucketError);
  EXPECT_THROW(follower.whole().resolve(Jobs::kStart + 5s), BucketError);
}

TEST_F(Replication, ATermThatBeginsHalfwayThroughCatchingUpShipsNothing) {
  lead(5);
  Member& successor = restored_standby();
  jobs.commit(leader.log, 2);
  ASSERT_TRUE(leader.replica.ship({}));
  std::stop_source stop;
  stop.request_stop();
  EXPECT_FALSE(successor.replica.follow(successor.state, stop.get_token()));
  successor.commit_gap(kTermStride);
  bucket->is_away = true;
  EXPECT_FALSE(successor.ship()) << "it schedules on while the bucket is away";
  bucket->is_away = false;
  EXPECT_THROW(successor.ship(), OtherHistory);
  EXPECT_EQ(verify_log(from_bucket().view()).events, jobs.state.seq);
}

TEST_F(Replication, DamageThatAStandbyCannotPassKeepsItFromLeading) {
  lead(5);
  Member& follower = restored_standby();
  const std::filesystem::path piece = scratch / "bucket" / Piece{.after = jobs.state.seq}.key();
  lead(1);
  const std::string sound = read_if_present(piece).value();
  flip_byte(piece, 0.05);
  EXPECT_FALSE(follower.follow());
  EXPECT_FALSE(follower.replica.is_readable());
  write_file(piece, sound);
  EXPECT_TRUE(follower.follow());
  EXPECT_TRUE(follower.replica.is_readable());
}

TEST_F(Replication, ARestoreWaitsForTheFirstCopyToEnd) {
  jobs.commit(leader.log, 5);
  open_or_begin_shipped_log(bucket, leader.log.reader().view());
  EXPECT_THAT(error_of<LogMissing>([&] { restore("standby"); }), HasSubstr("are being copied there"));
  ASSERT_TRUE(leader.ship());
  EXPECT_EQ(restored_standby().state.seq, jobs.state.seq);
}

TEST_F(Replication, RetentionDropsOnlyWhatIsShipped) {
  const RetentionPolicy policy{.max_age = 1s, .replicated = [this] { return leader.replica.kept_until(); }};
  const auto enforce = [&] { return Retention::enforce(leader.log, policy, Jobs::kStart + 1h); };
  lead(20);
  const Seq shipped = jobs.state.seq;
  bucket->is_away = true;
  jobs.commit(leader.log, 20);
  EXPECT_FALSE(leader.ship());
  EXPECT_THAT(leader.status.fault(), HasSubstr("the bucket is away"));
  EXPECT_EQ(enforce(), shipped);

  bucket->is_away = false;
  EXPECT_TRUE(leader.ship());
  EXPECT_EQ(leader.status.fault(), "");
  EXPECT_EQ(enforce(), jobs.state.seq);
  EXPECT_EQ(starts_of(leader.whole().frames_from(1)).size(), 40);
}

TEST_F(Replication, ARefusedDeleteIsNoFault) {
  bucket->refuses_deletes = true;
  for (int round = 0; round < 4; ++round) lead(1);
  leader.replica.tidy(wall_clock() + 25h, {});
  EXPECT_EQ(leader.status.read().errors, 1);
  EXPECT_EQ(leader.status.fault(), "");
}

TEST_F(Replication, AnEmptiedBucketIsNoticed) {
  lead(5);
  std::filesystem::remove_all(scratch / "bucket");
  std::filesystem::create_directory(scratch / "bucket");
  leader.replica.tidy(Jobs::kStart + 1h, {});
  lead(5);
  EXPECT_EQ(verify_log(from_bucket().view()).events, jobs.state.seq);
}

TEST_F(Replication, FramesThatLostTheirPlaceAreSetAside) {
  lead(30);
  Member& successor = restored_standby();
  jobs.commit(leader.log, 3);
  successor.commit_gap(kTermStride);
  ASSERT_TRUE(successor.ship());
  EXPECT_THROW(leader.ship(), OtherHistory);
  EXPECT_THROW(leader.follow(), OtherHistory);

  copy_log(leader.log.reader().view(), scratch / "returned", jobs.state.seq);
  restore("returned");
  EXPECT_EQ(LogReader(scratch / "returned").info().last_seq, kTermStride);
  EXPECT_EQ(verify_log(LogReader(scratch / "returned" / "set-aside-1").view()).events, jobs.state.seq);
}

TEST_F(Replication, AnInterruptedSettingAsideIsFinished) {
  lead(5);
  restore("standby");
  const DataDirectory directory(scratch / "standby");
  EXPECT_FALSE(needs_restore(directory));
  Keep(directory, kSetAsideName).begin();
  std::filesystem::rename(directory.identity(), scratch / "standby" / "set-aside.new" / "identity");
  ASSERT_TRUE(needs_restore(directory));
  EXPECT_EQ(restored_standby().state.seq, jobs.state.seq);
  EXPECT_EQ(LogReader(scratch / "standby" / "set-aside-1").info().last_seq, jobs.state.seq);
}

TEST_F(Replication, AnotherClustersLogOrAnotherLogIsRefusedAndNothingChanges) {
  lead(5);
  cluster = "cluster-2";
  EXPECT_THROW(restore("empty"), InputError);
  EXPECT_THAT(contents_of(scratch / "empty"), testing::IsEmpty());

  cluster = "cluster-1";
  {
    LogWriter other(scratch / "other");
    Jobs().commit(other, 3);
  }
  const auto before = contents_of(scratch / "other");
  EXPECT_THAT(error_of<InputError>([&] { restore("other"); }), HasSubstr("give --replica an empty prefix"));
  EXPECT_EQ(contents_of(scratch / "other"), before);

  leased_log = leader.log.id();
  restore("other");
  EXPECT_EQ(LogReader(scratch / "other").info().id, leader.log.id());
}

TEST_F(Replication, ASecondHistoryStartsOnlyOnPurpose) {
  bucket->is_away = true;
  EXPECT_THROW(restore("first"), BucketError);
  bucket->is_away = false;
  leased_log = "5b1f";
  EXPECT_THAT(error_of<LogMissing>([&] { restore("first"); }),
              testing::AllOf(HasSubstr("rota backup"), HasSubstr("--new-history")));
  allows_new_history = true;
  restore("first");
  cluster = "";
  restore("second");
  EXPECT_EQ(LogReader(scratch / "second").info().id, LogReader(scratch / "first").info().id);
  EXPECT_EQ(last_writer(DataDirectory(scratch / "first")), std::nullopt);
}

TEST_F(Replication, AStandbyThatMeetsANewerFormatIsNotFitToLead) {
  lead(5);
  Member& follower = restored_standby();
  ASSERT_TRUE(follower.follow());
  jobs.commit(leader.log, 1);
  LogView newer = leader.log.reader().view();
  newer.format = kLogFormat + 1;
  ship_piece(newer, from_bucket().view());
  EXPECT_FALSE(follower.follow());
  EXPECT_FALSE(follower.replica.is_readable());
  EXPECT_THAT(follower.status.fault(), HasSubstr("use a newer rota"));
}

TEST(Terms, EachStartsFarAboveAllThatMayHaveBeenUsed) {
  EXPECT_EQ(next_term_start(0, 500), kTermStride);
  EXPECT_EQ(next_term_start(3 * kTermStride, 500), 4 * kTermStride);
  EXPECT_EQ(next_term_start(0, 3 * kTermStride + 500), 4 * kTermStride);
  EXPECT_EQ(next_term_start(kTermStride, 2 * kTermStride - 500), 3 * kTermStride);
}

TEST_F(Replication, TheNumbersThatATermLeapsOverTakeNoShareOfTheLog) {
  jobs.commit(leader.log, 10);
  leader.state = leader.log.recover();
  const Seq before = leader.state.seq;
  for (Seq gap = 0; gap < before; ++gap) leader.commit_gap(3 * kTermStride + gap);
  const LogView log = leader.log.reader().view();
  EXPECT_EQ(seq_before_last_share(log, 0.75), before - before / 2);
  EXPECT_EQ(seq_before_last_share(log, 0.25), log.head.seq - before / 2);
  EXPECT_EQ(seq_before_last_share(log, 1), 0);
}

}  // namespace
}  // namespace rota
