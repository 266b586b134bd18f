#include "engine/config/section.h"

#include <fmt/core.h>

#include <cmath>
#include <limits>

#include "engine/model/check.h"
#include "engine/objects/quantity.h"
#include "engine/objects/text.h"

namespace rota {

Section Section::part(const YamlNode& node) const {
  Section section = *this;
  section.node_ = &node;
  if (node.line > 0) section.line_ = node.line;
  return section;
}

Section Section::about(std::string subject) const {
  Section section = *this;
  section.subject_ = std::move(subject);
  return section;
}

Section Section::operator[](std::string_view key) const {
  if (*this && !node_->is_map()) fail_as_not("a map");
  return part((*node_)[key]);
}

void Section::allow_keys(std::initializer_list<std::string_view> keys) const {
  for (const Section& entry : entries()) {
    if (is_one_of(entry.key(), keys)) continue;
    if (is_one_of(lower_case(entry.key()), keys)) {
      entry.fail(fmt::format("unknown key {}; keys are in lower case", in_quotes(entry.key())));
    }
    std::string known;
    for (const std::string_view key : keys) known.append(known.empty() ? "" : ", ").append(key);
    entry.fail(fmt::format("unknown key {}; the keys here are {}", in_quotes(entry.key()), known));
  }
}

std::vector<Section> Section::items() const {
  if (*this && !node_->is_list()) fail_as_not("a list");
  std::vector<Section> items;
  for (const YamlNode& item : node_->children) {
    if (!item.is_null()) items.push_back(part(item));
  }
  return items;
}

std::vector<Section> Section::entries() const {
  if (*this && !node_->is_map()) fail_as_not("a map");
  std::vector<Section> entries;
  entries.reserve(node_->children.size());
  for (const YamlNode& entry : node_->children) entries.push_back(part(entry));
  return entries;
}

const std::string& Section::text() const {
  if (*this && !node_->is_scalar()) fail_as_not("text");
  return node_->text;
}

std::vector<std::string> Section::texts() const {
  std::vector<std::string> texts;
  for (const Section& item : items()) texts.push_back(item.text());
  return texts;
}

bool Section::boolean(bool fallback) const {
  if (!*this) return fallback;
  // YuniKorn takes "yes", "off" and their like even in quotes, though not "true".
  const YamlNode unquoted{.type = YamlNode::Type::Boolean, .text = node_->text};
  const std::optional<bool> truth = (parse_boolean(node_->text) ? *node_ : unquoted).boolean();
  if (!truth) fail_as_not("true or false");
  return *truth;
}

double Section::number() const {
  const std::optional<double> number = *this ? node_->number() : 0;
  if (!number || !std::isfinite(*number)) fail_as_not("a number");
  return *number;
}

std::int64_t Section::count() const {
  const double given = number();
  if (given < 0 || given > 0x1p64) fail_as_not("a whole number, 0 or more");
  if (const std::optional<std::int64_t> exact = node_->integer()) return *exact;
  if (given != std::floor(given)) warn(fmt::format("the fraction of {} is ignored", key()));
  return given < 0x1p63 ? static_cast<std::int64_t>(given) : std::numeric_limits<std::int64_t>::max();
}

Amount Section::quantity() const {
  const std::string_view written = trimmed(text());
  const std::string_view digits(written.begin(), std::ranges::find_if_not(written, is_digit));
  const std::string_view suffix = trimmed(written.substr(digits.size()));
  if (suffix == "m" && key() != kVcore)
    fail(fmt::format("only vcore takes the suffix m, and {} does not", in_quotes(key())));
  if (digits.empty() ||
      !is_one_of(suffix, {"", "m", "k", "M", "G", "T", "P", "E", "Ki", "Mi", "Gi", "Ti", "Pi", "Ei"})) {
    fail_as_not("a quantity: a whole number with no sign, and at most one of k M G T P E Ki Mi Gi Ti Pi Ei");
  }
  constexpr Amount kMost = std::numeric_limits<std::int64_t>::max();
  const std::optional<std::int64_t> number = parse_integer<std::int64_t>(digits);
  Amount amount = number ? Amount{*number} * *parse_quantity(fmt::format("1{}", suffix)) : kMost + 1;
  if (key() == kVcore && suffix != "m" && amount <= kMost) amount *= 1000;
  if (amount > kMost)
    fail(fmt::format("the quantity {} of {} does not fit 64 bits", in_quotes(written), in_quotes(key())));
  return amount;
}

Resources Section::resources() const {
  Resources resources;
  for (const Section& entry : entries()) {
    resources.set(entry.key(), entry.quantity());
    entry.warn_of_cpu();
  }
  return resources;
}

std::string Section::message(std::string_view cause) const {
  return fmt::format("{}:{}: {}{}{}", file_, line_, subject_, subject_.empty() ? "" : ": ", cause);
}

void Section::fail(std::string_view cause) const { throw InputError(message(cause)); }

void Section::fail_as_not(std::string_view expected) const {
  const std::string found = node_->is_map() ? "a map" : node_->is_list() ? "a list" : in_quotes(node_->text);
  const bool quoted_value =
      node_->type == YamlNode::Type::String && parse_quantity(node_->text) && expected == "a number";
  fail(fmt::format("{} is {}, but must be {}{}", key().empty() ? "this" : in_quotes(key()), found, expected,
                   quoted_value ? " without quotes" : ""));
}

void Section::warn(std::string_view cause) const { warnings_->push_back(message(cause)); }

void Section::warn_of_cpu() const {
  if (key() == "cpu") warn("the resource cpu has no effect, since queues call it vcore");
}

}  // namespace rota
