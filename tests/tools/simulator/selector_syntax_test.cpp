#include "tools/simulator/what_if/selector_syntax.h"

#include <gtest/gtest.h>

#include "tests/harness/input_error.h"

namespace rota::what_if {
namespace {

TEST(SelectorSyntax, ReadsEveryFormThatKubectlTakes) {
  const LabelSelector expected{{{"a", Operator::In, {"1"}},
                                {"example.com/b", Operator::In, {"x.y"}},
                                {"c", Operator::NotIn, {""}},
                                {"d", Operator::In, {"p", "q"}},
                                {"in", Operator::NotIn, {"notin"}},
                                {"f", Operator::Exists},
                                {"g", Operator::DoesNotExist},
                                {"h", Operator::Gt, {"3"}},
                                {"i", Operator::Lt, {"40"}}}};
  EXPECT_EQ(parse_label_selector("a=1,example.com/b==x.y,c!=,d in(p,q),in notin(notin),f,!g,h>3,i<40"), expected);
  EXPECT_EQ(parse_label_selector(" a = 1 , example.com/b == x.y, c != , d in ( p , q ), in notin (notin), f , ! g, "
                                 "h > 3, i < 40\r\n"),
            expected);
}

TEST(SelectorSyntax, SaysWhatItExpectedAndWhere) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"", "expected a label's key at the end"},
      {"a=1,", "expected a label's key at the end"},
      {"/a", "expected a label's key at '/a'"},
      {"pool: gpu", "expected a label's key at 'pool: gpu'"},
      {"pool gpu", "expected =, ==, !=, in, notin, > or < at 'gpu'"},
      {"pool=gpu-*", "expected a label's value at 'gpu-*'"},
      {"a=1 b=2", "expected a comma at 'b=2'"},
      {"!a=1", "expected a comma at '=1'"},
      {"a in b", "expected ( at 'b'"},
      {"a in (b", "expected a comma or ) at the end"},
      {"a>many", "expected a whole number at 'many'"}};
  for (const auto& each : cases) EXPECT_EQ(refusal_of([&] { parse_label_selector(each.first); }), each.second);
}

}  // namespace
}  // namespace rota::what_if
