#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "engine/model/resources.h"
#include "replay/audit/output.h"

namespace rota::audit {

enum class RowFormat : std::uint8_t { JsonLines, Csv };

// Writes rows of fixed columns, a cell at a time in the columns' order. Only whole rows reach the output.
class RowWriter {
 public:
  // Starts CSV with its header. `output` must outlive the writer.
  RowWriter(RowFormat format, std::span<const std::string_view> columns, Output& output);

  // In CSV, text that a spreadsheet would take for a formula gets a leading apostrophe.
  RowWriter& text(std::string_view value);
  RowWriter& number(std::uint64_t value);
  // One whole JSON value: CSV shows its text.
  RowWriter& json(std::string_view value);
  RowWriter& resources(const Resources& value);
  // In CSV, each of these is an empty cell. JSON leaves an absent field out, which the first column must never be.
  RowWriter& null();
  RowWriter& absent(std::size_t cells = 1);

  RowWriter& text_or_null(std::string_view value) { return value.empty() ? null() : text(value); }
  RowWriter& text_if_any(std::string_view value) { return value.empty() ? absent() : text(value); }

  void end_row();
  // Must be called at the end, between rows.
  void flush();

  std::uint64_t rows() const { return rows_; }

 private:
  void begin_cell();

  RowFormat format_;
  Output& output_;
  std::vector<std::string> leads_;  // What comes before each column's cell.
  std::string buffer_;
  std::size_t column_ = 0;
  std::uint64_t rows_ = 0;
};

}  // namespace rota::audit
