#pragma once

#include <string>
#include <vector>

#include "engine/model/events.h"

namespace rota {

struct ScenarioResult {
  std::string transcript;
  std::vector<std::string> failures;  // Each names the file and line.
  std::vector<Frame> frames;          // Of the last log.
};

// Plays a file of the format that README.md describes.
ScenarioResult play_scenario(const std::string& path);

}  // namespace rota
