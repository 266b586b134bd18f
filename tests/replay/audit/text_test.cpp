#include "replay/report_io/text.h"

#include <gtest/gtest.h>

#include "replay/report_io/document.h"
#include "replay/report_io/row_writer.h"

namespace rota::audit {
namespace {

TEST(Text, NothingPrintableSteersATerminal) {
  EXPECT_EQ(printable("a\x1b[2J\r\n\x7f"), R"(a\x1b[2J\x0d\x0a\x7f)");
  EXPECT_EQ(printable("\xC2\x9B \xE2\x80\xA8 \xFF \xC3"), R"(\x9b \u2028 \xff \xc3)");
  EXPECT_EQ(printable("zoë 日本"), "zoë 日本");
}

TEST(Text, MisspellingsComeBeforeLongerNames) {
  NearMatches matches("sprak-1");
  for (const char* name : {"train", "my-sprak-1-retry", "spark-1", "SPRAK-1", "spark-1", "spark-12345"})
    matches.offer(name);
  EXPECT_EQ(matches.clause(), "; near matches: SPRAK-1, spark-1, my-sprak-1-retry");
  EXPECT_EQ(NearMatches("x").clause(), "");
}

TEST(Document, ShowsOneContentInTwoWays) {
  Document document;
  document.add("waitedSeconds", Duration(90'500));
  document.add("outcome", Cell());
  Table table{"pods", "Pods", {"pod", "restartCount", "request"}};
  table.add({"zoë\n", 12, Resources{{kVcore, 500}}}, 2);
  table.add({"", 3, Resources()}, 2);
  table.add({"third", 0, Resources()}, 2);
  document.add(table);
  EXPECT_EQ(document.render(Rendering::Table),
            "Waited:  1m30.5s\n\n"
            "Pods (1 more left out; see --limit):\n"
            "POD      RESTART COUNT  REQUEST\n"
            "zoë\\x0a             12  500m vcore\n"
            "-                    3  -\n");
  EXPECT_EQ(
      document.render(Rendering::Json),
      R"({"waitedSeconds":90.5,"outcome":null,"pods":[{"pod":"zoë\u000a","restartCount":12,"request":{"vcore":500}},)"
      R"({"pod":null,"restartCount":3,"request":{}}],"podsLeftOut":1})"
      "\n");
}

TEST(RowWriter, CsvCellsStayText) {
  for (const auto& [text, cell] : std::vector<std::pair<std::string, std::string>>{{"plain-1", "plain-1"},
                                                                                   {"=A1", "\"'=A1\""},
                                                                                   {"+1", "\"'+1\""},
                                                                                   {"-1", "\"'-1\""},
                                                                                   {"@SUM(A1)", "\"'@SUM(A1)\""},
                                                                                   {"  =A1", "\"'  =A1\""},
                                                                                   {"\t=A1", "\"'\t=A1\""},
                                                                                   {"a;=A1", "\"a;=A1\""},
                                                                                   {"a,\"b\"\n", "\"a,\"\"b\"\"\n\""},
                                                                                   {"\xFF", "\"\xEF\xBF\xBD\""}}) {
    StringOutput output;
    RowWriter rows(RowFormat::Csv, names("seq", "none", "text"), output);
    rows.number(7).absent().text(text).end_row();
    rows.flush();
    EXPECT_EQ(output.text(), std::string("seq,none,text\n7,,").append(cell).append("\n"));
  }
}

}  // namespace
}  // namespace rota::audit
