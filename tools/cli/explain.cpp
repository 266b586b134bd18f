#include "tools/cli/report_command.h"

namespace rota {
namespace {

ReportParameters thing_to_explain(const Arguments& arguments) {
  const std::vector<std::string>& words = arguments.operands();
  if (words.size() != 2 || (words[0] != "count" && words[0] != "app" && words[0] != "pod")) {
    throw UsageError("name one thing to explain: count NAME, app ID or pod NAMESPACE/NAME");
  }
  return {{words[0], words[1]}};
}

Command explain_command() {
  return report_command(
      {.name = "explain",
       .summary = "Show the events behind a number, an application or a pod",
       .usage = "[--at POINT] (count NAME | app ID | pod NAMESPACE/NAME)",
       .details = "The counts are applications.running, applications.byState.STATE, containers.running,\n"
                  "containers.cumulative, containers.pending and containers.placeholders. If a name was used again,\n"
                  "the newest application or pod up to --at is explained.\n\n"
                  "  rota explain --data DIR count applications.running\n"
                  "  rota explain --data DIR app spark-1\n"
                  "  rota explain --data DIR --at 8h pod etl/spark-1-driver",
       .flags = {at_flag(), table_or_json_flag(), limit_flag()}},
      thing_to_explain);
}

const CommandRegistration kExplainRegistration(explain_command);

}  // namespace
}  // namespace rota
