#include "replay/usage/prices.h"

#include <fmt/core.h>

#include <algorithm>
#include <boost/multiprecision/cpp_int.hpp>

#include "engine/config/section.h"
#include "engine/model/devices.h"
#include "engine/objects/quantity.h"
#include "engine/objects/yaml_spaces.h"
#include "replay/report_io/text.h"

namespace rota::audit {
namespace {

constexpr Amount kBytesPerGibibyte = Amount{1} << 30;
constexpr int kPriceDigits = 12;  // On each side of the point.
constexpr Amount kPriceScale = 1'000'000'000'000;
constexpr Amount kPricedHour = 3'600'000;

// As it was written, since a double holds no 4.10.
Amount price_in(const Section& given) {
  const std::string text = lower_case(given.text());
  const std::size_t mark = std::min(text.find('e'), text.size());
  const std::size_t point = std::min(text.find('.'), mark);
  const std::string_view power =
      std::string_view(text).substr(std::min(mark + (text.compare(mark, 2, "e+") == 0 ? 2 : 1), text.size()));
  const std::optional<std::int8_t> exponent = mark == text.size() ? 0 : parse_integer<std::int8_t>(power);
  std::string digits = text.substr(0, mark);
  if (point < mark) digits.erase(point, 1);
  if (!exponent || digits.empty() || digits.find_first_not_of("0123456789") != std::string::npos) {
    given.fail(
        fmt::format("perHour must be a number such as 4.10, and not negative, not '{}'", printable(given.text())));
  }
  // From here on the last digit counts one part of the scale.
  int zeros = kPriceDigits + *exponent - static_cast<int>(digits.size() - point);
  for (; zeros < 0 && digits.ends_with('0'); ++zeros) digits.pop_back();
  digits.erase(0, digits.find_first_not_of('0'));
  if (digits.empty()) return 0;
  if (zeros < 0 || static_cast<int>(digits.size()) + zeros > 2 * kPriceDigits) {
    given.fail(fmt::format("perHour has more than {} digits on one side of its point", kPriceDigits));
  }
  Amount price = 0;
  for (const char digit : digits.append(zeros, '0')) price = price * 10 + (digit - '0');
  return price;
}

// Kubernetes' own are known in any letter case. Other names are exact.
std::string resource_in(const Section& given) {
  const std::string lower = lower_case(given.text());
  if (const std::string& name = given.text(); is_model_name(name)) {
    const std::string_view resource = trimmed(without_model(name));
    const std::string_view model = trimmed(std::string_view(name).substr(without_model(name).size() + 1));
    if (resource.empty() || model.empty()) given.fail(fmt::format("'{}' is not RESOURCE@MODEL", printable(name)));
    return model_name(resource, model);
  }
  return std::string(resource_name(is_one_of(lower, {"cpu", kVcore, kMemory, kPods}) ? lower : given.text()));
}

// As in Kubernetes, a label without a value asks for the empty one.
Labels selector_in(const Section& given) {
  std::vector<Label> selector;
  for (const Section& label : given.entries()) selector.push_back({label.key(), label.text()});
  return Labels(std::move(selector));
}

Section required(const Section& map, std::string_view key) {
  if (!map[key]) map.fail(fmt::format("'{}' is missing", key));
  return map[key];
}

}  // namespace

PriceList::PriceList(std::string_view text, std::string_view name) {
  const std::vector<YamlNode> documents = parse_yaml(text, name, {.max_bytes = kMostBytes});
  refuse_false_spaces_in_keys(documents, text, name);
  if (documents.size() != 1) {
    fail_at(name, documents.empty() ? 1 : documents[1].line, "a price list is one document, with currency and prices");
  }
  std::vector<std::string> no_warnings;
  const Section root(documents.front(), name, no_warnings);
  root.allow_keys({"currency", "prices"});
  currency_ = root["currency"].text();
  for (const Section& entry : required(root, "prices").items()) {
    entry.allow_keys({"resource", "perHour", "nodeSelector"});
    prices_.push_back({resource_in(required(entry, "resource")), price_in(required(entry, "perHour")),
                       selector_in(entry["nodeSelector"])});
  }
}

bool PriceList::names(std::string_view resource) const {
  return std::ranges::find(prices_, resource, &Price::resource) != prices_.end();
}

std::optional<std::size_t> PriceList::find(std::string_view resource, const Labels& node) const {
  const auto is_on_node = [&node](const Label& wanted) { return node.find(wanted.key) == wanted.value; };
  const auto found = std::ranges::find_if(prices_, [&](const Price& price) {
    return price.resource == resource && std::ranges::all_of(price.node_selector, is_on_node);
  });
  return found == prices_.end() ? std::nullopt : std::optional<std::size_t>(found - prices_.begin());
}

std::string PriceList::cost_of(std::span<const Amount> milliseconds) const {
  using Exact = boost::multiprecision::checked_int512_t;
  constexpr Amount kEveryUnit = 1000 * kBytesPerGibibyte;
  Exact sum = 0;
  for (std::size_t index = 0; index < milliseconds.size(); ++index) {
    const Price& price = prices_.at(index);
    sum += Exact(milliseconds[index]) * Exact(price.per_hour) * Exact(kEveryUnit / counted_unit(price.resource));
  }
  const Exact cent(kEveryUnit * kPricedHour * (kPriceScale / 100));
  const Exact cents = (abs(sum) + cent / 2) / cent;
  return fmt::format("{}{}.{:02}", sum < 0 && cents > 0 ? "-" : "", Exact(cents / 100).str(),
                     static_cast<int>(cents % 100));
}

}  // namespace rota::audit
