#pragma once

#include <string>
#include <vector>

namespace rota {

struct ScenarioResult {
  std::string transcript;
  std::vector<std::string> failures;  // Each names the file and line.
};

// Plays a file of the format that README.md describes.
ScenarioResult play_scenario(const std::string& path);

}  // namespace rota
