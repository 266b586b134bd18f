#pragma once

#include <string>
#include <string_view>

#include "engine/model/ids.h"

namespace rota {

class Estimator;
class Scope;
struct Display;

// Where a report goes: a terminal, a file or an HTTP reply. Any call may throw to abandon the report.
class Output {
 public:
  virtual ~Output() = default;

  // What its reader may see. By default, everything.
  virtual const Scope& scope() const;
  // How its reader wants tables shown. By default, plainly.
  virtual const Display& display() const;
  // The one that it shares with other readers of the log, if any.
  virtual Estimator* estimator() { return nullptr; }

  // The next piece of the report.
  virtual void write(std::string_view text) = 0;
  // A sentence for the person who asked, which is no part of the report.
  virtual void remark(std::string_view /*sentence*/) {}
  // The report has passed a Gap event. By default this is a remark. `cause` is empty if it is not known.
  virtual void gap(Seq seq, std::string_view cause);
  // Called every so often during long work. `total` is 0 if it is not known.
  virtual void progress(Seq /*done*/, Seq /*total*/) {}
  // An export has written every row up to this sequence number.
  virtual void reached(Seq /*seq*/) {}
  // An export that follows the log has written all there is. Pauses, and returns whether to look for more.
  virtual bool await_more() { return false; }
};

// Lists the sequence numbers of the gaps in a reply: as a header, or as a trailer once a stream has begun.
inline constexpr std::string_view kGapsField = "Rota-Gaps";
// One for each remark, likewise. It is percent-encoded.
inline constexpr std::string_view kRemarkField = "Rota-Remark";

class StringOutput : public Output {
 public:
  void write(std::string_view text) override { text_ += text; }
  const std::string& text() const { return text_; }

 private:
  std::string text_;
};

}  // namespace rota
