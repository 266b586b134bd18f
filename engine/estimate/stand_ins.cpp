#include "engine/estimate/stand_ins.h"

#include <algorithm>
#include <map>
#include <set>
#include <string>

#include "engine/model/catalog.h"

namespace rota {
namespace {

constexpr const char* kEveryNodesVolume = "stand-in";

// Of nodes that fail for a volume's sake, only the diagnosis tells.
bool waits_for_volumes(const Pod& pod) {
  const auto waiting = std::ranges::find(pod.app->waiting, pod.shape_id, &Waiting::shape);
  if (pod.state != PodState::Pending || waiting == pod.app->waiting.end()) return false;
  const Obstacle& obstacle = *waiting->obstacle;
  return obstacle.reason == WaitReason::Volume ||
         (obstacle.reason == WaitReason::NoNodeFits && obstacle.detail.find(" volume") != std::string::npos);
}

class StandIns {
 public:
  void add_namespace(const std::string& name) { namespaces_.insert(name); }

  void add_claims(const std::string& name_space, const std::string& pod_uid, const std::vector<ClaimUse>& uses) {
    for (const ClaimUse& use : uses) {
      ClaimObject claim{.meta = {.name = use.name, .name_space = name_space, .annotations = bound_},
                        .volume_name = kEveryNodesVolume};
      if (use.ephemeral) claim.meta.owners = Shared(std::vector<Owner>{{.uid = pod_uid, .controller = true}});
      claims_.try_emplace(Catalog::key(name_space, use.name), std::move(claim));
    }
  }

  std::vector<Object> take() && {
    std::vector<Object> objects{VolumeObject{.meta = {.name = kEveryNodesVolume}}};
    for (const std::string& name : namespaces_) {
      objects.emplace_back(NamespaceObject{{.name = name, .labels = {{"kubernetes.io/metadata.name", name}}}});
    }
    for (auto& [key, claim] : claims_) objects.emplace_back(std::move(claim));
    return objects;
  }

 private:
  Labels bound_{{"pv.kubernetes.io/bind-completed", "yes"}};
  std::set<std::string> namespaces_;
  std::map<std::string, ClaimObject> claims_;
};

}  // namespace

std::vector<Object> stand_ins_for(const State& state, const std::vector<Object>& arrivals) {
  StandIns stand_ins;
  for (const auto& [id, app] : state.apps) {
    if (!is_finished(app.state)) stand_ins.add_namespace(app.spec->name_space);
  }
  for (const Pod* pod : state.pods_in_log_order()) {
    if (!is_live(pod->state)) continue;
    stand_ins.add_namespace(pod->spec.name_space);
    if (pod->spec.claims && !pod->is_foreign() && !waits_for_volumes(*pod)) {
      stand_ins.add_claims(pod->spec.name_space, pod->spec.uid, *pod->spec.claims);
    }
  }
  for (const Object& object : arrivals) {
    const auto* pod = std::get_if<PodObject>(&object);
    if (pod == nullptr) continue;
    stand_ins.add_namespace(pod->meta.name_space);
    stand_ins.add_claims(pod->meta.name_space, pod->meta.uid, *pod->claims);
  }
  return std::move(stand_ins).take();
}

}  // namespace rota
