// What every bucket promises. Where $ROTA_TEST_BUCKET is the s3:// URL of a bucket that exists, that is held to it too.

#include <gmock/gmock.h>

#include <atomic>
#include <chrono>
#include <random>
#include <thread>

#include "storage/buckets/open_bucket.h"
#include "tests/storage/scratch.h"

namespace rota::buckets {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

std::vector<std::string> kinds_of_bucket() {
  if (std::getenv("ROTA_TEST_BUCKET") == nullptr) return {"Directory"};
  return {"Directory", "S3"};
}

class BucketContract : public testing::TestWithParam<std::string> {
 protected:
  std::vector<std::string> names(const std::string& folder, const std::string& after = "",
                                 std::uint64_t most = Bucket::kAll) const {
    std::vector<std::string> names;
    for (const ListedObject& object : bucket->list(folder, after, most)) names.push_back(object.name);
    return names;
  }

  void create_all(const std::vector<std::string>& keys) const {
    for (const std::string& key : keys) ASSERT_TRUE(bucket->create(key, key));
  }

  Scratch scratch;
  std::string url = (GetParam() == "S3" ? std::getenv("ROTA_TEST_BUCKET") : "file://" + scratch.path()) + "/contract-" +
                    std::to_string(std::random_device()());
  std::shared_ptr<Bucket> bucket = bucket_at(url)({});
};

INSTANTIATE_TEST_SUITE_P(, BucketContract, testing::ValuesIn(kinds_of_bucket()),
                         [](const auto& kind) { return kind.param; });

TEST_P(BucketContract, StartsEmpty) {
  EXPECT_EQ(bucket->read_all("frames/1"), std::nullopt);
  EXPECT_EQ(bucket->read("frames/1", 5, 5), std::nullopt);
  EXPECT_THAT(names("frames"), IsEmpty());
  EXPECT_THAT(names(""), IsEmpty());
}

TEST_P(BucketContract, KeepsTheFirstObjectOfAKey) {
  const std::string first("a\0\xff\r\n", 5);
  EXPECT_TRUE(bucket->create("frames/1", first));
  EXPECT_FALSE(bucket->create("frames/1", "second"));
  EXPECT_FALSE(bucket->create("frames/1", first));
  EXPECT_EQ(bucket_at(url + "/")({})->read_all("frames/1"), first);
}

TEST_P(BucketContract, ReadsParts) {
  bucket->create("digits", "0123456789");
  EXPECT_EQ(bucket->read("digits", 0, 1), "0");
  EXPECT_EQ(bucket->read("digits", 3, 4), "3456");
  EXPECT_EQ(bucket->read("digits", 8, 100), "89");
  EXPECT_EQ(bucket->read("digits", 8, Bucket::kAll), "89");
  EXPECT_EQ(bucket->read("digits", 8, Bucket::kAll - 1), "89");
  EXPECT_EQ(bucket->read("digits", 10, 1), "");
  EXPECT_EQ(bucket->read("digits", Bucket::kAll, 5), "");
}

TEST_P(BucketContract, HoldsAnEmptyObject) {
  EXPECT_TRUE(bucket->create("empty", {}));
  EXPECT_EQ(bucket->read_all("empty"), "");
  EXPECT_EQ(bucket->read("empty", 0, 10), "");
}

TEST_P(BucketContract, HoldsALargeObject) {
  std::string large;
  while (large.size() < (20 << 20)) large += std::to_string(large.size()) + std::string(1000, 'x');
  EXPECT_TRUE(bucket->create("large", large));
  EXPECT_FALSE(bucket->create("large", large + "more"));
  EXPECT_TRUE(bucket->read_all("large") == large);
  EXPECT_EQ(bucket->read("large", 9 << 20, 2000), large.substr(9 << 20, 2000));
}

TEST_P(BucketContract, ListsOneFolderInOrder) {
  create_all({"f/3", "f/1", "f/0/inner", "f/20", "f/2", "f0", "g/1"});
  EXPECT_THAT(names("f"), ElementsAre("1", "2", "20", "3"));
  EXPECT_THAT(names("f", "2"), ElementsAre("20", "3"));
  EXPECT_THAT(names("f", "15", 2), ElementsAre("2", "20"));
  EXPECT_THAT(names("f", "", 1), ElementsAre("1"));
  EXPECT_THAT(names("f", "3"), IsEmpty());
  EXPECT_THAT(names("f", "", 0), IsEmpty());
  EXPECT_THAT(names("f/0"), ElementsAre("inner"));
  EXPECT_THAT(names(""), ElementsAre("f0"));
}

TEST_P(BucketContract, ListsSizesAndTimes) {
  using std::chrono::milliseconds;
  bucket->create("f/1", "12345");
  const ListedObject object = bucket->list("f", "", 1).at(0);
  EXPECT_EQ(object.size, 5U);
  const auto age = std::chrono::system_clock::now().time_since_epoch() - milliseconds(object.created);
  EXPECT_LT(std::chrono::abs(age), std::chrono::minutes(20));
}

TEST_P(BucketContract, FreesARemovedKey) {
  bucket->remove("f/1");
  create_all({"f/1", "f/2"});
  bucket->remove("f/1");
  bucket->remove("f/1");
  EXPECT_EQ(bucket->read_all("f/1"), std::nullopt);
  EXPECT_THAT(names("f"), ElementsAre("2"));
  EXPECT_TRUE(bucket->create("f/1", "again"));
}

TEST_P(BucketContract, TakesItsUrlLiterally) {
  bucket = bucket_at(url + " a+b%20c=&<é>~*@")({});
  create_all({"f/1 +", "f/2 %", "f/3 é"});
  EXPECT_EQ(bucket->read("f/2 %", 2, 3), "2 %");
  EXPECT_THAT(names("f", "1 +"), ElementsAre("2 %", "3 é"));
  bucket->remove("f/3 é");
  EXPECT_THAT(names("f"), ElementsAre("1 +", "2 %"));
}

TEST_P(BucketContract, LetsOneOfManyWritersWin) {
  std::atomic<int> wins = 0;
  std::atomic<int> winner = -1;
  std::vector<std::jthread> writers(8);
  for (int writer = 0; writer < std::ssize(writers); ++writer) {
    writers[writer] = std::jthread([&, writer] {
      if (!bucket->create("f/1", std::to_string(writer))) return;
      ++wins;
      winner = writer;
    });
  }
  writers.clear();
  EXPECT_EQ(wins, 1);
  EXPECT_EQ(bucket->read_all("f/1"), std::to_string(winner));
}

TEST_P(BucketContract, StopsOneHandleOnly) {
  const BucketOpener open = bucket_at(url);
  std::stop_source source;
  const std::shared_ptr<Bucket> stopped = open(source.get_token());
  stopped->create("f/1", "one");
  source.request_stop();
  EXPECT_THROW(stopped->read_all("f/1"), BucketError);
  EXPECT_THROW(stopped->list("f", "", 1), BucketError);
  EXPECT_THROW(stopped->create("f/2", "two"), BucketError);
  EXPECT_THROW(stopped->remove("f/1"), BucketError);
  EXPECT_EQ(open({})->read_all("f/1"), "one");
  EXPECT_THAT(names("f"), ElementsAre("1"));
}

}  // namespace
}  // namespace rota::buckets
