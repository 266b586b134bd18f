#include "engine/nodes/rules.h"

#include "engine/nodes/signature.h"

namespace rota {
namespace {

// A ScheduleAnyway constraint has no weight of its own. It gets the highest that a term can have.
constexpr std::int32_t kSpreadWeight = 100;

// The nodes whose pods count towards the constraint.
NodeRules eligible_nodes(const Rules::Subject& subject, const SpreadConstraint& constraint) {
  NodeRules rules{.keys = {constraint.topology_key}};
  for (const SpreadConstraint& other : subject.shape.spread) {
    if (constraint.required && other.required) rules.keys.push_back(other.topology_key);
  }
  if (constraint.honors_node_affinity) {
    rules.name = subject.required_node;
    rules.selector = subject.shape.node_selector;
    rules.affinity = subject.shape.node_affinity;
  }
  if (constraint.honors_taints) {
    rules.heeds_taints = true;
    rules.tolerations = subject.shape.tolerations;
  }
  return rules;
}

}  // namespace

std::shared_ptr<Rules> Rules::obtain(Registry<Rules>& registry, const Subject& subject, Layout& layout,
                                     Census& census) {
  const PodShape& shape = subject.shape;
  // Ports and disks are here because searches bar nodes for them, in the lanes of these rules.
  Signature signature(subject.name_space, subject.labels, shape.node_selector, shape.node_affinity,
                      shape.preferred_nodes, shape.tolerations, shape.affinity, shape.anti_affinity, shape.spread,
                      shape.host_ports, shape.disks, shape.features);
  if (!shape.spread.empty()) signature.add(subject.required_node);
  return registry.obtain(signature.bytes(), [&] { return std::make_unique<Rules>(subject, layout, census); });
}

Rules::Rules(const Subject& subject, Layout& layout, Census& census)
    : census_(census),
      name_space_(subject.name_space),
      labels_(subject.labels),
      node_set_(layout.node_set(node_rules_of(subject.shape))) {
  add_spread(subject);
  add_affinity(subject.shape);
  std::ranges::stable_sort(terms_, {}, [](const Term& term) { return std::pair(term.weight != 0, -term.weight); });
  preferences_ = std::ranges::count_if(terms_, [](const Term& term) { return term.weight != 0; });
}

void Rules::add_spread(const Subject& subject) {
  for (const SpreadConstraint& constraint : subject.shape.spread) {
    AffinityTerm counted{.namespaces = {name_space_}};
    // Here alone, an empty selector counts nothing.
    if (constraint.selector && !constraint.selector->requirements.empty()) counted.selector = constraint.selector;
    const NodeRules eligible = eligible_nodes(subject, constraint);
    terms_.push_back({.tally = census_.tally(Tally::Use::Spread, {counted}, constraint.topology_key, &eligible),
                      .weight = constraint.required ? 0 : kSpreadWeight,
                      .spread = constraint});
  }
}

void Rules::add_affinity(const PodShape& shape) {
  // One pod must match all the required terms, whereas each preferred one stands alone.
  std::vector<AffinityTerm> required = shape.affinity;
  std::erase_if(required, [](const AffinityTerm& term) { return term.weight != 0; });
  for (const AffinityTerm& term : shape.affinity) {
    terms_.push_back(
        {census_.tally(Tally::Use::Affinity, term.weight == 0 ? required : std::vector{term}, term.topology_key),
         term.weight});
  }
  for (const AffinityTerm& term : shape.anti_affinity) {
    terms_.push_back({census_.tally(Tally::Use::AntiAffinity, {term}, term.topology_key), term.weight});
  }
}

void Rules::match_own_labels() {
  census_version_ = census_.version();
  if (!repellers_.empty()) past_repellers_eased_at_ = census_.carriers_eased_at();
  repellers_ = census_.repellers_of(name_space_, labels_);
  for (Term& term : terms_) {
    term.matches_self = term.spread ? term.spread->selector && matches(*term.spread->selector, labels_)
                                    : census_.selects(term.tally->terms(), name_space_, labels_);
  }
}

// `has_partner` says that some domain holds a pod which meets the required affinity.
DomainTest Rules::test_of(const Term& term, bool has_partner) const {
  const Tally& tally = *term.tally;
  if (term.spread) {
    const std::int64_t least = tally.least(term.spread->min_domains);
    return {.tally = &tally, .most = least + term.spread->max_skew - (term.matches_self ? 1 : 0)};
  }
  if (tally.use() == Tally::Use::AntiAffinity) return {.tally = &tally, .most = 0, .needs_domain = false};
  const bool first_of_its_kind = term.matches_self && (term.weight == 0 ? !has_partner : tally.empty());
  return {.tally = &tally, .least = first_of_its_kind ? 0 : 1};
}

void Rules::refresh() {
  if (census_version_ != census_.version()) match_own_labels();
  const bool has_partner = std::ranges::any_of(terms_, [](const Term& term) {
    return term.weight == 0 && term.tally->use() == Tally::Use::Affinity && !term.tally->empty();
  });
  tests_.clear();
  for (Term& term : terms_) {
    const DomainTest test = test_of(term, has_partner);
    const bool looser = test.least < term.last.least || test.most > term.last.most;
    if (looser && !term.tally->topology().is_coarse()) lanes_.clear();
    tests_.push_back(term.last = test);
  }
  for (const Tally* carriers : repellers_) {
    if (carriers->empty()) continue;
    const auto after_required = tests_.end() - static_cast<std::ptrdiff_t>(preferences_);
    tests_.insert(after_required, {.tally = carriers, .most = 0, .needs_domain = false});
  }
}

LaneLease& Rules::lane(std::size_t tier, std::size_t preferences) {
  const std::size_t index = tier * (preferences_ + 1) + preferences;
  if (index >= lanes_.size()) lanes_.resize(index + 1);
  return lanes_[index];
}

std::uint64_t Rules::eased_at() const {
  std::uint64_t latest = past_repellers_eased_at_;
  for (const Tally* carriers : repellers_) latest = std::max(latest, carriers->eased_at);
  for (const Term& term : terms_) {
    if (term.weight == 0) latest = std::max(latest, term.tally->eased_at);
  }
  return latest;
}

}  // namespace rota
