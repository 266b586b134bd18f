#include "tools/simulator/what_if/selector_syntax.h"

#include <fmt/core.h>

#include "engine/model/check.h"
#include "engine/objects/names.h"
#include "engine/objects/text.h"

namespace rota::what_if {
namespace {

bool is_label_key(std::string_view key) {
  const std::size_t slash = key.find('/');
  const bool has_prefix = slash != std::string_view::npos;
  if (has_prefix && (slash == 0 || !is_made_of(key.substr(0, slash), "-."))) return false;
  const std::string_view name = has_prefix ? key.substr(slash + 1) : key;
  return !name.empty() && is_label_value(name);
}

class SelectorParser {
 public:
  explicit SelectorParser(std::string_view text) : rest_(trimmed(text)) {}

  LabelSelector selector() {
    LabelSelector selector{{requirement()}};
    while (take(",")) selector.requirements.push_back(requirement());
    if (!rest_.empty()) expected("a comma");
    return selector;
  }

 private:
  Requirement requirement() {
    if (take("!")) return {key(), Operator::DoesNotExist};
    std::string name = key();
    if (rest_.empty() || rest_.starts_with(',')) return {std::move(name), Operator::Exists};
    if (take("==") || take("=")) return {std::move(name), Operator::In, {value()}};
    if (take("!=")) return {std::move(name), Operator::NotIn, {value()}};
    if (take(">")) return {std::move(name), Operator::Gt, {number()}};
    if (take("<")) return {std::move(name), Operator::Lt, {number()}};
    if (!is_one_of(next_word(), {"in", "notin"})) expected("=, ==, !=, in, notin, > or <");
    const Operator op = take_word() == "in" ? Operator::In : Operator::NotIn;
    return {std::move(name), op, values()};
  }

  std::string key() {
    if (!is_label_key(next_word())) expected("a label's key");
    return take_word();
  }

  std::string value() {
    if (!is_label_value(next_word())) expected("a label's value");
    return take_word();
  }

  std::string number() {
    if (!parse_integer<std::int64_t>(next_word())) expected("a whole number");
    return value();
  }

  std::vector<std::string> values() {
    if (!take("(")) expected("(");
    std::vector<std::string> all{value()};
    while (take(",")) all.push_back(value());
    if (!take(")")) expected("a comma or )");
    return all;
  }

  std::string_view next_word() const { return rest_.substr(0, rest_.find_first_of(" \t\r\n,=!<>()")); }

  std::string take_word() {
    std::string word(next_word());
    take(word);
    return word;
  }

  bool take(std::string_view token) {
    if (!rest_.starts_with(token)) return false;
    rest_ = trimmed(rest_.substr(token.size()));
    return true;
  }

  [[noreturn]] void expected(std::string_view what) const {
    throw InputError(fmt::format("expected {} at {}", what, rest_.empty() ? "the end" : in_quotes(rest_)));
  }

  std::string_view rest_;
};

}  // namespace

LabelSelector parse_label_selector(std::string_view text) { return SelectorParser(text).selector(); }

}  // namespace rota::what_if
