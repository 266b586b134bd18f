#include "tools/simulator/script.h"

namespace rota {
namespace {

// By then the demo has deleted every pod that it made.
constexpr Duration kRound = std::chrono::minutes(5);

constexpr std::string_view kDemo =
#include "demo.inc"
    ;

}  // namespace

Script demo_script(std::string_view scheduler_name, std::string_view home_namespace) {
  Script script = read_script({{"demo.yaml", std::string(kDemo)}}, "yunikorn", home_namespace);
  for (Submission& submission : script.submissions) {
    if (PodManifest* manifest = pod_of(submission.manifest)) manifest->pod.scheduler_name = scheduler_name;
  }
  script.period = kRound;
  return script;
}

}  // namespace rota
