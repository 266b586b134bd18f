#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "engine/model/resources.h"
#include "engine/objects/json_writer.h"
#include "replay/report_io/output.h"

namespace rota::audit {

enum class RowFormat : std::uint8_t { JsonLines, Csv };

// Writes rows of fixed columns, a cell at a time in the columns' order. Only whole rows reach the output.
class RowWriter {
 public:
  // Starts CSV with its header. `output` must outlive the writer. If a `last_column` is named, each row ends with that.
  RowWriter(RowFormat format, std::span<const std::string_view> columns, Output& output,
            std::string_view last_column = {});

  void set_last_cell(std::string text) { last_cell_ = std::move(text); }

  // In CSV, text that a spreadsheet would take for a formula gets a leading apostrophe.
  RowWriter& text(std::string_view value);
  RowWriter& number(std::uint64_t value);
  // A number that is written out already, and may be negative.
  RowWriter& figure(std::string_view digits) { return verbatim(digits); }
  // One whole JSON value: CSV shows its text.
  RowWriter& json(std::string_view value);
  // The one that `write(JsonWriter&)` writes.
  template <typename Write>
  RowWriter& json_by(const Write& write) {
    std::string value;
    JsonWriter writer(value);
    write(writer);
    return json(value);
  }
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
  // Writes the cell's lead, and returns where its `size` bytes go.
  char* begin_cell(std::size_t size);
  char* extend(std::size_t size);
  RowWriter& verbatim(std::string_view cell);

  RowFormat format_;
  Output& output_;
  std::vector<std::string> leads_;  // What comes before each column's cell.
  std::string last_cell_;
  // A long export spends most of its time here, and a string's own appends would double that.
  std::string buffer_;
  std::size_t used_ = 0;
  std::string cell_;  // Kept for its memory.
  std::size_t column_ = 0;
  std::uint64_t rows_ = 0;
};

}  // namespace rota::audit
