#pragma once

#include <concepts>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

#include "engine/model/enum_names.h"
#include "engine/model/resources.h"
#include "engine/model/time.h"
#include "engine/objects/json_writer.h"
#include "replay/report_io/display.h"

// A report that is built once, and then shown to people as aligned tables or to scripts as JSON.

namespace rota::audit {

// A number that people see rounded, or with its unit.
struct Figure {
  double value = 0;
  std::string text;
};

// Amounts that are shown whole. Otherwise people are spared `pods`, which every request has, and RESOURCE@MODEL.
struct WithPods {
  Resources amounts;
};

// Amounts of which people are shown `pods` and the models only as far as `limits` lists them.
struct Against {
  Resources amounts;
  Resources limits;
};

// What a value's colour says, where there is colour.
enum class Tone : std::uint8_t { Plain, Heading, Good, Warning, Bad, Faint };

inline constexpr std::string_view kNoValue = "-";

class RowWriter;

// One value. An unset one, like empty text, is "-" to people and null in JSON. A duration is seconds in JSON.
class Cell {
 public:
  Cell() = default;
  Cell(std::string text) : value_(text.empty() ? Value() : Value(std::move(text))) {}
  Cell(std::string_view text) : Cell(std::string(text)) {}
  Cell(const char* text) : Cell(std::string(text)) {}
  template <std::integral Integer>
  Cell(Integer number) : value_(static_cast<std::int64_t>(number)) {}
  Cell(Figure figure) : value_(std::move(figure)) {}
  Cell(Time time) : value_(time) {}
  Cell(Duration duration) : value_(duration) {}
  Cell(Resources resources) : value_(Against{std::move(resources)}) {}
  Cell(const WithPods& all) : value_(Against{all.amounts, all.amounts}) {}
  Cell(Against resources) : value_(std::move(resources)) {}
  template <typename Enum>
    requires std::is_enum_v<Enum>
  Cell(Enum value) : Cell(name_of(value)) {}
  template <typename T>
  Cell(const std::optional<T>& value) : Cell(value ? Cell(*value) : Cell()) {}

  bool is_set() const { return value_.index() != 0; }
  bool is_number() const;
  Tone tone() const { return tone_; }
  Cell in(Tone tone) && {
    tone_ = tone;
    return std::move(*this);
  }

  // Free of control characters. Its times are those of `zone`, in sentences too.
  std::string text(const Zone& zone = {}) const;
  void write(JsonWriter& json) const;
  void write(RowWriter& row) const;

  // Among the cells of one column. An unset one is least, and amounts go by vcore and then by memory.
  bool is_less_than(const Cell& other) const;

 private:
  using Value = std::variant<std::monostate, std::string, std::int64_t, Figure, Time, Duration, Against>;
  Value value_;
  Tone tone_ = Tone::Plain;
};

// Unset for zero, which stands for no limit or no prediction.
inline Cell if_any(Duration length) { return length > Duration::zero() ? Cell(length) : Cell(); }

// Columns and facts are named by their JSON keys. People see "waitedSeconds" as "WAITED" or "Waited".
struct Table {
  std::string key;
  std::string title;
  std::vector<std::string> columns;
  std::vector<std::vector<Cell>> rows;
  std::int64_t left_out = 0;                    // Further rows, past a limit.
  bool plain_headings = false;                  // The columns are shown as they are.
  std::map<std::string, std::string> headings;  // By key, for single columns that have a user's text in theirs.
  // Where it is too wide, the first of these go beneath their rows, and then the second are left out, each in its
  // order.
  std::vector<std::string> sentences;
  std::vector<std::string> spare;
  std::set<std::string> only_in_json;  // Columns that people are not shown.
  std::set<std::string> only_if_used;  // Likewise, unless some row has a value there.

  // The number of columns if there is no such one.
  std::size_t index_of(std::string_view key) const;
  std::string heading_of(const std::string& key) const;
  // An array, with an object for each row.
  void write(JsonWriter& json) const;

  // Leaves the row out if there are `limit` already.
  void add(std::vector<Cell> row, std::size_t limit);
};

// Headings and rows, with numbers aligned on the right. The columns for which the display has no room go beneath each
// row.
std::string render_table(const Table& table, const Display& display = {});

enum class Rendering : std::uint8_t { Table, Json };

class Document {
 public:
  // People are not shown a fact that is unset, nor a table that is empty.
  void add(std::string key, Cell fact) { facts_.emplace_back(std::move(key), std::move(fact)); }
  void add(Table table) { tables_.push_back(std::move(table)); }
  // Only scripts get these.
  void add_for_scripts(std::string key, Cell fact);
  void add_for_scripts(Table table);
  // Likewise a value that `write` writes when the document is rendered.
  void add_json(std::string key, std::function<void(JsonWriter&)> write) {
    json_values_.emplace_back(std::move(key), std::move(write));
  }

  std::string render(Rendering rendering, const Display& display = {}) const {
    return rendering == Rendering::Json ? json() : text(display);
  }

 private:
  std::string text(const Display& display) const;
  std::string json() const;

  std::vector<std::pair<std::string, Cell>> facts_;
  std::vector<std::pair<std::string, std::function<void(JsonWriter&)>>> json_values_;
  std::vector<Table> tables_;
};

}  // namespace rota::audit
