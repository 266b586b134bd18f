#include <fmt/core.h>

#include <iostream>

#include "engine/config/configuration_file.h"
#include "engine/model/check.h"
#include "engine/objects/json_writer.h"
#include "tools/cli/command.h"
#include "tools/files/file_operand.h"

namespace rota {
namespace {

int print_verdict_as_json(const std::string& operand) {
  std::string text;
  JsonWriter json(text);
  json.begin_object().field("file", operand);
  int status = 0;
  try {
    const FileOperand file = read_file_operand(operand, kMostConfigBytes);
    const ConfigReading reading = read_configuration_file(file.text, file.name);
    json.field("valid", true).field("queues", reading.config.partition.queues.size());
    json.key("warnings").array(reading.warnings);
  } catch (const InputError& error) {
    json.field("valid", false).field("error", error.what());
    status = 1;
  }
  json.end_object().end_line();
  std::cout << text;
  return status;
}

int check_config(const Arguments& arguments) {
  if (arguments.operands().size() != 1) throw UsageError("give exactly one file");
  const std::string& operand = arguments.operands().front();
  if (wants_json(arguments)) return print_verdict_as_json(operand);
  const FileOperand file = read_file_operand(operand, kMostConfigBytes);
  const ConfigReading reading = read_configuration_file(file.text, file.name);
  for (const std::string& warning : reading.warnings) std::cerr << "warning: " << warning << '\n';
  const std::size_t queues = reading.config.partition.queues.size();
  std::cout << fmt::format("{} is valid, with {} {}\n", file.name, queues, queues == 1 ? "queue" : "queues");
  return 0;
}

Command check_config_command() {
  return {
      .name = "check-config",
      .summary = "Validate a queues.yaml, or a ConfigMap or Helm values that hold one",
      .usage = "FILE",
      .details =
          "FILE is a queues.yaml, manifests of the ConfigMaps, Helm values with yunikornDefaults, or just a key\n"
          "'queues.yaml: |' with its text.\n\n"
          "The verdict is the one that the daemon and the webhook give. An invalid file exits 1, with its line and\n"
          "the cause. A setting that Rota does not obey gets a warning. FILE may be '-' for standard input:\n\n"
          "  kubectl -n yunikorn get configmaps -o yaml | rota check-config -",
      .flags = {output_flag()},
      .takes_operands = true,
      .run = check_config};
}

const CommandRegistration kCheckConfigRegistration(check_config_command);

}  // namespace
}  // namespace rota
