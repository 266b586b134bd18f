#pragma once

#include <string_view>

#include "engine/model/commands.h"
#include "tools/simulator/reading/manifest_reader.h"

// A manifest of Rota's own kind Command, which docs/simulate.md describes.

namespace rota::simulated {

// Whether it is meant for one. Other projects have a kind of that name too.
bool is_command(std::string_view kind, const YamlNode& document);

// Throws InputError, naming the file and line.
CommandRequest read_command(std::string_view kind, const YamlNode& document, const ManifestReader& reader);

}  // namespace rota::simulated
