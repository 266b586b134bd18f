#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "engine/model/devices.h"
#include "engine/model/selectors.h"
#include "engine/model/shared.h"

namespace rota {

enum class TaintEffect : std::uint8_t { Any, NoSchedule, PreferNoSchedule, NoExecute };
template <>
inline constexpr auto kNames<TaintEffect> = names("Any", "NoSchedule", "PreferNoSchedule", "NoExecute");

struct Taint {
  std::string key;
  std::string value;
  TaintEffect effect = TaintEffect::NoSchedule;
  bool operator==(const Taint&) const = default;
};

// How a toleration's value must compare with the taint's: its operator, Equal, Gt or Lt.
enum class TolerationTest : std::uint8_t { Equal, Greater, Less };
template <>
inline constexpr auto kNames<TolerationTest> = names("Equal", "Greater", "Less");

struct Toleration {
  std::string key;
  bool any_value = false;  // The operator Exists.
  std::string value;
  TaintEffect effect = TaintEffect::Any;
  TolerationTest comparison = TolerationTest::Equal;
  bool operator==(const Toleration&) const = default;
};

struct PreferredNodeTerm {
  std::int32_t weight = 0;
  NodeSelectorTerm term;
  bool operator==(const PreferredNodeTerm&) const = default;
};

struct AffinityTerm {
  std::optional<LabelSelector> selector;  // Unset matches no pod.
  std::vector<std::string> namespaces;    // Holds the pod's own where the manifest names and selects none.
  std::optional<LabelSelector> namespace_selector;
  std::string topology_key;
  std::int32_t weight = 0;  // 0 for a required term.
  bool operator==(const AffinityTerm&) const = default;
};

struct SpreadConstraint {
  std::optional<LabelSelector> selector;  // `matchLabelKeys` are folded in.
  std::string topology_key;
  std::int32_t max_skew = 1;
  std::int32_t min_domains = 1;
  bool required = true;  // DoNotSchedule.
  bool honors_node_affinity = true;
  bool honors_taints = false;
  bool operator==(const SpreadConstraint&) const = default;
};

struct HostPort {
  std::int32_t port = 0;
  std::string protocol;
  std::string address;  // Empty for every address.
  bool operator==(const HostPort&) const = default;
};

// A disk that the pod names itself. Two of one id clash on a node unless both are shareable.
struct InlineDisk {
  std::string id;  // The kind and what identifies it; an rbd image has one entry for each monitor.
  bool shareable = false;
  bool operator==(const InlineDisk&) const = default;
};

// What a pod asks of a node. Pods with equal shapes share one, in the log and in memory. A pod's namespace, labels,
// claims and required node stay outside it.
struct PodShape {
  Resources request;  // The effective request, with `pods: 1` and no zero.
  std::int32_t priority = 0;
  bool may_preempt = true;
  Labels node_selector;
  std::optional<NodeSelector> node_affinity;
  std::vector<PreferredNodeTerm> preferred_nodes;
  std::vector<Toleration> tolerations;
  std::vector<AffinityTerm> affinity;
  std::vector<AffinityTerm> anti_affinity;
  std::vector<SpreadConstraint> spread;
  std::vector<HostPort> host_ports;
  std::vector<InlineDisk> disks;
  std::string unsupported;            // If set, a sentence on what Rota cannot evaluate. Such a pod is never placed.
  std::vector<std::string> features;  // That the node must declare, sorted.
  Shared<ShapeDevices> devices;
  bool operator==(const PodShape&) const = default;
};

std::size_t hash_of(const PodShape& shape);

}  // namespace rota
