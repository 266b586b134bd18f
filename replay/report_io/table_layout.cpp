// Lays a table out for a terminal. No value is ever cut, so that each can be pasted.

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <ranges>

#include "replay/report_io/document.h"
#include "replay/report_io/text.h"

namespace rota::audit {
namespace {

constexpr std::string_view kColumnGap = "  ";
constexpr std::string_view kNoteIndent = "    ";

enum class Place : std::uint8_t { InLine, InLineIfShort, Beneath, Nowhere };

struct LaidColumn {
  std::string heading;
  std::vector<std::string> texts;  // By row.
  std::size_t width = 0;
  bool is_on_the_right = false;
  bool is_empty = true;
  Place place = Place::InLine;

  Place place_of(std::string_view text) const {
    if (place != Place::InLineIfShort) return place;
    return width_of(text) <= width ? Place::InLine : Place::Beneath;
  }
};

class TableLayout {
 public:
  TableLayout(const Table& table, const Display& display) : table_(table), display_(display) {
    for (std::size_t index = 0; index < table.columns.size(); ++index) columns_.push_back(measured(index));
    if (!fits()) make_fit();
  }

  std::string text() const {
    std::string out = line([](std::size_t, const LaidColumn& column) { return Piece{column.heading, Tone::Heading}; });
    for (std::size_t row = 0; row < table_.rows.size(); ++row) {
      out += line([&](std::size_t index, const LaidColumn& column) {
        return Piece{column.texts[row], table_.rows[row][index].tone()};
      });
      out += beneath(row);
    }
    if (!dropped_.empty()) {
      out += wrap_words(fmt::format("(-o wide adds {})", fmt::join(dropped_, ", ")), display_.width, "") + '\n';
    }
    return out;
  }

 private:
  struct Piece {
    std::string_view text;
    Tone tone;
  };

  bool is_shown(std::size_t index) const {
    const std::string& key = table_.columns[index];
    const auto has_value = [index](const std::vector<Cell>& row) { return row.at(index).text() != kNoValue; };
    return !table_.only_in_json.contains(key) &&
           (!table_.only_if_used.contains(key) || std::ranges::any_of(table_.rows, has_value));
  }

  LaidColumn measured(std::size_t index) const {
    if (!is_shown(index)) return {.place = Place::Nowhere};
    LaidColumn column{.heading = table_.heading_of(table_.columns[index])};
    column.width = width_of(column.heading);
    column.texts.reserve(table_.rows.size());
    for (const std::vector<Cell>& row : table_.rows) {
      const Cell& cell = row.at(index);
      column.width = std::max(column.width, width_of(column.texts.emplace_back(cell.text(display_.zone))));
      column.is_on_the_right |= cell.is_number();
      column.is_empty &= column.texts.back() == kNoValue;
    }
    return column;
  }

  // With a gap after the last column.
  std::size_t width_in_line() const {
    std::size_t width = 0;
    for (const LaidColumn& column : columns_)
      width += column.place == Place::InLine ? column.width + kColumnGap.size() : 0;
    return width;
  }

  bool fits() const { return display_.width == 0 || width_in_line() <= display_.width + kColumnGap.size(); }

  void make_fit() {
    for (std::size_t index = 1; index < columns_.size() && !table_.rows.empty(); ++index) {
      if (columns_[index].is_empty) columns_[index].place = Place::Nowhere;
    }
    for (const std::string& key : table_.sentences) give_way(table_.index_of(key), Place::Beneath);
    if (!fits()) narrow_first_column();
    drop_spare_columns();
    for (std::size_t index = columns_.size() - 1; index > 0; --index) give_way(index, Place::Beneath);
    use_rest_of_line();
  }

