#include "replay/report_io/row_writer.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

#include "engine/model/check.h"

namespace rota::audit {
namespace {

constexpr std::size_t kFlushBytes = 64 * 1024;

// Some spreadsheets skip white space before they look for a formula.
bool looks_like_formula(std::string_view text) {
  const std::size_t first = text.find_first_not_of(' ');
  if (first == std::string_view::npos) return false;
  const char lead = text[first];
  return lead == '=' || lead == '+' || lead == '-' || lead == '@' || lead == '\t' || lead == '\r' || lead == '\n';
}

// Where the decimal mark is a comma, spreadsheets split at semicolons. A byte above 127 is negative here.
constexpr bool needs_quotes(char byte) {
  return static_cast<signed char>(byte) < ' ' || byte == ',' || byte == '"' || byte == ';';
}

void append_csv_cell(std::string_view text, std::string& out) {
  const bool formula = looks_like_formula(text);
  if (!formula && std::ranges::none_of(text, [](char byte) { return needs_quotes(byte); })) {
    out += text;
    return;
  }
  out += formula ? "\"'" : "\"";
  for (const char byte : valid_utf8(text)) {
    if (byte == '"') out += '"';
    out += byte;
  }
  out += '"';
}

// For each byte, whether either format may have to quote or escape it.
constexpr auto kIsSpecial = [] {
  std::array<std::uint8_t, 256> is_special{};
  for (std::size_t byte = 0; byte < is_special.size(); ++byte) {
    is_special[byte] = needs_quotes(static_cast<char>(byte)) || byte == '\\' ? 1 : 0;
  }
  return is_special;
}();

bool is_plain(std::string_view text) {
  std::uint8_t any = 0;
  for (const char byte : text) any |= kIsSpecial[static_cast<unsigned char>(byte)];
  return any == 0;
}

}  // namespace

RowWriter::RowWriter(RowFormat format, std::span<const std::string_view> columns, Output& output,
                     std::string_view last_column)
    : format_(format), output_(output) {
  std::vector<std::string_view> all(columns.begin(), columns.end());
  if (!last_column.empty()) all.push_back(last_column);
  for (const std::string_view column : all) {
    std::string lead = leads_.empty() ? "" : ",";
    if (format == RowFormat::Csv) {
      buffer_ += lead;
      append_csv_cell(column, buffer_);
    } else {
      if (leads_.empty()) lead = "{";
      JsonWriter(lead).key(column);
    }
    leads_.push_back(std::move(lead));
  }
  if (format == RowFormat::Csv) buffer_ += '\n';
  used_ = buffer_.size();
}

RowWriter& RowWriter::text(std::string_view value) {
  const bool is_csv = format_ == RowFormat::Csv;
  if (!is_plain(value) || (is_csv && looks_like_formula(value))) {
    cell_.clear();
    if (is_csv) {
      append_csv_cell(value, cell_);
    } else {
      JsonWriter(cell_).value(value);
    }
    return verbatim(cell_);
  }
  if (is_csv) return verbatim(value);
  char* const quoted = begin_cell(value.size() + 2);
  *quoted = '"';
  *std::copy_n(value.data(), value.size(), quoted + 1) = '"';
  return *this;
}

RowWriter& RowWriter::number(std::uint64_t value) {
  const fmt::format_int digits(value);
  return verbatim({digits.data(), digits.size()});
}

RowWriter& RowWriter::json(std::string_view value) { return format_ == RowFormat::Csv ? text(value) : verbatim(value); }

RowWriter& RowWriter::resources(const Resources& value) {
  return json_by([&value](JsonWriter& writer) { writer.value(value); });
}

RowWriter& RowWriter::null() { return verbatim(format_ == RowFormat::Csv ? "" : "null"); }

RowWriter& RowWriter::absent(std::size_t cells) {
  if (format_ == RowFormat::Csv) std::fill_n(extend(cells), cells, ',');
  column_ += cells;
  return *this;
}

void RowWriter::end_row() {
  if (!last_cell_.empty()) text(last_cell_);
  ROTA_CHECK(column_ == leads_.size(), "a row has more or fewer cells than there are columns");
  if (format_ == RowFormat::JsonLines) *extend(1) = '}';
  *extend(1) = '\n';
  column_ = 0;
  ++rows_;
  if (used_ >= kFlushBytes) flush();
}

void RowWriter::flush() {
  if (used_ > 0) output_.write({buffer_.data(), used_});
  used_ = 0;
}

RowWriter& RowWriter::verbatim(std::string_view cell) {
  std::copy_n(cell.data(), cell.size(), begin_cell(cell.size()));
  return *this;
}

char* RowWriter::begin_cell(std::size_t size) {
  const std::string& lead = leads_.at(column_++);
  return std::copy_n(lead.data(), lead.size(), extend(lead.size() + size));
}

char* RowWriter::extend(std::size_t size) {
  if (used_ + size > buffer_.size()) buffer_.resize(2 * (used_ + size));
  return &buffer_[std::exchange(used_, used_ + size)];
}

}  // namespace rota::audit
