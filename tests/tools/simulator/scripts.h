#pragma once

#include <gtest/gtest.h>

#include <string>
#include <utility>
#include <vector>

#include "tests/harness/input_error.h"
#include "tools/simulator/script.h"

namespace rota {

inline Script script_of(const std::string& text) { return read_script({{"f.yaml", text}}, "yunikorn"); }

// Each case is a file, and how the message that refuses it begins.
inline void expect_refusals(const std::vector<std::pair<std::string, std::string>>& cases) {
  for (const auto& each : cases) {
    EXPECT_EQ(refusal_of([&] { script_of(each.first); }).substr(0, each.second.size()), each.second) << each.first;
  }
}

}  // namespace rota
