#pragma once

#include <chrono>
#include <functional>
#include <optional>
#include <string>

#include "replay/report_io/output.h"
#include "replay/report_io/parameters.h"

namespace rota {

// Every row of this log up to `seq` has been written.
struct ExportCursor {
  std::string log_id;
  Seq seq = 0;
  bool operator==(const ExportCursor&) const = default;
};

// Throws InputError: `source` has another log than that of the rows so far.
[[noreturn]] void fail_another_log(std::string_view source, const ExportCursor& cursor);

// Joins any number of exports, each of which may break off anywhere, into one: whole rows, each once, under one header.
class ResumableExport : public Output {
 public:
  // Hears of the cursor only after the output has taken the rows up to it.
  using Keeper = std::function<void(const ExportCursor&)>;

  // A `cursor` goes before the parameter `from`. `output` must outlive it.
  ResumableExport(ReportParameters parameters, Output& output, std::optional<ExportCursor> cursor = {},
                  Keeper keeper = {});

  // The parameters of the next export, which is to be written to this object. `source` names where a log of that id and
  // head is. Throws InputError if it is another log than so far, or a shorter one.
  ReportParameters resume(std::string_view source, const std::string& log_id, Seq head);

  // Unset until there is a row, or an export has come to its end.
  const std::optional<ExportCursor>& cursor() const { return cursor_; }
  // Whether the rows so far reach past that head of their log, as those of a leader may pass its replica's.
  bool is_ahead_of(std::string_view log_id, Seq head) const {
    return cursor_ && cursor_->log_id == log_id && cursor_->seq > head;
  }
  bool has_half_row() const { return !unfinished_.empty(); }
  // The keeper lags while rows pour out, so call this however the export ends.
  void keep_cursor();

  const Scope& scope() const override { return output_.scope(); }
  const Display& display() const override { return output_.display(); }
  void write(std::string_view text) override;
  void reached(Seq seq) override;
  bool await_more() override;
  void remark(std::string_view sentence) override { output_.remark(sentence); }
  void gap(Seq seq, std::string_view cause) override;
  void progress(Seq done, Seq total) override { output_.progress(done, total); }

 private:
  void write_rows(std::string_view rows, std::size_t last_row);
  Seq seq_of(std::string_view row) const;
  void write_header();

  ReportParameters parameters_;
  Output& output_;
  std::optional<ExportCursor> cursor_;
  Keeper keeper_;
  std::optional<ExportCursor> kept_;
  std::chrono::steady_clock::time_point keep_due_;
  bool is_csv_;
  // Held back until there is a cursor to keep, since the next run takes a cursor to mean that it was written.
  std::string header_;
  Seq last_gap_ = 0;

  // Of the present export.
  std::string source_;
  std::string log_id_;
  bool awaits_header_ = false;
  std::string unfinished_;
  bool in_quotes_ = false;  // At the end of `unfinished_`.
};

}  // namespace rota
