// Runs the "console" blocks of some docs, and of this folder's pages, and compares what each command prints with the
// lines under it. A failure is shown as a last line "[exit N]". Each page has an empty directory with the examples in
// it. With ROTA_UPDATE=1 in the environment, the pages are rewritten instead.

#include <gtest/gtest.h>
#include <sys/wait.h>

#include <array>
#include <cstdio>
#include <sstream>

#include "tests/harness/files.h"
#include "tests/storage/scratch.h"
#include "tools/files/read_file.h"

namespace rota {
namespace {

std::string output_of(const std::string& command, const Scratch& scratch) {
  const std::string script = scratch / "command.sh";
  write_file(script, "export TZ=UTC\nunset COLUMNS\nPATH='" PROGRAM_FOLDER
                     "':$PATH\ncd \"$(dirname \"$0\")/work\"\nset -o pipefail\n" +
                         command);
  FILE* const pipe = popen(("bash '" + script + "' 2>&1 </dev/null").c_str(), "r");
  if (pipe == nullptr) throw std::runtime_error("cannot run bash");
  std::string output;
  std::array<char, 4096> piece{};
  while (const std::size_t size = std::fread(piece.data(), 1, piece.size(), pipe)) output.append(piece.data(), size);
  const int status = pclose(pipe);
  return status == 0 ? output : output + "[exit " + std::to_string(WEXITSTATUS(status)) + "]\n";
}

// The page, with each command followed by what it prints now.
std::string performed(const std::string& page) {
  const Scratch scratch;
  std::filesystem::create_directory(scratch / "work");
  std::filesystem::create_directory_symlink(std::filesystem::absolute("examples"), scratch / "work/examples");
  std::string result;
  std::istringstream lines(page);
  bool in_console = false;
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with("```")) in_console = line == "```console";
    const bool is_command = in_console && line.starts_with("$ ");
    if (!in_console || is_command || line.starts_with("```")) result += line + '\n';
    if (is_command) result += output_of(line.substr(2), scratch);
  }
  return result;
}

std::vector<std::string> pages() {
  std::vector<std::string> paths = files_under("tests/transcripts", ".md");
  paths.insert(paths.end(),
               {"docs/audit.md", "docs/activity.md", "docs/estimates.md", "docs/replay.md", "docs/what-if.md"});
  return paths;
}

using Page = testing::TestWithParam<std::string>;

TEST_P(Page, ShowsWhatItsCommandsPrint) {
  const std::string page = read_file(GetParam(), 1 << 20);
  ASSERT_NE(page.find("```console\n$ "), std::string::npos);
  if (std::getenv("ROTA_UPDATE") != nullptr) {
    write_file(GetParam(), performed(page));
    GTEST_SKIP() << "recorded";
  }
  EXPECT_EQ(page, performed(page)) << "If the new output is right, run this test with ROTA_UPDATE=1.";
}

INSTANTIATE_TEST_SUITE_P(All, Page, testing::ValuesIn(pages()), NamedAfterFile());

}  // namespace
}  // namespace rota
