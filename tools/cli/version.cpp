#include <iostream>

#include "engine/objects/json_writer.h"
#include "tools/cli/command.h"
#include "tools/http/scene_views.h"

namespace rota {
namespace {

int print_version(const Arguments& arguments) {
  if (wants_json(arguments)) {
    std::cout << json_object([](JsonWriter& json) { json.field("version", rota_version()); }) << '\n';
  } else {
    std::cout << "rota " << rota_version() << '\n';
  }
  return 0;
}

Command version_command() {
  return {.name = "version",
          .summary = "Print this program's version",
          .usage = "[--output table|json]",
          .flags = {output_flag()},
          .run = print_version};
}

const CommandRegistration kVersionRegistration(version_command);

}  // namespace
}  // namespace rota
