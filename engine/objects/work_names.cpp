#include "engine/objects/work_names.h"

#include <algorithm>

namespace rota {
namespace {

// Operators put their own object's name in these. It says more than the Job or StatefulSet that they make for it.
constexpr auto kOperatorsNameLabels =
    names("sparkoperator.k8s.io/app-name", "spark-app-name", "training.kubeflow.org/job-name",
          "jobset.sigs.k8s.io/jobset-name", "leaderworkerset.sigs.k8s.io/name", "ray.io/cluster", "volcano.sh/job-name",
          "workflows.argoproj.io/workflow", "dag_id", "batch.kubernetes.io/job-name", "job-name");
constexpr auto kGeneralNameLabels = names("app.kubernetes.io/instance", "app.kubernetes.io/name", "app");

}  // namespace

std::vector<std::string_view> work_names(const Labels& labels, const std::vector<Owner>& owners) {
  std::vector<std::string_view> found;
  const auto add = [&found](std::string_view name) {
    if (!name.empty() && std::ranges::find(found, name) == found.end()) found.push_back(name);
  };
  for (const std::string_view key : kOperatorsNameLabels) add(labels.get(key));
  for (const Owner& owner : owners) {
    if (owner.kind != "Pod") add(owner.name);
  }
  for (const std::string_view key : kGeneralNameLabels) add(labels.get(key));
  return found;
}

}  // namespace rota
