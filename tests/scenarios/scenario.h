#pragma once

#include <string>
#include <vector>

#include "engine/model/events.h"

namespace rota {

struct ScenarioResult {
  std::string transcript;
  std::vector<std::string> failures;
  std::vector<Frame> frames;  // Of the last log.  // Each names the file and line.
};

// Plays a file of the format that README.md describes.
ScenarioResult play_scenario(const std::string& path);

}  // namespace rota
