#include <tuple>

#include "engine/objects/names.h"
#include "engine/objects/readers.h"

namespace rota {
namespace {

struct ContainerEnd {
  PodEnd end;
  bool is_init = false;  // A sidecar is one too, and is killed once the others have ended.
  Time finished;

  // The lowest says most about why the pod ended.
  auto rank() const { return std::tuple(end.exit_code == 0, is_init, end.reason != "OOMKilled", finished); }
};

PodEnd most_telling_container(const JsonField& status, PodPhase phase) {
  std::optional<ContainerEnd> best;
  const auto consider = [&](const JsonField& containers, bool is_init) {
    containers.for_each_item([&](const JsonField& container) {
      const JsonField ended = container["state"]["terminated"];
      if (!ended) return;
      const std::string_view reason = ended["reason"].text();
      ContainerEnd each{{std::string(is_end_reason(reason) ? reason : ""), ended["exitCode"].integer()},
                        is_init,
                        ended["finishedAt"].time().value_or(Time::max())};
      // An init container that did its work says nothing about the end.
      if (is_init && each.end.exit_code == 0) return;
      if (!best || each.rank() < best->rank()) best = std::move(each);
    });
  };
  consider(status["containerStatuses"], false);
  if (phase == PodPhase::Failed) consider(status["initContainerStatuses"], true);
  return best ? best->end : PodEnd();
}

}  // namespace

PodEnd read_pod_end(const JsonField& status, const PodObject& pod) {
  const bool failed = pod.phase == PodPhase::Failed;
  PodEnd end = failed || pod.phase == PodPhase::Succeeded ? most_telling_container(status, pod.phase) : PodEnd();
  // An eviction that was given up leaves its condition behind for a while.
  if ((failed || pod.meta.deleting) && is_end_reason(*pod.disruption)) end.reason = *pod.disruption;
  if (const std::string_view own = status["reason"].text(); failed && is_end_reason(own)) end.reason = own;
  return end;
}

}  // namespace rota
