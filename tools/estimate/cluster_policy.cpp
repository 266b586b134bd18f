#include "tools/estimate/cluster_policy.h"

namespace rota {
namespace {

bool decides_for_new_pods(Kind kind) { return kind == Kind::PriorityClass || kind == Kind::Namespace; }

}  // namespace

void ClusterPolicy::note(const Input& input) {
  if (const auto* change = std::get_if<Observed>(&input); change && decides_for_new_pods(kind_of(change->object))) {
    const std::lock_guard lock(mutex_);
    std::map<std::string, Object>& shelf = objects_[kind_of(change->object)];
    const std::string& name = metadata_of(change->object).name;
    if (change->gone) {
      shelf.erase(name);
    } else {
      shelf.insert_or_assign(name, change->object);
    }
  } else if (const auto* list = std::get_if<Listed>(&input); list && decides_for_new_pods(list->kind)) {
    std::map<std::string, Object> shelf;
    for (const Object& object : list->objects) shelf.emplace(metadata_of(object).name, object);
    const std::lock_guard lock(mutex_);
    objects_[list->kind].swap(shelf);
  }
}

std::vector<Object> ClusterPolicy::objects_for(const std::set<std::string>& namespaces) const {
  std::vector<Object> objects;
  const std::lock_guard lock(mutex_);
  for (const auto& [kind, shelf] : objects_) {
    if (kind != Kind::Namespace) {
      for (const auto& [name, object] : shelf) objects.push_back(object);
      continue;
    }
    for (const std::string& name : namespaces) {
      if (const auto found = shelf.find(name); found != shelf.end()) objects.push_back(found->second);
    }
  }
  return objects;
}

}  // namespace rota
