#include <gtest/gtest.h>

#include <algorithm>
#include <boost/multiprecision/cpp_int.hpp>
#include <random>

#include "engine/projector/accounts.h"
#include "engine/projector/spending.h"
#include "engine/queues/budgets.h"
#include "engine/queues/past_shares.h"

namespace rota {
namespace {

using namespace std::chrono_literals;

struct PodRun {
  Amount request = 0;
  Time from;
  Time to;
};

// Tick by tick and pod by pod, in numbers without a bound.
Amount account_by_definition(const std::vector<PodRun>& runs, Duration tick, Time now) {
  boost::multiprecision::cpp_int account = 0;
  for (Time start; start <= now; start += tick) {
    for (const PodRun& run : runs) {
      if (start + tick > now && run.to > now) continue;
      account += run.request * std::max(std::min(run.to, start + tick) - std::max(run.from, start), 0ms).count();
    }
    if (start + tick <= now) account = account * 4'248'701'965 >> 32;
  }
  return account.convert_to<Amount>();
}

TEST(Accounts, FollowTheDefinitionInWhateverOrderAnOutagesEndsAreLearnt) {
  for (unsigned seed = 0; seed < 50; ++seed) {
    std::mt19937_64 random(seed);
    const auto time_within = [&random](Duration span) { return Duration(random() % span.count()); };
    const Time stop(2min);
    const Time start = stop + time_within(10min);
    std::vector<PodRun> runs;
    std::vector<HoldingChange> seen;
    std::vector<HoldingChange> missed;
    for (int pod = 0; pod < 8; ++pod) {
      const Time from(time_within(2min));
      const PodRun& run = runs.emplace_back(PodRun{random() >> (random() % 64), from, from + 1ms + time_within(5min)});
      const Resources request{{kMemory, run.request}};
      seen.push_back({run.from, request});
      if (run.to <= start) (run.to <= stop ? seen : missed).push_back({run.to, request, true, run.from});
    }
    std::ranges::sort(seen, {}, &HoldingChange::time);

    AccountRecord account{.half_life = 1min + time_within(5min)};
    Resources held;
    const auto learn = [&](const HoldingChange& change, bool is_late) {
      note_change(account, held, change, is_late, is_late ? start : change.time);
      held.add(change.request, change.ends ? -1 : 1);
    };
    for (const HoldingChange& change : seen) learn(change, false);
    for (const HoldingChange& change : missed) learn(change, true);
    advance(account, held, start);
    EXPECT_TRUE(account.sum.memory() == account_by_definition(runs, tick_of(account.half_life), start)) << seed;
  }
}

TEST(Accounts, ReachZeroHoweverLongTheOutage) {
  AccountRecord account{.half_life = 1min, .sum = {{kMemory, Amount{1} << 119}}};
  advance(account, {}, Time(std::chrono::years(1000)));
  EXPECT_TRUE(account.sum.empty());
}

TEST(PastShares, CompareExactly) {
  constexpr Amount kHuge = Amount{1} << 110;
  EXPECT_TRUE(PastShare(kHuge * 3, 3) == PastShare(kHuge * 7, 7));
  EXPECT_TRUE(PastShare(kHuge * 3, 3) < PastShare(kHuge * 7 + 1, 7));
  EXPECT_TRUE(PastShare(kHuge + 1, kHuge) > PastShare(kHuge + 2, kHuge + 1));
  EXPECT_TRUE(PastShare(0, 5) < PastShare(1, kHuge));
}

TEST(BudgetPeriods, AreThoseOfUtc) {
  const auto period = [](BudgetPeriod kind, std::string_view text) {
    const Time time = parse_time(text).value_or(Time());
    return format_time(period_start(kind, time)).substr(0, 13) + ' ' +
           format_time(period_end(kind, time)).substr(0, 13);
  };
  EXPECT_EQ(period(BudgetPeriod::Month, "2028-02-29T23:59:59.999Z"), "2028-02-01T00 2028-03-01T00");
  EXPECT_EQ(period(BudgetPeriod::Month, "2026-12-01T00:00:00Z"), "2026-12-01T00 2027-01-01T00");
  EXPECT_EQ(period(BudgetPeriod::Week, "2026-01-04T23:00:00Z"), "2025-12-29T00 2026-01-05T00");
  EXPECT_EQ(period(BudgetPeriod::Week, "2026-01-05T00:00:00Z"), "2026-01-05T00 2026-01-12T00");
  EXPECT_EQ(period(BudgetPeriod::Day, "2026-01-05T01:00:00+02:00"), "2026-01-04T00 2026-01-05T00");
}

TEST(BudgetPeriods, AChangeKeepsOnlyWhatLiesInTheNewOne) {
  const Resources core{{kVcore, 1}};
  const auto spent_after_change = [&core](BudgetPeriod from, BudgetPeriod to) {
    SpendingRecord spending;
    set_budgets(spending, {.period = from}, core, core, Time());
    set_budgets(spending, {.period = to}, core, core, Time(50h));
    return Duration(static_cast<Duration::rep>(spent_at(spending, kVcore, core, Time(51h))));
  };
  EXPECT_EQ(spent_after_change(BudgetPeriod::Day, BudgetPeriod::Month), 3h);
  EXPECT_EQ(spent_after_change(BudgetPeriod::Month, BudgetPeriod::Week), 51h);
  EXPECT_EQ(spent_after_change(BudgetPeriod::Month, BudgetPeriod::Day), 1h);
}

TEST(BudgetLevels, AreReachedInTheFirstMillisecondThatSuffices) {
  const BudgetStatus budget{.limit = 101, .spent = 1, .allocated = 7, .period_end = Time(15ms)};
  EXPECT_EQ(budget.reaches(budget.warning_level()), Time(12ms));
  EXPECT_EQ(budget.reaches(99), Time(14ms));
  EXPECT_EQ(budget.runs_out(), std::nullopt);
}

}  // namespace
}  // namespace rota
