#include "replay/audit/document.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>

#include "engine/model/overloaded.h"
#include "replay/audit/text.h"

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

std::string heading_of(const Table& table, const std::string& key) {
  if (table.plain_headings) return printable(key);
  if (const auto given = table.headings.find(key); given != table.headings.end()) return printable(given->second);
  std::string heading = label_of(key);
  std::ranges::transform(heading, heading.begin(), upper);
  return heading;
}

// In characters, which are the bytes that do not continue one.
std::size_t width_of(std::string_view text) {
  return std::ranges::count_if(text, [](char byte) { return (static_cast<unsigned char>(byte) & 0xC0U) != 0x80U; });
}

}  // namespace

bool Cell::is_number() const {
  return std::holds_alternative<std::int64_t>(value_) || std::holds_alternative<Figure>(value_) ||
         std::holds_alternative<Duration>(value_);
}

std::string Cell::text() const {
  return std::visit(
      Overloaded{
          [](std::monostate) { return std::string("-"); },
          [](const std::string& text) { return printable(text); },
          [](std::int64_t number) { return std::to_string(number); },
          [](const Figure& figure) { return figure.text; },
          [](Time time) { return format_time(time); },
          [](Duration duration) { return format_duration(duration); },
          [](const Resources& amounts) { return amounts.empty() ? "-" : printable(format_resources(amounts)); },
      },
      value_);
}

void Cell::write(JsonWriter& json) const {
  std::visit(Overloaded{
                 [&](std::monostate) { json.null(); },
                 [&](const Figure& figure) { json.value(figure.value); },
                 [&](Time time) { json.value(format_time(time)); },
                 [&](Duration duration) { json.value(static_cast<double>(duration.count()) / 1000); },
                 [&](const auto& plain) { json.value(plain); },
             },
             value_);
}

void Table::add(std::vector<Cell> row, std::size_t limit) {
  if (rows.size() < limit) {
    rows.push_back(std::move(row));
  } else {
    ++left_out;
  }
}

std::string render_table(const Table& table) {
  const std::size_t count = table.columns.size();
  std::vector<std::string> texts;
  texts.reserve(count * (table.rows.size() + 1));
  for (const std::string& key : table.columns) texts.push_back(heading_of(table, key));
  std::vector<bool> on_the_right(count);
  for (const std::vector<Cell>& row : table.rows) {
    for (std::size_t column = 0; column < count; ++column) {
      texts.push_back(row.at(column).text());
      if (row[column].is_number()) on_the_right[column] = true;
    }
  }
  std::vector<std::size_t> widths(count);
  for (std::size_t index = 0; index < texts.size(); ++index) {
    widths[index % count] = std::max(widths[index % count], width_of(texts[index]));
  }
  std::string out;
  for (std::size_t index = 0; index < texts.size(); ++index) {
    const std::size_t column = index % count;
    const std::size_t padding = widths[column] - width_of(texts[index]);
    if (on_the_right[column]) out.append(padding, ' ');
    out += texts[index];
    if (column + 1 == count) {
      out += '\n';
    } else {
      out.append(kGutter + (on_the_right[column] ? 0 : padding), ' ');
    }
  }
  return out;
}

std::string Document::text() const {
  std::size_t width = 0;
  for (const auto& [key, fact] : facts_) width = std::max(width, fact.is_set() ? label_of(key).size() + 1 : 0);
  std::string out;
  for (const auto& [key, fact] : facts_) {
    if (fact.is_set()) out += fmt::format("{:<{}}{}\n", label_of(key) + ':', width + kGutter, fact.text());
  }
  for (const Table& table : tables_) {
    if (table.rows.empty()) continue;
    if (!out.empty()) out += '\n';
    out += printable(table.title);
    if (table.left_out > 0) out += fmt::format(" ({} more left out; see --limit)", table.left_out);
    out += ":\n" + render_table(table);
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
    json.key(table.key).begin_array();
    for (const std::vector<Cell>& row : table.rows) {
      json.begin_object();
      for (std::size_t column = 0; column < row.size(); ++column) row[column].write(json.key(table.columns.at(column)));
      json.end_object();
    }
    json.end_array().field_if_set(table.key + "LeftOut", table.left_out);
  }
  json.end_object().end_line();
  return out;
}

}  // namespace rota::audit
