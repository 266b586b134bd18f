#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "engine/nodes/domain_tree.h"

namespace rota {

// A topology request under the levels that are configured.
struct Confines {
  LevelList levels;
  Depth required = 0;
  std::optional<Depth> preferred;
  Depth slice_depth = 0;  // 0 without slices.
  std::int64_t slice_size = 1;
  std::string unsupported;  // If set, a sentence on what cannot be understood, and nothing else counts.

  bool has_slices() const { return slice_depth > 0; }
  // Whether it can keep a pod off a node.
  bool binds() const { return required > 0 || has_slices(); }
  // Whether the node has every label that the request requires.
  bool admits(const DomainTree& tree, const Node& node) const;
  // Of a level below the cluster.
  std::string_view label_of(Depth depth) const;
};

Confines confines_of(const TopologyRequest& written, const Settings& settings);

// The configured levels. The node's is implied, and so left out.
LevelList levels_of(const Settings& settings);

}  // namespace rota
