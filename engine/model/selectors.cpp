#include "engine/model/selectors.h"

#include <algorithm>
#include <charconv>
#include <optional>

namespace rota {
namespace {

std::optional<std::int64_t> as_integer(std::string_view text) {
  std::int64_t number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  return error == std::errc() && end == text.data() + text.size() ? std::optional(number) : std::nullopt;
}

bool compares(const Requirement& requirement, std::string_view value) {
  if (requirement.values.size() != 1) return false;
  const auto actual = as_integer(value);
  const auto bound = as_integer(requirement.values.front());
  return actual && bound && (requirement.op == Operator::Gt ? *actual > *bound : *actual < *bound);
}

bool matches_name(const Requirement& field, std::string_view node_name) {
  if (field.key != "metadata.name" || field.values.size() != 1) return false;
  return field.op == (field.values.front() == node_name ? Operator::In : Operator::NotIn);
}

bool all_match(const std::vector<Requirement>& requirements, const Labels& labels) {
  return std::ranges::all_of(requirements, [&](const Requirement& each) { return matches(each, labels); });
}

}  // namespace

bool matches(const Requirement& requirement, const Labels& labels) {
  const std::optional<std::string_view> value = labels.find(requirement.key);
  const auto is_listed = [&] { return std::ranges::find(requirement.values, *value) != requirement.values.end(); };
  switch (requirement.op) {
    case Operator::In:
      return value && is_listed();
    case Operator::NotIn:
      return !value || !is_listed();
    case Operator::Exists:
      return value.has_value();
    case Operator::DoesNotExist:
      return !value;
    case Operator::Gt:
    case Operator::Lt:
      return value && compares(requirement, *value);
  }
  return false;
}

bool matches(const LabelSelector& selector, const Labels& labels) { return all_match(selector.requirements, labels); }

bool matches(const NodeSelectorTerm& term, std::string_view node_name, const Labels& labels) {
  if (term.expressions.empty() && term.fields.empty()) return false;
  return all_match(term.expressions, labels) &&
         std::ranges::all_of(term.fields, [&](const Requirement& field) { return matches_name(field, node_name); });
}

bool matches(const NodeSelector& selector, std::string_view node_name, const Labels& labels) {
  return std::ranges::any_of(selector.terms, [&](const auto& term) { return matches(term, node_name, labels); });
}

}  // namespace rota
