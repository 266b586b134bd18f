#include "tests/scenarios/scenario.h"

#include <gtest/gtest.h>

#include <cstdlib>
#include <fstream>

#include "replay/log/log_writer.h"
#include "replay/verify/verify.h"
#include "tests/harness/files.h"
#include "tools/files/read_file.h"
#include "tools/files/scratch_directory.h"

namespace rota {
namespace {

constexpr std::size_t kLargestTranscript = 1 << 20;

Verified verify_as_stored(const std::vector<Frame>& frames) {
  const ScratchDirectory scratch;
  LogWriter log(scratch / "data", {.sync = false});
  for (const Frame& frame : frames) log.commit(frame);
  return verify_log(log.reader().view(), {.every_frame = true});
}

class Scenarios : public testing::TestWithParam<std::string> {};

TEST_P(Scenarios, PlayAsRecorded) {
  const ScenarioResult result = play_scenario(GetParam());
  const std::string recorded = std::filesystem::path(GetParam()).replace_extension(".out");
  for (const std::string& failure : result.failures) ADD_FAILURE() << failure;
  ASSERT_TRUE(result.failures.empty()) << result.transcript;
  if (std::getenv("ROTA_UPDATE") != nullptr) std::ofstream(recorded) << result.transcript;
  EXPECT_EQ(read_file(recorded, kLargestTranscript), result.transcript)
      << "If the change is right, record it with ROTA_UPDATE=1.";
  EXPECT_EQ(verify_as_stored(result.frames).frames, result.frames.size());
}

INSTANTIATE_TEST_SUITE_P(, Scenarios, testing::ValuesIn(files_under("tests/scenarios", ".scenario")), NamedAfterFile());

}  // namespace
}  // namespace rota
