#include <gmock/gmock.h>

#include "storage/buckets/open_bucket.h"
#include "tests/storage/scratch.h"

namespace rota::buckets {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;

class DirectoryBucketTest : public testing::Test {
 protected:
  Scratch scratch;
  fs::path root = scratch / "log";
  std::shared_ptr<Bucket> bucket = bucket_at("file://" + root.string())({});
};

TEST_F(DirectoryBucketTest, WritesNothingToRead) {
  bucket->read_all("f/1");
  bucket->list("f", "", 1);
  bucket->remove("f/1");
  EXPECT_TRUE(fs::is_empty(scratch.path()));
}

TEST_F(DirectoryBucketTest, KeepsOthersOut) {
  bucket->create("a/b/1", "one");
  for (const fs::path& path : {root, root / "a", root / "a/b", root / "a/b/1"}) {
    EXPECT_EQ(fs::status(path).permissions() & (fs::perms::others_all | fs::perms::group_write), fs::perms::none);
  }
}

TEST_F(DirectoryBucketTest, TakesAMissingParentForAnOutage) {
  bucket = bucket_at("file://" + (root / "inner").string())({});
  EXPECT_THAT(error_of<BucketError>([&] { bucket->read_all("f/1"); }), HasSubstr("no directory " + root.string()));
  EXPECT_THROW(bucket->list("f", "", 1), BucketError);
  EXPECT_THROW(bucket->create("f/1", "one"), BucketError);
  EXPECT_THROW(bucket->remove("f/1"), BucketError);
  EXPECT_FALSE(fs::exists(root));
}

TEST_F(DirectoryBucketTest, TakesADirectoryThatVanishesForAnOutage) {
  bucket->create("f/1", "one");
  fs::rename(root, scratch / "unmounted");
  EXPECT_THAT(error_of<BucketError>([&] { bucket->list("f", "", 1); }), HasSubstr("the directory is gone"));
  EXPECT_THROW(bucket->create("f/2", "two"), BucketError);
  fs::rename(scratch / "unmounted", root);
  EXPECT_EQ(bucket->read_all("f/1"), "one");
}

TEST_F(DirectoryBucketTest, RefusesAFileInItsPlace) {
  write_file(root, "text");
  EXPECT_THROW(bucket->read_all("f/1"), BucketError);
  EXPECT_THROW(bucket->list("f", "", 1), BucketError);
  EXPECT_THROW(bucket->create("f/1", "one"), BucketError);
}

TEST_F(DirectoryBucketTest, TakesADanglingLinkForAnOutage) {
  fs::create_directory_symlink(scratch / "share/log", root);
  EXPECT_THROW(bucket->list("f", "", 1), BucketError);
}

TEST_F(DirectoryBucketTest, SweepsOnlyStaleDrafts) {
  bucket->create("f/1", "one");
  const fs::path drafts = root / ".drafts";
  write_file(drafts / "stale", "x");
  write_file(drafts / "live", "x");
  fs::last_write_time(drafts / "stale", fs::last_write_time(drafts / "live") - std::chrono::hours(2));
  bucket->create("f/1", "taken");
  EXPECT_THAT(contents_of(drafts), testing::ElementsAre(testing::Key("live")));
}

TEST_F(DirectoryBucketTest, ListsNoHiddenFile) {
  bucket->create("f/1", "one");
  write_file(root / "f/.nfs0001", "x");
  EXPECT_EQ(bucket->list("f", "", Bucket::kAll).size(), 1U);
}

}  // namespace
}  // namespace rota::buckets
