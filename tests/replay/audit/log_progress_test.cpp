#include "replay/audit/log_progress.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "replay/log/log_writer.h"
#include "tests/storage/scratch.h"

namespace rota {
namespace {

struct ProgressNotes : StringOutput {
  void progress(Seq done, Seq total) override {
    notes.push_back(std::to_string(done) + " of " + std::to_string(total));
  }
  std::vector<std::string> notes;
};

TEST(LogProgress, CountsNoNumberThatATermLeaptOver) {
  const Scratch scratch;
  LogWriter writer(scratch / "data", {.sync = false});
  // Three terms, of 4, 3 and 3 events.
  for (const auto& [first, events] : {std::pair<Seq, Seq>{1, 4}, {kTermStride, 3}, {3 * kTermStride, 3}}) {
    for (Seq seq = first; seq < first + events; ++seq) writer.commit({.first_seq = seq, .events = {Gap{"a test"}}});
  }
  const LogReader log = writer.reader();
  ProgressNotes output;
  audit::LogProgress whole(log.view(), 0, log.info().last_seq, output);
  for (const Seq seq : {Seq{2}, kTermStride, 3 * kTermStride + 2}) whole.reach(seq);
  audit::LogProgress(log.view(), 3, kTermStride + 2, output).reach(kTermStride + 1);
  EXPECT_THAT(output.notes, testing::ElementsAre("2 of 10", "5 of 10", "10 of 10", "3 of 4"));
}

}  // namespace
}  // namespace rota