  // A wide one that has to go may leave room for those that went before it.
  void drop_spare_columns() {
    std::vector<LaidColumn*> gone;
    for (const std::string& key : table_.spare) {
      const std::size_t index = table_.index_of(key);
      if (give_way(index, Place::Nowhere)) gone.push_back(&columns_[index]);
    }
    for (LaidColumn* column : gone | std::views::reverse) {
      column->place = Place::InLine;
      if (fits()) continue;
      column->place = Place::Nowhere;
      dropped_.insert(dropped_.begin(), column->heading);
    }
  }

  // A last column of text is often short in most rows.
  void use_rest_of_line() {
    const auto last = std::find_if(columns_.rbegin(), columns_.rend(),
                                   [](const LaidColumn& column) { return column.place != Place::Nowhere; });
    if (last->place != Place::Beneath || last->is_on_the_right ||
        width_in_line() + width_of(last->heading) > display_.width)
      return;
    last->width = display_.width - width_in_line();
    const auto is_short = [&](const std::string& text) { return text != kNoValue && width_of(text) <= last->width; };
    if (std::ranges::any_of(last->texts, is_short)) last->place = Place::InLineIfShort;
  }

  // Returns whether it had to.
  bool give_way(std::size_t index, Place place) {
    if (index >= columns_.size() || columns_[index].place != Place::InLine || fits()) return false;
    columns_[index].place = place;
    return true;
  }

  // A very long name gets a line of its own, and so does not crowd out the columns of every row.
  void narrow_first_column() {
    LaidColumn& first = columns_.front();
    first.width = width_of(first.heading);
    for (const std::string& text : first.texts) {
      if (const std::size_t width = width_of(text); width <= display_.width / 2) {
        first.width = std::max(first.width, width);
      }
    }
  }

  std::string painted(const Piece& piece) const {
    constexpr std::array kCodes{"", "1", "32", "33", "31", "2"};
    if (!display_.has_colour || piece.tone == Tone::Plain) return std::string(piece.text);
    return fmt::format("\x1b[{}m{}\x1b[0m", kCodes.at(static_cast<std::size_t>(piece.tone)), piece.text);
  }

  template <typename PieceOf>
  std::string line(PieceOf piece_of) const {
    std::string out;
    std::string gap;  // Owed to the next piece, so that no line ends in spaces.
    for (std::size_t index = 0; index < columns_.size(); ++index) {
      const LaidColumn& column = columns_[index];
      if (column.place == Place::Nowhere) continue;
      const Piece piece = piece_of(index, column);
      if (column.place_of(piece.text) != Place::InLine) continue;
      const std::size_t width = width_of(piece.text);
      const std::string padding =
          width > column.width ? '\n' + std::string(column.width, ' ') : std::string(column.width - width, ' ');
      const bool is_padded_before = column.is_on_the_right && width <= column.width;
      out.append(gap).append(is_padded_before ? padding : "").append(painted(piece));
      gap.assign(is_padded_before ? "" : padding).append(kColumnGap);
    }
    return out + '\n';
  }

  // The values that have no room in the row's line, each after its heading.
  std::string beneath(std::size_t row) const {
    std::vector<std::string> lines;
    for (const LaidColumn& column : columns_) {
      if (column.place == Place::Nowhere || column.place_of(column.texts[row]) == Place::InLine) continue;
      if (column.texts[row] == kNoValue) continue;
      const std::string note = column.heading + ": " + column.texts[row];
      if (!lines.empty() && width_of(lines.back()) + kColumnGap.size() + width_of(note) <= display_.width) {
        lines.back().append(kColumnGap).append(note);
      } else {
        lines.push_back(wrap_words(std::string(kNoteIndent) + note, display_.width, kNoteIndent));
      }
    }
    return lines.empty() ? "" : fmt::format("{}\n", fmt::join(lines, "\n"));
  }

  const Table& table_;
  const Display& display_;
  std::vector<LaidColumn> columns_;
  std::vector<std::string> dropped_;  // Their headings.
};

}  // namespace

std::string render_table(const Table& table, const Display& display) { return TableLayout(table, display).text(); }

}  // namespace rota::audit
