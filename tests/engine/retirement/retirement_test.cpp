#include "engine/projector/retirement.h"

#include <fmt/core.h>
#include <gmock/gmock.h>
#include <malloc.h>

#include "engine/projector/all_apps.h"
#include "engine/projector/app_block.h"
#include "engine/projector/codec.h"
#include "engine/projector/compression.h"
#include "engine/projector/invariants.h"
#include "schema/snapshot_generated.h"
#include "tests/harness/shorthand.h"
#include "tests/harness/world.h"

namespace rota {
namespace {

using namespace std::chrono_literals;
using retirement::kAppsPerBlock;
using testing::Contains;
using testing::HasSubstr;
using testing::IsEmpty;

constexpr const char* kRoomyCluster = R"(node n cpu=10000 pods=10000
queues
  - name: open
    submitacl: '*'
)";

// One-pod applications that are Completed 31 seconds after `at`.
std::string tasks(std::size_t count, std::string_view name = "task", Duration at = {}) {
  std::string lines;
  for (std::size_t index = 0; index < count; ++index) {
    lines += fmt::format("pod {}-{} queue=root.open run-for=1s at={} delete-at={}\n", name, index, format_duration(at),
                         format_duration(at + 5s));
  }
  return lines;
}

// Only a frame retires anything.
void write_frames_later(World& world) {
  world.apply(from_shorthand(fmt::format("node spare-{} at=2m delete-at=3m", world.state().seq)));
  world.run();
}

std::size_t retired_in(const State& state) { return number_of_apps(state) - state.apps.size(); }

// As a release wrote it whose briefs had no outcome and no known name.
std::string without_newer_columns(const AppBlock& block) {
  const auto& stored = *flatbuffers::GetRoot<schema::AppBlock>(block.bytes().data());
  const std::string plain = decompress_bytes(stored.briefs()->string_view());
  const auto& briefs = *flatbuffers::GetRoot<schema::AppBriefs>(plain.data());
  const auto bytes_of = [](const flatbuffers::FlatBufferBuilder& done) {
    return std::string(reinterpret_cast<const char*>(done.GetBufferPointer()), done.GetSize());
  };
  flatbuffers::FlatBufferBuilder inner;
  const auto copy = [&inner](const auto* column) { return inner.CreateVector(column->data(), column->size()); };
  inner.Finish(schema::CreateAppBriefs(inner, copy(briefs.ids()), copy(briefs.expiries()), copy(briefs.states()),
                                       inner.CreateString(briefs.texts()), copy(briefs.text_lengths()),
                                       copy(briefs.queues()), copy(briefs.users())));
  flatbuffers::FlatBufferBuilder outer;
  std::vector<flatbuffers::Offset<flatbuffers::String>> pages;
  for (const flatbuffers::String* page : *stored.pages()) pages.push_back(outer.CreateString(page));
  outer.Finish(schema::CreateAppBlock(outer, stored.sealed_at(), outer.CreateString(compress_bytes(bytes_of(inner))),
                                      outer.CreateVector(pages)));
  return bytes_of(outer);
}

TEST(Retirement, AnOlderBlockGivesWholeBriefs) {
  World world(from_shorthand(
      kRoomyCluster + std::string("pod odd queue=root.open user=ann run-for=1s result=Failed label:app=orders\n")));
  world.run();
  const AppBlock block(AppBlock::seal(1, std::array<const AppRecord*, 1>{&world.app("odd")}));
  const AppBlock older(without_newer_columns(block));
  ASSERT_NE(older.bytes(), block.bytes());
  EXPECT_EQ(older.brief(0).outcome, Outcome::Failed);
  EXPECT_EQ(older.brief(0).known_as, "orders");
  EXPECT_TRUE(older.brief(0).is_vouched);
  EXPECT_TRUE(older.holds_the_same_as(block));
}

TEST(Retirement, TakesFullBlocksAMinuteAfterTheyFinish) {
  World world(from_shorthand(kRoomyCluster + tasks(kAppsPerBlock + 5) + "node early at=80s\n"));
  world.run();
  ASSERT_EQ(world.state().apps.size(), kAppsPerBlock + 5);
  const AppRecord before = world.state().apps.begin()->second;

  write_frames_later(world);
  const State& state = world.state();
  EXPECT_EQ(state.apps.size(), 5U);
  EXPECT_EQ(state.apps_by_state[index_of(AppState::Completed)], kAppsPerBlock + 5);
  EXPECT_EQ(state.find_app(before.id), nullptr);
  const std::shared_ptr<const App> after = recall_app(state, before.spec->id);
  ASSERT_NE(after, nullptr);
  EXPECT_EQ(encode_app_page(std::array<const AppRecord*, 1>{after.get()}), encode_app_page(std::array{&before}));
  EXPECT_EQ(recall_app(state, "task"), nullptr);
  EXPECT_EQ(recall_app(state, AppId{index_of(before.id) + 1}), nullptr);
}

TEST(Retirement, KeepsFewBytesOfEachApplication) {
  World world(from_shorthand(kRoomyCluster + tasks(2 * kAppsPerBlock)));
  world.run();
  write_frames_later(world);
  ASSERT_EQ(retired_in(world.state()), 2 * kAppsPerBlock);
  const std::string snapshot = encode_snapshot(world.state());
  EXPECT_LT(snapshot.size() / (2 * kAppsPerBlock), 80U);

  const auto heap = [] { return mallinfo2().uordblks + mallinfo2().hblkhd; };
  const std::size_t before = heap();
  const State restored = decode_snapshot(snapshot);
  EXPECT_LT((heap() - before) / retired_in(restored), 160U);
}

TEST(Retirement, ListsInTheOrderOfSubmissionWhateverTheOrderOfFinishing) {
  World world(from_shorthand(std::string(kRoomyCluster) + "pod endless queue=root.open\n" +
                             "pod slow queue=root.open run-for=15s\n" + tasks(kAppsPerBlock + 10, "early", 1s) +
                             tasks(kAppsPerBlock, "late", 20s)));
  world.run_until(25s);
  std::vector<std::string> submitted;
  for (const auto& [id, app] : world.state().apps) submitted.push_back(app.spec->id);
  world.run();
  write_frames_later(world);
  ASSERT_EQ(retired_in(world.state()), 2 * kAppsPerBlock);

  AppList list(world.state());
  const auto names = [&list] {
    std::vector<std::string> listed;
    list.for_each([&listed](const App& app) { listed.push_back(app.spec->id); });
    return listed;
  };
  EXPECT_EQ(names(), submitted);
  list.reverse();
  list.cut(submitted.size() - 3, 2);
  EXPECT_THAT(names(), testing::ElementsAre(submitted[2], submitted[1]));
  list.cut(7, 1);
  EXPECT_THAT(names(), IsEmpty());
}

TEST(Retirement, ExpiresEachOnTimeAndInOrder) {
  World world(from_shorthand(kRoomyCluster + tasks(600, "first") + tasks(600, "second", 10s)));
  world.run();
  write_frames_later(world);
  world.restart();
  world.restart();
  std::vector<std::pair<Time, AppId>> expected;
  AppList(world.state()).for_each([&](const App& app) { expected.emplace_back(*app.finished + 72h, app.id); });
  std::ranges::sort(expected);
  EXPECT_THAT(apps_to_expire(world.state(), expected.back().first, 2),
              testing::ElementsAre(expected[0].second, expected[1].second));

  std::vector<std::pair<Time, AppId>> expired;
  world.after_commit = [&expired](const Frame& frame) {
    for (const Event& event : frame.events) expired.emplace_back(frame.time, std::get<AppMoved>(event).app);
  };
  world.run_for(73h);
  EXPECT_EQ(expired, expected);
  EXPECT_EQ(number_of_apps(world.state()), 0U);
  EXPECT_THAT(world.state().retired.shelves(), IsEmpty());
  EXPECT_EQ(world.state().apps_by_state[index_of(AppState::Expired)], 1200);
}

TEST(Retirement, NoFrameRetiresOrExpiresWithoutBound) {
  constexpr std::size_t kBlocks = retirement::kBlocksPerFrame + 1;
  World world(from_shorthand(kRoomyCluster + tasks(kBlocks * kAppsPerBlock)));
  world.run();
  std::vector<std::size_t> blocks;
  world.after_commit = [&](const Frame&) { blocks.push_back(world.state().retired.shelves().size()); };
  write_frames_later(world);
  EXPECT_THAT(blocks, testing::ElementsAre(kBlocks - 1, kBlocks));

  std::vector<std::size_t> events;
  world.after_commit = [&events](const Frame& frame) { events.push_back(frame.events.size()); };
  world.run_for(73h);
  EXPECT_THAT(events, testing::ElementsAre(4096, kBlocks * kAppsPerBlock - 4096));
}

TEST(Retirement, ARejectedApplicationStillTakesThePodsThatItTurnsAway) {
  World world(from_shorthand(kRoomyCluster + tasks(kAppsPerBlock) + "pod one app=lost queue=root.nowhere\n"));
  world.run();
  const AppId rejected = world.app("lost").id;
  write_frames_later(world);
  ASSERT_EQ(world.state().find_app(rejected), nullptr);

  world.apply(from_shorthand("pod two app=lost queue=root.nowhere"));
  world.run();
  EXPECT_EQ(world.pod("two").state, PodState::Rejected);
  EXPECT_EQ(world.pod("two").app_id, rejected);
  EXPECT_EQ(world.state().apps_by_state[index_of(AppState::Rejected)], 1);
  world.run_for(73h);
  EXPECT_EQ(number_of_apps(world.state()), 0U);
}

TEST(Retirement, AnIdThatIsUsedAgainNamesItsNewestApplication) {
  World world(from_shorthand(kRoomyCluster));
  for (int round = 0; round < 2; ++round) {
    world.apply(from_shorthand(tasks(kAppsPerBlock)));
    world.run_for(2s);
    const AppId newest = world.app("task-7").id;
    EXPECT_EQ(recall_app(world.state(), "task-7")->state, AppState::Completing);
    world.run();
    write_frames_later(world);
    ASSERT_THAT(world.state().apps, IsEmpty());
    EXPECT_EQ(recall_app(world.state(), "task-7")->id, newest);
  }
}

TEST(Retirement, AGangKnowsTheJobOfItsRetiredNamesake) {
  World world(
      from_shorthand(kRoomyCluster + tasks(kAppsPerBlock, "task", 10s) +
                     "job mpi queue=root.open gang=rank:2:1 member=rank parallelism=2 completions=2 run-for=1s"));
  world.run();
  const std::string job = world.app("mpi").gang.groups.at(0).job_uid;
  ASSERT_NE(job, "");
  write_frames_later(world);
  ASSERT_EQ(world.state().find_app("mpi"), nullptr);

  world.apply(from_shorthand("pod stray app=mpi queue=root.open gang=rank:2:1"));
  world.run_for(1s);
  EXPECT_EQ(world.app("mpi").gang.groups.at(0).job_uid, job);
}

struct OneBlock : testing::Test {
  OneBlock() {
    World world(from_shorthand(kRoomyCluster + tasks(kAppsPerBlock)));
    world.run();
    write_frames_later(world);
    state = decode_snapshot(encode_snapshot(world.state()));
  }

