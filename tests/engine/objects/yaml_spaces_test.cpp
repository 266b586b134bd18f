#include "engine/objects/yaml_spaces.h"

#include <gtest/gtest.h>

#include "tests/harness/input_error.h"

namespace rota {
namespace {

// Each '~' stands for a no-break space.
std::string with_false_spaces(std::string text) {
  for (std::size_t at = 0; (at = text.find('~')) != std::string::npos;) text.replace(at, 1, "\xC2\xA0");
  return text;
}

// That of a reader which refuses whatever is valid.
std::string verdict_with_false_spaces(const std::string& pattern) {
  const std::string text = with_false_spaces(pattern);
  return refusal_of([&] { naming_false_space(parse_yaml(text, "f"), text, [] { throw InputError("refused"); }); });
}

TEST(YamlSpaces, NamesANoBreakSpaceThatWasMeantToSeparate) {
  for (const char* text : {"a:\n~~b: 1", "a:\n  b:~1", "a: 1\nb:~2\nc: 3", "a:\n  -~b: 1", "a:\n  -~b", "a: 1\nb: ~2",
                           "a: 1\nb: 2~", "a: 1\nb: 2~# Two.", "a: 1\nb~: 2", "a: 1\n ~b: 2", "a: 1\n~\nb: 2",
                           "a: b\n  ~", "a: 1\nb: 'c'~", "{\n~\"a\": 1}", "a: 1\nb: [c,~d]"}) {
    const std::string verdict = verdict_with_false_spaces(text);
    EXPECT_NE(verdict.find("a no-break space (U+00A0)"), std::string::npos) << text << ": " << verdict;
    EXPECT_TRUE(verdict.find("line 2 has") != std::string::npos) << verdict;
  }
  EXPECT_TRUE(refusal_of([] { parse_yaml("a:\xA0 1", "f"); }).ends_with("a no-break space of Latin-1"));
}

TEST(YamlSpaces, PassesOverOneInProse) {
  for (const char* text : {"a: |\n  ~b\n  c", "a: 1 # Some~words."}) {
    EXPECT_EQ(verdict_with_false_spaces(text), "refused") << text;
  }
}

TEST(YamlSpaces, LeavesValidYamlValid) {
  const std::string text = with_false_spaces("a: b~\nc~d: 1");
  const std::vector<YamlNode> documents = parse_yaml(text, "f");
  EXPECT_EQ(documents.at(0)["a"].text, with_false_spaces("b~"));
  EXPECT_TRUE(refusal_of([&] { refuse_false_spaces_in_keys(documents, text, "f"); }).starts_with("f:2: a no-break"));
}

TEST(YamlSpaces, NamesATabAfterADash) {
  EXPECT_TRUE(verdict_with_false_spaces("a:\n  -\tb: 1").ends_with("indent with spaces, not tabs"));
}

}  // namespace
}  // namespace rota
