#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <unordered_map>
#include <vector>

#include "engine/nodes/node_table.h"
#include "engine/nodes/registry.h"

namespace rota {

class Tally;

// Brings pods and selectors together by namespace and label, so that neither is tried against all of the other. It
// indexes the pods that hold a node, by the keys that someone holds, and costs nothing while nobody holds one.
class LabelIndex {
 public:
  // What goes with one value of a key.
  struct Bucket {
    std::unordered_map<const Pod*, Slot> pods;
    std::vector<Tally*> tallies;
    bool empty() const { return pods.empty() && tallies.empty(); }
  };
  using Key = std::unordered_map<std::string, Bucket>;

  // While it lives, the tally is offered every pod that matches all of the terms, and some others.
  class Listing {
   public:
    Listing(LabelIndex& index, const std::vector<AffinityTerm>& terms, Tally& tally);
    Listing(const Listing&) = delete;
    Listing& operator=(const Listing&) = delete;
    ~Listing();

    // Calls visit(pod, slot) for those of the pods that hold a node.
    template <typename Visit>
    void for_each_pod(Visit visit) const {
      if (!key_) index_.table_.for_each_pod(visit);
      for (const std::string& value : values_) {
        for (const auto& [pod, slot] : key_->at(value).pods) visit(*pod, slot);
      }
    }

   private:
    void narrow_to(std::shared_ptr<Key> key, const std::vector<std::string>& values);

    LabelIndex& index_;
    Tally& tally_;
    std::shared_ptr<Key> key_;  // Null if the terms name no value that a pod must have.
    std::vector<std::string> values_;
  };

  explicit LabelIndex(const NodeTable& table) : table_(table) {}

  std::shared_ptr<Key> label_key(const std::string& name);
  std::shared_ptr<Key> namespace_key();
  bool reads_labels() const { return !labels_.empty(); }
  bool reads(const std::string& label_key) const { return labels_.find(label_key) != nullptr; }
  // Changes with each new label key.
  std::uint64_t generation() const { return generation_; }

  // Enters the pod for a `sign` of 1, and takes it out for -1.
  void count(const Resident& resident, int sign);

  // Calls visit(tally) once for each that may match such a pod.
  template <typename Visit>
  void for_each_tally(const std::string& name_space, const Labels& labels, Visit visit) const {
    for (Tally* tally : unkeyed_) visit(*tally);
    for_each_key(name_space, labels, [&](Key& key, const std::string& value) {
      const auto found = key.find(value);
      if (found == key.end()) return;
      for (Tally* tally : found->second.tallies) visit(*tally);
    });
  }

  void drop_spares();

 private:
  template <typename Visit>
  void for_each_key(const std::string& name_space, const Labels& labels, Visit visit) const {
    namespaces_.for_each([&](Key& key) { visit(key, name_space); });
    if (!reads_labels()) return;
    for (const Label& label : labels) {
      if (Key* key = labels_.find(label.key)) visit(*key, label.value);
    }
  }

  const NodeTable& table_;
  Registry<Key> labels_;
  Registry<Key> namespaces_;  // One at most.
  std::vector<Tally*> unkeyed_;
  std::uint64_t generation_ = 0;
};

}  // namespace rota
