#include "engine/planner/draft.h"

namespace rota {

bool Draft::add(const Pod& pod, FitClass& fit, const Node* node) {
  // It begins first, so that it also undoes what the room does.
  Placer::Trial& trial = trials_.emplace_back(placer_);
  if (node == nullptr) {
    node = room_.take_node(pod, fit);
  } else if (!room_.take(pod, fit, *node)) {
    node = nullptr;
  }
  if (node == nullptr) {
    trials_.pop_back();
    return false;
  }
  plan_.assignments.push_back({&pod, node, placer_.choose_volumes(pod, *node)});
  trial.add(pod, *node);
  return true;
}

bool Draft::would_add(const Pod& pod, FitClass& fit, const Node& node) {
  {
    const Placer::Trial trial(placer_);
    if (!room_.take(pod, fit, node)) return false;
  }
  room_.give_back();
  return true;
}

void Draft::remove_last() {
  trials_.pop_back();
  plan_.assignments.pop_back();
  room_.give_back();
}

void Draft::cut_to(std::size_t members) {
  while (size() > members) remove_last();
}

}  // namespace rota
