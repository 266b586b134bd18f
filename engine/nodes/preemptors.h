#pragma once

#include <set>
#include <utility>

#include "engine/journal/journal.h"
#include "engine/nodes/census.h"

namespace rota {

// The pods that wait for their victims to go. Anti-affinity counts them as if they had come, in both directions, or a
// victim's successor would keep them out again.
class Preemptors {
 public:
  Preemptors(const NodeTable& table, const Census& census);

  // Whether the pod would keep one of them off its node, were it on this one.
  bool would_be_barred_by(const Pod& pod, const Node& node) const;
  // Returns whether other nodes than the one it reserved may now take a pod that they refused.
  bool pod_changed(const Pod& pod, const PodBefore& before);
  const auto& all() const { return all_; }

 private:
  void track(const Pod& pod);
  bool repels(const Pod& carrier, const Pod& other, const Node& first, const Node& second) const;

  const NodeTable& table_;
  const Census& census_;
  std::set<const Pod*> all_;
  std::set<const Pod*> far_reaching_;  // Those that repel pods on other nodes.
  mutable bool has_refused_afar_ = false;
};

}  // namespace rota
