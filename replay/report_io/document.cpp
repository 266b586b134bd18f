#include "replay/report_io/document.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <tuple>

#include "engine/model/devices.h"
#include "engine/model/overloaded.h"
#include "replay/report_io/row_writer.h"
#include "replay/report_io/text.h"

namespace rota::audit {
namespace {

constexpr std::size_t kGutter = 2;

char upper(char letter) { return static_cast<char>(std::toupper(static_cast<unsigned char>(letter))); }

// "Place in line" for "placeInLine". A duration shows its own unit, so "Seconds" goes.
std::string label_of(std::string_view key) {
  constexpr std::string_view kUnit = "Seconds";
  if (key.ends_with(kUnit)) key.remove_suffix(kUnit.size());
  std::string label;
  for (const char letter : key) {
    if (letter >= 'A' && letter <= 'Z') label += ' ';
    label += letter;
  }
  label = lower_case(label);
  label[0] = upper(label[0]);
  return label;
}

std::string format_with_pods(const Resources& amounts) {
  Resources others;
  amounts.for_each([&](std::string_view name, Amount amount) {
    if (name != kPods) others.set(name, amount);
  });
  if (others.empty() || !amounts.find(kPods)) return format_resources(amounts);
  return fmt::format("{}, {} {}", format_resources(others), format_amount(kPods, amounts.pods()), kPods);
}

std::string format_against(const Against& all) {
  Resources shown;
  all.amounts.for_each([&](std::string_view name, Amount amount) {
    if (!is_model_name(name) || all.limits.find(name)) shown.set(name, amount);
  });
  if (shown.empty()) return std::string(kNoValue);
  return all.limits.find(kPods) ? format_with_pods(shown) : format_resources(shown);
}

double seconds_in(Duration duration) { return static_cast<double>(duration.count()) / 1000; }

auto order_of(const Resources& amounts) { return std::tuple(amounts.vcore(), amounts.memory(), amounts.pods()); }

}  // namespace

bool Cell::is_number() const {
  return std::holds_alternative<std::int64_t>(value_) || std::holds_alternative<Figure>(value_) ||
         std::holds_alternative<Duration>(value_);
}

std::string Cell::text(const Zone& zone) const {
  return std::visit(Overloaded{
                        [](std::monostate) { return std::string(kNoValue); },
                        [&](const std::string& text) { return printable(zone.in_text(text)); },
                        [](std::int64_t number) { return std::to_string(number); },
                        [](const Figure& figure) { return figure.text; },
                        [&](Time time) { return zone.format(time); },
                        [](Duration duration) { return format_duration(duration); },
                        [](const Against& all) { return printable(format_against(all)); },
                    },
                    value_);
}

void Cell::write(JsonWriter& json) const {
  std::visit(Overloaded{
                 [&](std::monostate) { json.null(); },
                 [&](const Figure& figure) { json.value(figure.value); },
                 [&](Time time) { json.value(format_time(time)); },
                 [&](Duration duration) { json.value(seconds_in(duration)); },
                 [&](const Against& all) { json.value(all.amounts); },
                 [&](const auto& plain) { json.value(plain); },
             },
             value_);
}

void Cell::write(RowWriter& row) const {
  std::visit(Overloaded{
                 [&](std::monostate) { row.null(); },
                 [&](const std::string& text) { row.text(text); },
                 [&](std::int64_t number) { row.figure(std::to_string(number)); },
                 [&](const Figure& figure) { row.figure(fmt::format("{}", figure.value)); },
                 [&](Time time) { row.text(format_time(time)); },
                 [&](Duration duration) { row.figure(fmt::format("{}", seconds_in(duration))); },
                 [&](const Against& all) { row.resources(all.amounts); },
             },
             value_);
}

bool Cell::is_less_than(const Cell& other) const {
  if (value_.index() != other.value_.index()) return value_.index() < other.value_.index();
  const auto rank = Overloaded{[](const Figure& figure) { return figure.value; },
                               [](const Against& all) { return order_of(all.amounts); },
                               [](const auto& plain) -> const auto& { return plain; }};
  return std::visit([&]<typename T>(const T& own) { return rank(own) < rank(std::get<T>(other.value_)); }, value_);
}

std::size_t Table::index_of(std::string_view key) const {
  return static_cast<std::size_t>(std::ranges::find(columns, key) - columns.begin());
}

std::string Table::heading_of(const std::string& key) const {
  if (plain_headings) return printable(key);
  if (const auto given = headings.find(key); given != headings.end()) return printable(given->second);
  std::string heading = label_of(key);
  std::ranges::transform(heading, heading.begin(), upper);
  return heading;
}

void Table::write(JsonWriter& json) const {
  json.begin_array();
  for (const std::vector<Cell>& row : rows) {
    json.begin_object();
    for (std::size_t column = 0; column < row.size(); ++column) row[column].write(json.key(columns.at(column)));
    json.end_object();
  }
  json.end_array();
}

void Table::add(std::vector<Cell> row, std::size_t limit) {
  if (rows.size() < limit) {
    rows.push_back(std::move(row));
  } else {
    ++left_out;
  }
}

void Document::add_for_scripts(std::string key, Cell fact) {
  add_json(std::move(key), [fact = std::move(fact)](JsonWriter& json) { fact.write(json); });
}

void Document::add_for_scripts(Table table) {
  const std::string key = table.key;
  const std::int64_t left_out = table.left_out;
  add_json(key, [table = std::move(table)](JsonWriter& json) { table.write(json); });
  if (left_out > 0) add_for_scripts(key + "LeftOut", left_out);
}

std::string Document::text(const Display& display) const {
  std::size_t width = 0;
  for (const auto& [key, fact] : facts_) width = std::max(width, fact.is_set() ? label_of(key).size() + 1 : 0);
  const std::string indent(width + kGutter, ' ');
  std::string out;
  for (const auto& [key, fact] : facts_) {
    if (!fact.is_set()) continue;
    const std::string line = fmt::format("{:<{}}{}", label_of(key) + ':', indent.size(), fact.text(display.zone));
    out += wrap_words(line, display.width, indent) + '\n';
  }
  for (const Table& table : tables_) {
    if (table.rows.empty()) continue;
    if (!out.empty()) out += '\n';
    std::string title = printable(display.zone.in_text(table.title));
    if (table.left_out > 0) title += fmt::format(" ({} more left out; see --limit)", table.left_out);
    out += wrap_words(title + ':', display.width, "") + '\n' + render_table(table, display);
  }
  return out;
}

std::string Document::json() const {
  std::string out;
  JsonWriter json(out);
  json.begin_object();
  for (const auto& [key, fact] : facts_) fact.write(json.key(key));
  for (const auto& [key, write] : json_values_) write(json.key(key));
  for (const Table& table : tables_) {
    table.write(json.key(table.key));
    json.field_if_set(table.key + "LeftOut", table.left_out);
  }
  json.end_object().end_line();
  return out;
}

}  // namespace rota::audit
