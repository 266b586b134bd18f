#include <fmt/core.h>

#include <iostream>

#include "engine/config/configuration_file.h"
#include "tools/cli/command.h"
#include "tools/files/read_file.h"

namespace rota {
namespace {

int check_config(const Arguments& arguments) {
  if (arguments.operands().size() != 1) throw UsageError("give exactly one file");
  const std::string& name = arguments.operands().front();
  const ConfigReading reading =
      read_configuration_file(read_file(name == "-" ? "/dev/stdin" : name, kMostConfigBytes), name);
  for (const std::string& warning : reading.warnings) std::cerr << "warning: " << warning << '\n';
  const std::size_t queues = reading.config.partition.queues.size();
  std::cout << fmt::format("{} is valid, with {} {}\n", name, queues, queues == 1 ? "queue" : "queues");
  return 0;
}

Command check_config_command() {
  return {
      .name = "check-config",
      .summary = "Validate a queues.yaml, or a ConfigMap manifest that holds one",
      .usage = "FILE",
      .details =
          "The verdict is the one that the daemon and the webhook give. An invalid file exits 1, with its line and\n"
          "the cause. A setting that Rota does not obey gets a warning. FILE may be '-' for standard input:\n\n"
          "  kubectl -n yunikorn get configmaps -o yaml | rota check-config -",
      .takes_operands = true,
      .run = check_config};
}

const CommandRegistration kCheckConfigRegistration(check_config_command);

}  // namespace
}  // namespace rota
