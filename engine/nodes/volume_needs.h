#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "engine/nodes/volume_ledger.h"

namespace rota {

// A pod's claims, resolved against the catalog. It is valid until the ledger's version changes.
class VolumeNeeds {
 public:
  // `pod_uid` is read only for ephemeral claims.
  VolumeNeeds(const VolumeLedger& ledger, const std::string& name_space, const std::vector<ClaimUse>& claims,
              const std::string& pod_uid);

  bool is_current() const { return version_ == ledger_.version(); }
  // If set, why a claim cannot be used on any node, and nothing below counts.
  const std::string& problem() const { return problem_; }
  // Whether that is a rule which Rota cannot evaluate.
  bool is_unsupported() const { return is_unsupported_; }
  // If set, which claim must wait for another pod to leave.
  const std::string& conflict() const { return conflict_; }

  bool has_unbound() const { return !unbound_.empty(); }
  // True if there is nothing at all to bind to one of the claims, or to provision for it.
  bool is_out_of_stock() const;
  // Selectors that a node must match, which may narrow a search.
  std::vector<NodeSelector> pins() const;

  bool reaches_bound_volumes(const NodeSpec& node) const;
  // For the unbound claims. Unset if one can get no volume on this node.
  std::optional<std::vector<VolumeChoice>> choose(const NodeSpec& node) const;
  bool is_within_attach_limits(const NodeSpec& node, Slot slot) const;

 private:
  struct Unbound {
    const ClaimObject* claim = nullptr;
    const StorageClassObject* storage_class = nullptr;
    std::string node;                      // If set, it is being provisioned for this node.
    const VolumeObject* volume = nullptr;  // If set, this one is set aside for it.
  };
  // A volume as attach limits count it. One that does not exist yet goes by its claim.
  struct Attachable {
    std::string driver;
    std::string handle;
    std::string claim;
    auto operator<=>(const Attachable&) const = default;
  };

  // Returns the problem, if there is one.
  std::string add(const std::string& key, const ClaimUse& use, const std::string& pod_uid);
  std::string refuse(const std::string& subject, const std::string& unsupported);
  const VolumeObject* set_aside_for(const std::string& key, const ClaimObject& claim) const;
  const std::string* match(const ClaimObject& claim, const NodeSpec& node,
                           const std::vector<VolumeChoice>& taken) const;
  bool can_provision(const Unbound& unbound, const NodeSpec& node) const;
  // Its driver is empty if it counts against no limit.
  Attachable attachable(const std::string& claim_key) const;

  const VolumeLedger& ledger_;
  const Catalog& catalog_;
  std::uint64_t version_;
  std::string problem_;
  bool is_unsupported_ = false;
  std::string conflict_;
  std::vector<const VolumeObject*> bound_;
  std::vector<Unbound> unbound_;  // Smallest first.
  std::set<Attachable> attachables_;
};

}  // namespace rota
