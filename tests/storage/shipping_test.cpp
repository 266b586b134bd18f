#include "storage/shipping.h"

#include <gmock/gmock.h>

#include "storage/catalog.h"
#include "storage/log_files.h"
#include "storage/merging.h"
#include "storage/shipped_log.h"
#include "tests/storage/sample_frames.h"
#include "tests/storage/scratch.h"
#include "tests/storage/watched_bucket.h"

namespace rota {
namespace {

using testing::HasSubstr;

class Shipping : public testing::Test {
 protected:
  // One piece of that many frames.
  void ship(int frames, std::size_t size = 100) {
    append_samples(store, frames, size);
    shipped = ship_piece(store.view(), shipped);
  }

  void ship_pieces(int count) {
    for (int piece = 0; piece < count; ++piece) ship(2);
  }

  LogView reopened() const { return open_shipped_log(bucket).value(); }

  void let_a_day_pass() const {
    const auto then = std::chrono::system_clock::now() + kMergedPiecesStay + std::chrono::minutes(1);
    delete_merged_pieces(shipped, std::chrono::floor<std::chrono::milliseconds>(then).time_since_epoch().count());
  }

  std::filesystem::path file_of(std::uint64_t after) const { return scratch / "bucket" / Piece{.after = after}.key(); }

  Scratch scratch;
  LogStore store{scratch / "data", {.sync = false}};
  std::shared_ptr<WatchedBucket> bucket = std::make_shared<WatchedBucket>(scratch / "bucket");
  LogView shipped = open_or_begin_shipped_log(bucket, store.view());
};

TEST_F(Shipping, AReaderGetsTheFramesAndLaterOnes) {
  ship_pieces(3);
  const LogView reader = reopened();
  EXPECT_EQ(reader.id, store.view().id);
  EXPECT_EQ(read_samples(reader), 60);
  ship_pieces(2);
  EXPECT_EQ(read_samples(reader), 60);
  EXPECT_EQ(reader.refreshed().head, store.head());
  EXPECT_EQ(read_samples(reader.refreshed()), 100);
}

TEST_F(Shipping, AfterALostReplyTheNextTryFindsItsOwnPiece) {
  bucket->loses_replies = true;
  EXPECT_THROW(ship(2), BucketError);
  bucket->loses_replies = false;
  ship(3);
  EXPECT_EQ(shipped.head.seq, 20);
  shipped = ship_piece(store.view(), shipped);
  EXPECT_EQ(read_samples(reopened()), 50);
}

TEST_F(Shipping, OfTwoWritersOnlyTheFirstExtendsTheLog) {
  ship(2);
  copy_log(store.view(), scratch / "rival", 20);
  LogStore rival(scratch / "rival");
  const LogView seen = reopened();
  ship(1);
  rival.append(21, 25, 21, "other");
  EXPECT_THROW(ship_piece(rival.view(), seen), OtherHistory);
  // Nor does it build on the first one's head, whether its own log ends before that or after.
  EXPECT_THROW(ship_piece(rival.view(), shipped), OtherHistory);
  rival.append(26, 30, 22, "more");
  rival.append(31, 35, 23, "more");
  EXPECT_THROW(ship_piece(rival.view(), shipped), OtherHistory);
  EXPECT_EQ(reopened().head, store.head());
}

TEST_F(Shipping, AFreedKeyIsNotTakenForTheHead) {
  ship(2);
  copy_log(store.view(), scratch / "rival", 20);
  LogStore rival(scratch / "rival");
  const LogView writer = reopened();
  const LogView reader = reopened();
  ship_pieces(7);
  merge_pieces(shipped, 4);
  let_a_day_pass();
  ASSERT_EQ(bucket->count("frames"), 0);

  rival.append(21, 25, 21, "other");
  EXPECT_THROW(ship_piece(rival.view(), writer), OtherHistory);
  ASSERT_EQ(bucket->count("frames"), 1);
  EXPECT_EQ(read_samples(reader.refreshed()), 160);
  EXPECT_EQ(read_samples(reopened()), 160);
  let_a_day_pass();
  EXPECT_EQ(bucket->count("frames"), 0);
}

TEST_F(Shipping, PiecesAreMergedInLevelsAndDeletedADayLater) {
  for (int piece = 0; piece < 22; ++piece) {
    ship(2);
    merge_pieces(shipped, 4);
  }
  const LogView reader = reopened();
  EXPECT_EQ(reader.catalog->pieces().size(), 4) << "16, 4, 1 and 1";
  delete_merged_pieces(shipped, bucket->list("merged", "", 1).front().created + 1000);
  EXPECT_EQ(bucket->count("frames"), 22);
  let_a_day_pass();
  EXPECT_EQ(bucket->count("frames"), 2);
  EXPECT_EQ(bucket->count("merged"), 2);
  EXPECT_EQ(read_samples(reader), 440);
}

TEST_F(Shipping, ASurveyBetweenTwoUploadsHidesNoPiece) {
  ship(2);
  shipped.catalog->survey(*bucket);
  ship_pieces(3);
  merge_pieces(shipped, 2);
  EXPECT_EQ(read_samples(reopened()), 80);
  EXPECT_EQ(reopened().catalog->pieces().size(), 1);
}

TEST_F(Shipping, NoMergePassesAPieceThatTheCatalogLacks) {
  const auto unaware = std::make_shared<PieceCatalog>(shipped.id, 0);
  ship(2);
  shipped.catalog = unaware;
  ship_pieces(3);
  merge_pieces(shipped, 2);
  EXPECT_EQ(read_samples(reopened()), 80);
  EXPECT_EQ(reopened().catalog->pieces().size(), 1);
}

TEST_F(Shipping, AReaderOutlivesThePiecesThatItHasOpened) {
  for (int piece = 0; piece < 4; ++piece) ship(10, 100'000);
  FrameCursor cursor(reopened(), 0);
  cursor.next();
  merge_pieces(shipped, 4);
  let_a_day_pass();
  int frames = 1;
  while (cursor.next() != nullptr) ++frames;
  EXPECT_EQ(frames, 40);
}

TEST_F(Shipping, ALongLogIsCutIntoPiecesOfWhichAJumpFetchesLittle) {
  append_samples(store, 200, 100'000);
  shipped = copy_log_to_bucket(store.view(), bucket, [](std::uint64_t /*seq*/) {});
  EXPECT_EQ(bucket->count("frames"), 3);
  merge_pieces(shipped);
  EXPECT_EQ(bucket->count("merged"), 2) << "each full piece by itself";
  bucket->bytes_read = 0;
  EXPECT_EQ(link_at(reopened(), 555), link_at(store.view(), 555));
  EXPECT_LT(bucket->bytes_read, 600'000);
  EXPECT_EQ(read_samples(reopened()), 2000);
}

TEST_F(Shipping, DamageIsNamedAndWhatPrecedesItIsRead) {
  ship_pieces(6);
  for (const double place : {0.05, 0.95}) {
    const std::string sound = read_if_present(file_of(40)).value();
    flip_byte(file_of(40), place);
    EXPECT_THAT(error_of<DamagedLog>([&] { read_samples(reopened()); }),
                testing::ContainsRegex("damaged at sequence number [45]1"));
    write_file(file_of(40), sound);
  }
  std::filesystem::remove(file_of(40));
  EXPECT_THAT(error_of<DamagedLog>([&] { read_samples(reopened()); }), HasSubstr("41: its frame is missing"));
  EXPECT_EQ(link_at(reopened(), 35).seq, 40);
  EXPECT_EQ(reopened().head, store.head());
}

TEST_F(Shipping, ADamagedLastPieceIsNotTakenForTheEnd) {
  ship_pieces(3);
  flip_byte(file_of(40), 0.05);
  EXPECT_EQ(reopened().head.seq, 40);
  EXPECT_THROW(read_samples(reopened()), DamagedLog);
  EXPECT_THROW(ship_piece(store.view(), reopened()), DamagedLog);
}

TEST_F(Shipping, WhatPrecedesAHoleNearTheHeadIsReadAndCopied) {
  ship_pieces(4);
  std::filesystem::remove(file_of(40));
  const LogView holed = reopened();
  EXPECT_EQ(holed.head.seq, 40);
  EXPECT_THAT(error_of<DamagedLog>([&] { read_samples(holed.refreshed()); }), HasSubstr("41: its frame is missing"));
  EXPECT_THROW(ship_piece(store.view(), holed), DamagedLog);

  LogView past_the_hole = holed;
  past_the_hole.head = store.head();
  const auto other = std::make_shared<WatchedBucket>(scratch / "other");
  EXPECT_THROW(copy_log_to_bucket(past_the_hole, other, [](std::uint64_t /*seq*/) {}), DamagedLog);
  EXPECT_EQ(read_samples(open_shipped_log(other).value()), 40);
}

TEST_F(Shipping, ANewerFormatIsNoDamage) {
  ship(1);
  const LogView reader = reopened();
  append_samples(store, 1);
  LogView newer = store.view();
  newer.format = kLogFormat + 1;
  ship_piece(newer, shipped);
  EXPECT_THROW(reader.refreshed(), NewerLog);
  EXPECT_THROW(reopened(), NewerLog);
}

TEST_F(Shipping, ALogWithABaseGoesThereAndBack) {
  append_samples(store, 5);
  store.drop_through(link_at(store.view(), 20), "the state");
  const auto other = std::make_shared<WatchedBucket>(scratch / "other");
  copy_log_to_bucket(store.view(), other, [](std::uint64_t /*seq*/) {});
  EXPECT_EQ(copy_log(open_shipped_log(other).value(), scratch / "copy", 50), store.head());
  const LogView copy = LogView::open(DataDirectory(scratch / "copy"));
  EXPECT_EQ(copy.base, store.view().base);
  EXPECT_EQ(read_base(copy).payload(), "the state");
  EXPECT_THAT(error_of<StorageError>([&] { copy_log_to_bucket(store.view(), bucket, {}); }),
              HasSubstr("ends at sequence number 0, but"));
}

TEST_F(Shipping, WhatIsNoEmptyBucketIsNotTakenForOne) {
  ship(1);
  EXPECT_THAT(error_of<StorageError>([&] { open_shipped_log(std::make_shared<WatchedBucket>(scratch / "data")); }),
              HasSubstr("A data directory is named by its path"));
  EXPECT_THAT(error_of<StorageError>([&] { LogView::open(DataDirectory(scratch / "bucket")); }),
              HasSubstr("holds a replica, not a data directory"));
  bucket->remove(kIdentityKey);
  EXPECT_THAT(error_of<StorageError>([&] { reopened(); }), HasSubstr("holds frames, but its 'identity' is missing"));
}

TEST_F(Shipping, AStoreThatOverwritesIsRefused) {
  require_conditional_create(*bucket);
  require_conditional_create(*bucket);
  bucket->overwrites = true;
  EXPECT_THROW(require_conditional_create(*bucket), UnfitStore);
}

}  // namespace
}  // namespace rota
