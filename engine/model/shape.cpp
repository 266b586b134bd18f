#include "engine/model/shape.h"

#include <functional>

namespace rota {
namespace {

// Covers the fields in which shapes commonly differ. Equality settles the rest.
class ShapeHash {
 public:
  std::size_t value() const { return value_; }

  void mix(std::size_t number) { value_ = (value_ ^ number) * 0x9e3779b97f4a7c15ULL + (value_ >> 29U); }
  void mix(std::string_view text) { mix(std::hash<std::string_view>{}(text)); }

  void mix(const std::vector<Requirement>& requirements) {
    for (const Requirement& requirement : requirements) {
      mix(requirement.key);
      for (const std::string& value : requirement.values) mix(value);
    }
  }

  void mix(const NodeSelectorTerm& term) {
    mix(term.expressions);
    mix(term.fields);
  }

  template <typename Term>
  void mix_pod_terms(const std::vector<Term>& terms) {
    for (const Term& term : terms) {
      mix(term.topology_key);
      if (term.selector) mix(term.selector->requirements);
    }
  }

 private:
  std::size_t value_ = 0;
};

}  // namespace

std::size_t hash_of(const PodShape& shape) {
  ShapeHash hash;
  shape.request.for_each([&hash](std::string_view, Amount amount) { hash.mix(static_cast<std::size_t>(amount)); });
  hash.mix(static_cast<std::size_t>(shape.priority));
  for (const Label& label : shape.node_selector) hash.mix(label.value);
  if (shape.node_affinity) {
    for (const NodeSelectorTerm& term : shape.node_affinity->terms) hash.mix(term);
  }
  for (const PreferredNodeTerm& preferred : shape.preferred_nodes) hash.mix(preferred.term);
  for (const Toleration& toleration : shape.tolerations) {
    hash.mix(toleration.key);
    hash.mix(toleration.value);
  }
  hash.mix_pod_terms(shape.affinity);
  hash.mix_pod_terms(shape.anti_affinity);
  hash.mix_pod_terms(shape.spread);
  for (const HostPort& port : shape.host_ports) hash.mix(static_cast<std::size_t>(port.port));
  for (const InlineDisk& disk : shape.disks) hash.mix(disk.id);
  if (shape.devices) {
    hash.mix(shape.devices->digest);
    hash.mix(shape.devices->problem);
  }
  return hash.value();
}

}  // namespace rota
