#include "engine/objects/yaml.h"

#include <fmt/core.h>
#include <gtest/gtest.h>

#include "engine/objects/base64.h"
#include "engine/objects/quantity.h"
#include "tests/harness/input_error.h"

namespace rota {
namespace {

using Cases = std::vector<std::pair<std::string, std::string>>;

std::string as_json(std::string_view yaml, const YamlOptions& options = {}) {
  std::string json;
  for (const YamlNode& document : parse_yaml(yaml, "f", options)) json += to_json(document);
  return json;
}

TEST(Yaml, ReadsWhatKubectlReads) {
  const Cases cases{
      {"[1e3, 010, '010', yes, 1_000, 0x1F, -0.5, ~, 08, 1.2.3, 5Gi, .inf, !!str 1, +7]",
       R"([1000,8,"010",true,1000,31,-0.5,null,8,"1.2.3","5Gi",".inf","1",7])"},
      {"a: &x {b: 1, c: 2}\nd: {<<: *x, c: 3}", R"({"a":{"b":1,"c":2},"d":{"c":3,"b":1}})"},
      {"{<<: [{a: 1}, {a: 2, b: 2}], '<<': 3}", R"({"<<":3,"a":1,"b":2})"},
      {"\xEF\xBB\xBF---\r\n---\r\na: |\r\n  x\r\n  y\r\n---\r\n# none\r\n---\r\nb: 1\r\n",
       R"({"a":"x\u000ay\u000a"}{"b":1})"},
      {std::string("\xFF\xFEk\0:\0 \0v\0", 10), R"({"k":"v"})"},
      {R"({"a":"\ud83d\ude00 \\ud83d \/"})", "{\"a\":\"\xF0\x9F\x98\x80 \\\\ud83d /\"}"},
      {"{\n\t\"a\": 1\n}\n{\"b\": 2}\n", R"({"a":1}{"b":2})"},
      {"", ""},
  };
  for (const auto& [yaml, json] : cases) EXPECT_EQ(as_json(yaml), json) << yaml;
  EXPECT_EQ(as_json("a: 1\nb: 2\na: 3", {.last_duplicate_wins = true}), R"({"a":3,"b":2})");
}

TEST(Yaml, NamesTheLineOfEachFault) {
  const Cases cases{
      {"a: 1\nb: 2\na: 3", "f:3: the key 'a' is repeated from line 1"},
      {"a: 1\nb: 'open", "f:2: not valid YAML"},
      {"a: 1\nb: \xFF", "f:2: not text"},
      {"a: &x [*x]", "f:1: the alias 'x' has no complete anchor"},
      {"a: &x 1\n---\nb: *x", "f:3: the alias 'x'"},
      {"a:\n  <<: 1", "f:2: '<<' merges a map"},
      {"[a]: 1", "f:1: a key must be text"},
      {std::string(100'000, '['), "f:1: nested deeper than the limit of 200"},
  };
  for (const auto& each : cases) {
    EXPECT_EQ(refusal_of([&] { as_json(each.first); }).substr(0, each.second.size()), each.second);
  }
}

TEST(Yaml, PointsOutATab) {
  EXPECT_TRUE(refusal_of([] { as_json("a:\n\tb: 1"); }).ends_with("; indent with spaces, not tabs"));
}

TEST(Yaml, CapsSizeAndAliases) {
  EXPECT_EQ(refusal_of([] { as_json("a: 1234", {.max_bytes = 6}); }), "f: larger than the limit of 6 bytes");
  std::string wide = "k0: &a0 x\n";
  std::string deep = wide;
  for (int level = 1; level < 30; ++level) {
    wide += fmt::format("k{0}: &a{0} [*a{1}, *a{1}, *a{1}]\n", level, level - 1);
    deep += fmt::format("k{0}: &a{0} [*a{1}]\n", level, level - 1);
  }
  EXPECT_EQ(refusal_of([&] { as_json(wide, {.max_alias_bytes = 10'000}); }),
            "f:4: aliases expand past the limit of 10000 bytes");
  EXPECT_EQ(refusal_of([&] { as_json(deep, {.max_depth = 10}); }), "f:11: nested deeper than the limit of 10 levels");
}

TEST(Quantity, IsExactAndRoundsUp) {
  const std::vector<std::pair<std::string, std::int64_t>> cases{{"5", 5},
                                                                {"5.", 5},
                                                                {".5", 1},
                                                                {"+1", 1},
                                                                {"-1.5", -2},
                                                                {"100m", 1},
                                                                {"1n", 1},
                                                                {"0.000", 0},
                                                                {"1.5Gi", 1610612736},
                                                                {"0.1Ki", 103},
                                                                {"1E", 1'000'000'000'000'000'000},
                                                                {"1E3", 1000},
                                                                {"12e-1", 2},
                                                                {"1e30", INT64_MAX},
                                                                {"8Ei", INT64_MAX},
                                                                {"1e-999999", 1},
                                                                {"0e999999", 0},
                                                                {"9007199254740993", 9007199254740993},
                                                                {"0.5Ei", std::int64_t{1} << 59},
                                                                {"1.00000000000000000000000000000000000000001", 2}};
  for (const auto& [text, amount] : cases) EXPECT_EQ(parse_quantity(text), amount) << text;
  for (const char* text : {"", ".", "1K", "1ki", "1 Gi", "1 ", "Gi", "1e", "1e1.5", "1.2.3", "--1", "1GB", "1mi"}) {
    EXPECT_EQ(parse_quantity(text), std::nullopt) << text;
  }
  EXPECT_EQ(parse_amount("cpu", "1.1"), 1100);
  EXPECT_EQ(parse_amount("cpu", "1500u"), 2);
}

TEST(Base64, ReadsBackWhatItWrites) {
  for (const char* bytes : {"", "a", "ab", "abc", "\xFF\xFE"}) EXPECT_EQ(base64_decode(base64_encode(bytes)), bytes);
  EXPECT_EQ(base64_decode("YW\nJj\r\n"), "abc");
  for (const char* text : {"YWJ", "YW*j", "YWJj-YWJj"}) EXPECT_EQ(base64_decode(text), std::nullopt) << text;
}

}  // namespace
}  // namespace rota
