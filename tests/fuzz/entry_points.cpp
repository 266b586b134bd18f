// What libFuzzer calls. $FUZZ_TARGET picks the target, and without it the names are printed. $FUZZ_SEEDS_TO names a
// folder that gets the target's seeds first.

#include <fmt/core.h>

#include <algorithm>
#include <cstdint>
#include <cstdlib>

#include "tests/fuzz/targets.h"
#include "tests/storage/scratch.h"

namespace rota::fuzz {
namespace {

Target choose_target() {
  const char* given = std::getenv("FUZZ_TARGET");
  const std::string_view name = given != nullptr ? given : "";
  std::string names;
  for (const Target& target : all_targets()) {
    if (target.name == name) return target;
    names.append(names.empty() ? "" : " ").append(target.name);
  }
  if (!name.empty()) fmt::print("There is no target {}. There are: ", name);
  fmt::print("{}\n", names);
  std::exit(name.empty() ? 0 : 2);
}

const Target& chosen_target() {
  static const Target kTarget = choose_target();
  return kTarget;
}

}  // namespace

extern "C" int LLVMFuzzerInitialize(int* /*argc*/, char*** /*argv*/) {
  const Seeds seeds = chosen_target().seeds();
  if (const char* folder = std::getenv("FUZZ_SEEDS_TO")) {
    for (std::size_t index = 0; index < seeds.size(); ++index) {
      write_file(fmt::format("{}/seed-{}", folder, index), seeds[index]);
    }
  }
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  chosen_target().check({reinterpret_cast<const char*>(data), size});
  return 0;
}

}  // namespace rota::fuzz