  const AppBlock& block() const { return *state.retired.shelves().at(0).block; }
  State with_block(std::string bytes) const { return decode_snapshot(split_snapshot(state).rest, {std::move(bytes)}); }

  State state;
};

TEST_F(OneBlock, TheInvariantsLookInsideIt) {
  std::vector<AppRecord> records = block().read_all();
  records[300].outcome.reset();
  std::vector<const AppRecord*> apps;
  apps.reserve(records.size());
  for (const AppRecord& record : records) apps.push_back(&record);
  const State broken = with_block(AppBlock::seal(block().sealed_at(), apps));
  EXPECT_THAT(check_invariants(broken),
              testing::ElementsAre(HasSubstr("has the wrong brief"), HasSubstr("has no outcome")));
  EXPECT_THAT(check_invariants(broken, broken.seq), IsEmpty());
  EXPECT_FALSE(have_equal_records(broken, state));

  state.retired.remove({0, 9});
  EXPECT_THAT(check_invariants(state, state.seq), Contains("the cluster has the wrong counts of applications"));
}

TEST_F(OneBlock, ItsRecordsCountAndNotItsBytes) {
  EXPECT_TRUE(have_equal_records(with_block(block().bytes() + std::string(8, '\0')), state));
}

TEST_F(OneBlock, DamageIsRefusedOrReported) {
  EXPECT_THROW(decode_snapshot(split_snapshot(state).rest), InputError);
  int refused = 0;
  int reported = 0;
  for (std::size_t place = 0; place < block().bytes().size(); place += 397) {
    std::string bytes = block().bytes();
    bytes[place] = static_cast<char>(~bytes[place]);
    try {
      reported += check_invariants(with_block(std::move(bytes))).empty() ? 0 : 1;
    } catch (const InputError&) {
      ++refused;
    }
  }
  EXPECT_GT(refused, 0);
  EXPECT_GT(reported, 0);
}

}  // namespace
}  // namespace rota
