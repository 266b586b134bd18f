#include <gtest/gtest.h>

#include "engine/model/agenda.h"
#include "engine/model/labels.h"
#include "engine/model/resources.h"
#include "engine/model/time.h"

namespace rota {
namespace {

using namespace std::chrono_literals;

TEST(Durations, AreReadAsGoWritesThem) {
  EXPECT_EQ(parse_duration("500ms"), 500ms);
  EXPECT_EQ(parse_duration("1h30m"), 90min);
  EXPECT_EQ(parse_duration("1.5h"), 90min);
  EXPECT_EQ(parse_duration("2d"), 48h);
  EXPECT_EQ(parse_duration("-2s"), -2s);
  EXPECT_EQ(parse_duration("0"), 0s);
  EXPECT_EQ(parse_duration("1ns"), 1ms);
  EXPECT_EQ(parse_duration("2562047h47m16.854775807s"), 2562047h + 47min + 16854ms);
  for (const char* text : {"", "5", "s", "1 s", "1x", ".s", "1h-2m", "99999999999999999999999999999999999999999h"}) {
    EXPECT_EQ(parse_duration(text), std::nullopt) << text;
  }
}

TEST(Durations, ArePrintedAsGoPrintsThem) {
  EXPECT_EQ(format_duration(0s), "0s");
  EXPECT_EQ(format_duration(250ms), "250ms");
  EXPECT_EQ(format_duration(1min), "1m0s");
  EXPECT_EQ(format_duration(1h + 1500ms), "1h0m1.5s");
}

TEST(Times, TakeAnyOffsetAndFraction) {
  EXPECT_EQ(format_time(parse_time("2026-01-05T12:30:03.12099+02:30").value()), "2026-01-05T10:00:03.120Z");
  EXPECT_EQ(parse_time("1970-01-01T00:00:01Z"), Time(1s));
  for (const char* text : {"2026-02-30T00:00:00Z", "2026-01-05", "2026-01-05T10:00:03", "2026-01-05T24:00:00Z"}) {
    EXPECT_EQ(parse_time(text), std::nullopt) << text;
  }
}

TEST(Resources, ALimitOfZeroForbidsButAnUnlistedOneDoesNot) {
  const Resources request{{kVcore, 1000}, {"gpu", 1}};
  EXPECT_EQ(request.first_over({{"gpu", 0}}, {}), "gpu");
  EXPECT_EQ(request.first_over({{kMemory, 0}}, {}), std::nullopt);
  EXPECT_EQ(request.first_over({{kVcore, 2000}}, {{kVcore, 1000}}), std::nullopt);
  EXPECT_EQ(request.first_over({{kVcore, 2000}}, {{kVcore, 1001}}), kVcore);
}

TEST(Resources, AnOvercommittedResourceStopsOnlyThoseWhoAskForIt) {
  const Resources room{{kVcore, 1000}, {"gpu", -2}};
  EXPECT_TRUE(Resources({{kVcore, 1000}}).fits_in(room));
  EXPECT_FALSE(Resources({{"gpu", 1}}).fits_in(room));
}

TEST(Resources, SumsPass64BitsAndReturnToNothing) {
  const Resources huge{{kMemory, Amount{7} << 60U}, {"gpu", 1}};
  EXPECT_EQ(format_amount(kMemory, (huge + huge).memory()), "14Ei");
  EXPECT_EQ(huge * 2 - huge - huge, Resources());
}

TEST(Resources, ArePrintedInTheShortestExactUnit) {
  EXPECT_EQ(format_resources({{kVcore, 1500}, {kMemory, 1536 << 20}, {kPods, 1}}), "1500m vcore, 1536Mi memory");
  EXPECT_EQ(format_amount(kMemory, 10'000'000'000), "10G");
}

TEST(Labels, TheLaterOfTwoEqualKeysWins) {
  const Labels labels{{"b", "1"}, {"a", "2"}, {"b", "3"}};
  EXPECT_EQ(labels, Labels({{"a", "2"}, {"b", "3"}}));
  EXPECT_EQ(labels.merged_with({{"a", "4"}}).get("a"), "4");
}

TEST(Agenda, KeepsOneTimeForEachKey) {
  Agenda<int> agenda;
  agenda.set(1, Time(5s));
  agenda.set(2, Time(3s));
  agenda.set(3, Time(1s));
  agenda.set(1, Time(2s));
  agenda.set(3, std::nullopt);
  EXPECT_EQ(agenda.take_due(Time(3s)), std::vector({1, 2}));
  EXPECT_EQ(agenda.next(), std::nullopt);
}

}  // namespace
}  // namespace rota
