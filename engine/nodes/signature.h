#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "engine/model/specs.h"

namespace rota {

// Bytes that are equal exactly when the values added are, to key a Registry.
class Signature {
 public:
  template <typename... Values>
  explicit Signature(const Values&... values) {
    add(values...);
  }

  template <typename... Values>
  void add(const Values&... values) {
    (append(values), ...);
  }
  void clear() { bytes_.clear(); }
  const std::string& bytes() const { return bytes_; }

 private:
  template <typename T>
    requires std::is_integral_v<T> || std::is_enum_v<T>
  void append(T number) {
    bytes_.append(reinterpret_cast<const char*>(&number), sizeof number);
  }
  template <typename T>
  void append(const std::optional<T>& value) {
    append(value.has_value());
    if (value) append(*value);
  }
  template <typename T>
  void append(const std::vector<T>& values) {
    append_all(values);
  }
  void append(const Labels& labels) { append_all(labels); }
  template <typename Range>
  void append_all(const Range& values) {
    append(static_cast<std::uint32_t>(values.size()));
    for (const auto& value : values) append(value);
  }
  void append(const std::string& text) {
    append(static_cast<std::uint32_t>(text.size()));
    bytes_ += text;
  }

  void append(const Label& label) { add(label.key, label.value); }
  void append(const Requirement& rule) { add(rule.key, rule.op, rule.values); }
  void append(const LabelSelector& selector) { add(selector.requirements); }
  void append(const NodeSelectorTerm& term) { add(term.expressions, term.fields); }
  void append(const NodeSelector& selector) { add(selector.terms); }
  void append(const PreferredNodeTerm& term) { add(term.weight, term.term); }
  void append(const Toleration& rule) { add(rule.key, rule.any_value, rule.value, rule.effect, rule.comparison); }
  void append(const HostPort& port) { add(port.port, port.protocol, port.address); }
  void append(const InlineDisk& disk) { add(disk.id, disk.shareable); }
  void append(const ClaimUse& claim) { add(claim.name, claim.ephemeral); }
  void append(const AffinityTerm& term) {
    add(term.selector, term.namespaces, term.namespace_selector, term.topology_key, term.weight);
  }
  void append(const SpreadConstraint& rule) {
    add(rule.selector, rule.topology_key, rule.max_skew, rule.min_domains, rule.required, rule.honors_node_affinity,
        rule.honors_taints);
  }

  std::string bytes_;
};

}  // namespace rota
