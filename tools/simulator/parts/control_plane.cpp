#include "tools/simulator/parts/control_plane.h"

#include "engine/model/overloaded.h"

namespace rota::simulated {
namespace {

Calendar calendar_from(Time start) {
  Calendar calendar;
  calendar.advance_to(start);
  return calendar;
}

// As when a manifest without one is applied.
void keep_status(const Store& store, Object& object) {
  auto* group = std::get_if<VolcanoGroupObject>(&object);
  if (group == nullptr || !group->phase.empty()) return;
  if (const auto* old = store.find<VolcanoGroupObject>(key_of(group->meta))) group->phase = old->phase;
}

template <typename Controller, typename T>
void show(Controller& controller, const T& object, bool gone) {
  if constexpr (requires { controller.observe(object, gone); }) controller.observe(object, gone);
}

}  // namespace

ControlPlane::ControlPlane(Time start, UidSource& uids, std::vector<std::string>& overcommits,
                           const SimulatedCluster::NoticeSink& notices)
    : calendar(calendar_from(start)),
      store(calendar, uids),
      admission(store),
      collector(store),
      kubelets(calendar, store, overcommits),
      workloads(calendar, store, admission, collector, notices),
      job_sets(calendar, store, workloads),
      worker_sets(calendar, store, admission, notices),
      budgets(store),
      volumes(calendar, store),
      device_claims(calendar, store) {}

std::optional<std::string> ControlPlane::submit(Manifest manifest) {
  std::optional<std::string> refusal;
  std::visit(Overloaded{[&](Object& object) {
                          if (auto* volume = std::get_if<VolumeObject>(&object)) {
                            volumes.submit(std::move(*volume));
                          } else if (auto* claim = std::get_if<ResourceClaimObject>(&object)) {
                            refusal = device_claims.submit(std::move(*claim));
                          } else {
                            keep_status(store, object);
                            store.put(std::move(object));
                          }
                        },
                        [&](PodManifest& each) { refusal = admission.submit(std::move(each)); },
                        [this](JobManifest& each) { workloads.submit(std::move(each)); },
                        [this](DeploymentManifest& each) { workloads.submit(std::move(each)); },
                        [this](JobSetManifest& each) { job_sets.submit(std::move(each)); },
                        [this](WorkerSetManifest& each) { worker_sets.submit(std::move(each)); },
                        [this](BudgetManifest& each) { budgets.submit(each); },
                        [this](ClaimManifest& each) { volumes.submit(std::move(each)); },
                        [this](ClaimTemplateManifest& each) { device_claims.submit(std::move(each)); },
                        [this](StorageClassManifest& each) { volumes.submit(each); }},
             manifest);
  return refusal;
}

void ControlPlane::remove(const Manifest& manifest) {
  const std::string key = key_of(metadata_of(manifest));
  std::visit(Overloaded{[&](const Object& object) { store.remove(kind_of(object), key); },
                        [&](const PodManifest&) { store.remove(Kind::Pod, key); },
                        [&](const JobManifest& each) { workloads.remove(each); },
                        [&](const DeploymentManifest& each) { workloads.remove(each); },
                        [&](const JobSetManifest&) { store.remove(Kind::JobSet, key); },
                        [&](const WorkerSetManifest&) { store.remove(Kind::LeaderWorkerSet, key); },
                        [&](const BudgetManifest&) { store.remove(Kind::DisruptionBudget, key); },
                        [&](const ClaimManifest&) { store.remove(Kind::Claim, key); },
                        [&](const ClaimTemplateManifest& each) { device_claims.remove(each); },
                        [&](const StorageClassManifest&) { store.remove(Kind::StorageClass, key); }},
             manifest);
}

void ControlPlane::announce(const Observed& change) {
  std::visit(
      [&](const auto& object) {
        show(kubelets, object, change.gone);
        show(workloads, object, change.gone);
        show(job_sets, object, change.gone);
        show(worker_sets, object, change.gone);
        show(budgets, object, change.gone);
        show(volumes, object, change.gone);
        show(device_claims, object, change.gone);
      },
      change.object);
  collector.observe(change);
}

}  // namespace rota::simulated
