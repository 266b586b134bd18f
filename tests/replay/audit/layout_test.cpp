#include <gmock/gmock.h>

#include <random>

#include "replay/report_io/document.h"
#include "replay/report_io/errors.h"
#include "replay/report_io/text.h"

namespace rota::audit {
namespace {

TEST(Layout, WideCharactersTakeTwoColumnsAndCombiningOnesNone) {
  const Table table{.columns = {"name", "user"}, .rows = {{"夜間集計", "a"}, {"cafe\u0301", "b"}, {"🚀", "c"}}};
  EXPECT_EQ(render_table(table),
            "NAME      USER\n"
            "夜間集計  a\n"
            "cafe\u0301      b\n"
            "🚀        c\n");
}

TEST(Layout, SentencesGoBeneathAndThenSpareColumnsGo) {
  const Table table{.columns = {"id", "why", "user", "none", "state"},
                    .rows = {{"first", "the queue is full", "anastasia", Cell(), "Accepted"},
                             {"a-name-that-is-very-long", Cell(), "bo", Cell(), "Running"}},
                    .sentences = {"why"},
                    .spare = {"user"}};
  EXPECT_EQ(render_table(table, {.width = 24}),
            "ID     STATE\n"
            "first  Accepted\n"
            "    WHY: the queue is\n"
            "    full\n"
            "a-name-that-is-very-long\n"
            "       Running\n"
            "(-o wide adds USER)\n");
}

TEST(Layout, ANarrowSpareColumnStaysIfAWideOneMakesRoom) {
  const Table table{.columns = {"id", "age", "user"},
                    .rows = {{"first", "1s", "system:serviceaccount:etl:spark"}},
                    .spare = {"age", "user"}};
  EXPECT_EQ(render_table(table, {.width = 24}), "ID     AGE\nfirst  1s\n(-o wide adds USER)\n");
}

TEST(Layout, AnyTableFitsAnyWidthThatHoldsItsLongestWordAndLosesNone) {
  std::mt19937 dice(7);
  for (int round = 0; round < 300; ++round) {
    const std::size_t width = 30 + dice() % 100;
    Table table;
    for (std::size_t column = 1 + dice() % 9; column > 0; --column)
      table.columns.push_back("c" + std::to_string(column));
    std::vector<std::string> words;
    const auto sentence = [&](std::size_t length) {
      std::string text;
      for (std::size_t count = length; count > 0; --count) {
        words.push_back(std::to_string(words.size()) + (dice() % 2 == 0 ? "語" : "_") + std::string(dice() % 25, 'x'));
        text += (text.empty() ? "" : " ") + words.back();
      }
      return text;
    };
    for (std::size_t row = dice() % 4; row > 0; --row) {
      std::vector<Cell>& cells = table.rows.emplace_back();
      while (cells.size() < table.columns.size()) cells.emplace_back(sentence(cells.empty() ? 1 : dice() % 4));
    }
    const std::string text = render_table(table, {.width = width});
    for (const std::string_view line : split(text, '\n')) ASSERT_LE(width_of(line), width) << text;
    for (const std::string& word : words) ASSERT_THAT(text, testing::HasSubstr(word));
  }
}

TEST(Layout, ColourTakesNoRoom) {
  const Table table{.columns = {"state", "pods"}, .rows = {{Cell("Running").in(Tone::Good), 2}}};
  EXPECT_EQ(render_table(table, {.width = 13, .has_colour = true}),
            "\x1b[1mSTATE\x1b[0m    \x1b[1mPODS\x1b[0m\n\x1b[32mRunning\x1b[0m     2\n");
}

TEST(DisplayField, CarriesAZoneWithItsChanges) {
  const Display display = Display::decode("width=80; later=1; colour; zone=0:-210,1767225600:0");
  EXPECT_EQ(display.encoded(), "width=80; colour; zone=0:-210,1767225600:0");
  EXPECT_EQ(
      display.zone.in_text("from 2025-12-31T23:59:59.999Z, to 2026-01-01T00:00:00.000Z id-2025-01-01T00:00:00.000Z"),
      "from 2025-12-31T20:29:59.999-03:30, to 2026-01-01T00:00:00.000Z id-2025-01-01T00:00:00.000Z");
  for (const char* malformed : {"width=-1", "width=", "zone=1", "zone=0:1440", "zone=0:1:2", "zone=x:0"}) {
    EXPECT_THROW(Display::decode(malformed), BadParameter) << malformed;
  }
}

}  // namespace
}  // namespace rota::audit
