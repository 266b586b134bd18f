#include "tools/simulator/parts/admission.h"

#include "engine/objects/metadata_keys.h"
#include "tools/simulator/built_in_priority.h"

namespace rota::simulated {
namespace {

// Their names follow the pod's, which a copy or a controller has changed.
void name_ephemeral_claims(PodManifest& manifest) {
  if (manifest.conduct->ephemeral_claims.empty()) return;
  std::vector<ClaimUse> claims = *manifest.pod.claims;
  std::erase_if(claims, [](const ClaimUse& use) { return use.ephemeral; });
  for (const ClaimManifest& each : manifest.conduct->ephemeral_claims) {
    claims.push_back({manifest.pod.meta.name + '-' + each.claim.meta.name, true});
  }
  manifest.pod.claims = Shared(std::move(claims));
}

const PodObject* owner_of_placeholder(const Store& store, const PodObject& pod) {
  if (!pod.meta.annotations.find(keys::kPlaceholder) || pod.meta.owners->empty()) return nullptr;
  return store.find_pod(pod.meta.name_space + '/' + pod.meta.owners->front().name);
}

}  // namespace

std::optional<std::string> refusal_by_namespace(const Store& store, const std::string& name) {
  const auto* name_space = store.find<NamespaceObject>(name);
  if (name_space == nullptr || !name_space->meta.deleting) return std::nullopt;
  return "the namespace " + name + " is being terminated";
}

Notice notice_of_refused_pod(const std::string& key, const std::string& refusal) {
  return {Severity::Warning, "The cluster refused the pod " + key + ": " + refusal};
}

std::optional<std::string> Admission::submit(PodManifest manifest) {
  PodObject& pod = manifest.pod;
  if (const PodObject* old = store_->find_pod(key_of(pod.meta))) {
    update(std::move(manifest), *old);
    return std::nullopt;
  }
  if (auto refusal = refusal_by_namespace(*store_, pod.meta.name_space)) return refusal;
  if (const PriorityClassObject* priority_class = class_of(pod)) {
    pod.priority_class = priority_class->meta.name;
    set_priority(pod, priority_class->value, pod.shape->may_preempt && priority_class->may_preempt);
  } else if (const auto value = built_in_priority(pod.priority_class)) {
    set_priority(pod, *value, pod.shape->may_preempt);
  } else if (const PodObject* owner = owner_of_placeholder(*store_, pod)) {
    // No real cluster takes a priority without a class, so a placeholder's manifest states none.
    set_priority(pod, owner->shape->priority, owner->shape->may_preempt);
  } else if (!pod.priority_class.empty() && !manifest.conduct->states_priority) {
    return "no PriorityClass with name " + pod.priority_class + " was found";
  }
  name_ephemeral_claims(manifest);
  store_->put(std::move(pod), manifest.conduct);
  return std::nullopt;
}

void Admission::update(PodManifest manifest, const PodObject& old) {
  PodObject& given = manifest.pod;
  set_priority(given, old.shape->priority, old.shape->may_preempt);
  PodObject pod = old;
  pod.meta.labels = given.meta.labels;
  pod.meta.annotations = given.meta.annotations;
  if (given.meta.owners) pod.meta.owners = given.meta.owners;
  pod.shape = given.shape;
  if (given.deadline && (!pod.deadline || given.deadline < pod.deadline)) pod.deadline = given.deadline;
  pod.nominated_node = given.nominated_node;
  pod.gated = old.gated && given.gated;
  if (pod.node_name.empty() && !given.node_name.empty()) {
    pod.node_name = given.node_name;
    pod.condition = {};
    pod.scheduled = store_->whole_second();
  }
  if (!has_ended(pod) && has_ended(given)) {
    pod.phase = given.phase;
    pod.end = given.end;
    pod.finished = store_->whole_second();
  }
  const std::string key = key_of(pod.meta);
  const bool deleting = pod.meta.deleting;
  store_->put(std::move(pod), manifest.conduct);
  if (deleting) store_->remove(Kind::Pod, key);  // Its finalizers may be gone now.
}

const PriorityClassObject* Admission::class_of(const PodObject& pod) const {
  if (!pod.priority_class.empty()) return store_->find<PriorityClassObject>(pod.priority_class);
  if (pod.shape->priority != 0) return nullptr;
  for (const auto& [name, entry] : store_->all(Kind::PriorityClass)) {
    const auto& priority_class = std::get<PriorityClassObject>(entry.object);
    if (priority_class.global_default) return &priority_class;
  }
  return nullptr;
}

void Admission::set_priority(PodObject& pod, std::int32_t priority, bool may_preempt) {
  const auto has_it = [&](const PodShape& shape) {
    return shape.priority == priority && shape.may_preempt == may_preempt;
  };
  if (has_it(*pod.shape)) return;
  if (last_given_.identity() != pod.shape.identity() || !has_it(*last_made_)) {
    PodShape shape = *pod.shape;
    shape.priority = priority;
    shape.may_preempt = may_preempt;
    last_given_ = pod.shape;
    last_made_ = Shared(std::move(shape));
  }
  pod.shape = last_made_;
}

}  // namespace rota::simulated
