#include <gmock/gmock.h>

#include "engine/projector/apply.h"
#include "engine/projector/codec.h"
#include "engine/projector/invariants.h"
#include "engine/projector/meters.h"
#include "engine/queues/past_shares.h"
#include "replay/verify/meter_recount.h"
#include "tests/harness/shorthand.h"
#include "tests/harness/world.h"

namespace rota {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

// One pod has left, and one still runs.
struct Recount : testing::Test {
  Recount() {
    World world(from_shorthand(R"(
queues
  - {name: p, properties: {rota.fairshare.half-life: 1h}, queues: [{name: q, properties: {rota.budget: vcore=100}}]}
node n
pod gone queue=root.p.q run-for=10m
pod stays queue=root.p.q
)"));
    world.run_for(std::chrono::hours(1));
    for (const Frame& frame : world.frames()) {
      recount.before(state, frame);
      apply(state, frame);
      recount.after(state, frame);
    }
  }

  MeterRecord& meter() { return state.meters->queues.at("root.p.q").own; }

  State state;
  MeterRecount recount{state};
};

TEST_F(Recount, AgreesWithTheFoldAndWithABase) {
  EXPECT_THAT(check_invariants(state), IsEmpty());
  EXPECT_THAT(recount.differences(state), IsEmpty());
  const State base = decode_base(encode_snapshot(state));
  EXPECT_THAT(MeterRecount(base).differences(base), IsEmpty());
}

TEST_F(Recount, FindsSumsThatTheEventsDoNotGive) {
  meter().spending->spent += {{kVcore, 1}};
  meter().account->sum += {{kVcore, 1000}};
  EXPECT_THAT(recount.differences(state),
              ElementsAre(HasSubstr("root.p.q has spent"), HasSubstr("account of root.p.q")));
}

TEST_F(Recount, FindsSumsThatThePodsDoNotGive) {
  meter().account->uncharged += {{kVcore, 1}};
  meter().spending->spent = {};
  EXPECT_THAT(check_invariants(state), ElementsAre("the account of root.p.q does not fit its pods",
                                                   "the budget of root.p.q does not fit its pods"));
}

TEST_F(Recount, FindsAMissingAccount) {
  meter().account.reset();
  EXPECT_THAT(check_invariants(state), ElementsAre(HasSubstr("than its properties give it")));
}

TEST(Models, CountInAShareOnlyWhereTheyAreListed) {
  constexpr std::string_view kModel = "nvidia.com/gpu@T4";
  const auto shares = [&](const Resources& guaranteed, std::vector<std::string> counted) {
    State state;
    state.capacity = {{"nvidia.com/gpu", 8}, {kModel, 2}};
    Queue root;
    root.config =
        Shared(QueueConfig{.policy = {.fair_share = Shared(FairShare{Duration(64), false, std::move(counted)})}});
    Queue leaf;
    leaf.config = Shared(QueueConfig{.quota = {.guaranteed = guaranteed}});
    leaf.parent = &root;
    leaf.usage.allocated = {{"nvidia.com/gpu", 1}, {kModel, 1}};
    return std::pair(present_share(state, leaf), past_share(state, leaf, "", {}).quotient());
  };
  EXPECT_EQ(shares({}, {}), std::pair(0.125, 0.125));
  EXPECT_EQ(shares({{kModel, 1}}, {}), std::pair(1.0, 1.0));
  EXPECT_EQ(shares({}, {std::string(kModel)}), std::pair(0.125, 0.5));
}

}  // namespace
}  // namespace rota
