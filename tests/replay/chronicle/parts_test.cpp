#include <gtest/gtest.h>

#include "replay/activity/window.h"
#include "replay/chronicle/name_pattern.h"
#include "replay/log/shelf.h"

namespace rota::chronicle {
namespace {

TEST(Packing, KeepsEveryAmount) {
  const Amount huge = ((Amount{1} << 126) - 1) * 2 + 1;
  for (const Amount number : {Amount{0}, Amount{-1}, Amount{63}, Amount{64}, Amount{-65}, huge, -huge - 1}) {
    std::string bytes;
    Packer(bytes).put(number);
    Unpacker unpacker(bytes);
    EXPECT_TRUE(unpacker.take<Amount>() == number);
    EXPECT_TRUE(unpacker.rest().empty());
    EXPECT_THROW(Unpacker(std::string_view(bytes).substr(0, bytes.size() - 1)).take<Amount>(), InvariantViolation);
  }
}

TEST(NamePattern, IsTrimmedLiteralAndWithoutCase) {
  EXPECT_EQ(NamePattern("\u00a0 two words\t\r\n\u200b").words(), "two words");
  EXPECT_TRUE(NamePattern("отчёт").equals("ОТЧЁТ"));
  EXPECT_TRUE(NamePattern("σοφός").occurs_in("ο ΣΟΦΌΣ"));
  EXPECT_TRUE(NamePattern("job").occurs_in("\xff\x80JOB"));
  EXPECT_FALSE(NamePattern("a.c").occurs_in("abc"));
  EXPECT_FALSE(NamePattern("job").equals("jobs"));
  EXPECT_THROW(NamePattern("\xff"), InputError);
  EXPECT_THROW(NamePattern(std::string(NamePattern::kLongest + 1, 'a')), InputError);
}

TEST(Steps, EachTimeLiesInTheStepThatItIsGiven) {
  for (const int length : {0, 1, 5, 7, 100}) {
    const audit::Window window{Time(Duration(1000)), Time(Duration(1000 + length))};
    const audit::Steps steps(window, 7);
    EXPECT_EQ(steps.size(), static_cast<std::size_t>(std::clamp(length, 1, 7)));
    EXPECT_EQ(steps.end(steps.size() - 1), window.to);
    for (Time time = window.from; time < window.to; time += Duration(1)) {
      EXPECT_LE(steps.start(steps.index_of(time)), time);
      EXPECT_GT(steps.end(steps.index_of(time)), time);
    }
  }
}

TEST(SectionCache, KeepsWhatWasAskedForLast) {
  SectionCache cache(25'000);
  const Passage passage{0, 1, std::make_shared<const std::string>(10'000, 'x')};
  const auto key = [](const char* section) { return SectionCache::Key{.section = section}; };
  cache.keep(key("a"), passage);
  cache.keep(key("b"), passage);
  cache.keep(key("unasked"), passage, false);
  EXPECT_FALSE(cache.find(key("unasked")));
  EXPECT_TRUE(cache.find(key("a")));
  cache.keep(key("c"), passage);
  EXPECT_FALSE(cache.find(key("b")));
  EXPECT_TRUE(cache.find(key("a")) && cache.find(key("c")));
}

}  // namespace
}  // namespace rota::chronicle
