#pragma once

#include <string>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "tools/simulator/script.h"

namespace rota::what_if {

struct NodeRemoval {
  std::string text;  // As the user wrote it.
  LabelSelector selector;
};

// How the nodes that are played differ from the recorded ones.
struct NodeChanges {
  Script added;  // Nothing but Nodes and ResourceSlices. Its times count from the recording's start.
  std::vector<NodeRemoval> removed;
};

// The Nodes and ResourceSlices of these files, with a note for anything else. Throws InputError, also if a file has no
// Node.
Script read_added_nodes(const std::vector<ManifestFile>& files);

// Follows the recorded nodes, and knows which of them are left out at present.
class NodeFilter {
 public:
  // `changes` must outlive it.
  explicit NodeFilter(const NodeChanges& changes);

  // It is added or has changed. Throws InputError if it stays, and an added node has its name.
  void note(const NodeSpec& node);
  void forget(const std::string& name) { left_out_.erase(name); }
  bool leaves_out(const std::string& name) const { return left_out_.contains(name); }

  // Throws InputError for a selector that has matched no node, which is most likely mistyped.
  void require_matches() const;

 private:
  const std::vector<NodeRemoval>& removals_;
  std::vector<bool> has_matched_;                              // For each of those.
  std::unordered_map<std::string, std::string_view> origins_;  // Of the added nodes, by name.
  std::unordered_set<std::string> left_out_;
};

}  // namespace rota::what_if
