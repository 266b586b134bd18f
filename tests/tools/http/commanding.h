#pragma once

#include <fmt/core.h>

#include <string>
#include <string_view>

#include "tests/harness/world.h"
#include "tools/http/command_taker.h"

namespace rota {

// Plays a second of the world for each command, so the test must wait for the reply meanwhile.
struct WorldDesk : CommandTaker {
  std::string why_unavailable() const override { return ""; }
  void take(CommandRequest request, Reply reply) override {
    CommandResult result{.verdict = CommandVerdict::Unavailable};
    world->cluster().ask(std::move(request), [&result](const CommandResult& given) { result = given; });
    world->run_for(std::chrono::seconds(1));
    reply(result);
  }

  World* world = nullptr;
};

// One document. `spec` continues a flow map: "command: pause, queue: root.a".
inline std::string command_manifest(std::string_view at, std::string_view spec) {
  return fmt::format(
      "---\n{{apiVersion: rota/v1, kind: Command, metadata: {{annotations: {{rota/submit-at: {}}}}}, spec: {{{}}}}}\n",
      at, spec);
}

}  // namespace rota
