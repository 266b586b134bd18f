#include <algorithm>

#include "engine/objects/readers.h"

namespace rota {
namespace {

constexpr std::string_view kRequired = "requiredDuringSchedulingIgnoredDuringExecution";
constexpr std::string_view kPreferred = "preferredDuringSchedulingIgnoredDuringExecution";

// A field that must be given. An absent one is reported against `parent`.
std::string required_text(const JsonField& parent, std::string_view key) {
  const std::string_view text = parent[key].text();
  if (text.empty()) parent.fail(std::string(key) + " is missing");
  return std::string(text);
}

Requirement read_requirement(const JsonField& expression, std::initializer_list<std::string_view> operators) {
  required_text(expression, "operator");
  return {required_text(expression, "key"), *enum_named<Operator>(expression["operator"].choice(operators)),
          expression["values"].texts()};
}

NodeSelectorTerm read_node_term(const JsonField& term) {
  const auto read_expression = [](const JsonField& expression) {
    return read_requirement(expression, {"In", "NotIn", "Exists", "DoesNotExist", "Gt", "Lt"});
  };
  const auto read_field = [](const JsonField& field) {
    field["key"].choice({"metadata.name"});
    return read_requirement(field, {"In", "NotIn"});
  };
  return {term["matchExpressions"].list_of(read_expression), term["matchFields"].list_of(read_field)};
}

// Narrows the selector to pods that share, or do not share, the pod's own value of each key.
void fold_label_keys(const JsonField& keys, Operator op, const Labels& labels, std::optional<LabelSelector>& selector) {
  keys.for_each_item([&](const JsonField& key) {
    const std::optional<std::string_view> value = labels.find(key.text());
    if (!selector || !value) return;
    Requirement added{std::string(key.text()), op, {std::string(*value)}};
    if (std::ranges::count(selector->requirements, added) == 0) selector->requirements.push_back(std::move(added));
  });
}

// `attempt` runs the reading of each expression.
template <typename Attempt>
std::optional<LabelSelector> read_selector_by(const JsonField& selector, Attempt attempt) {
  if (!selector) return std::nullopt;
  LabelSelector read;
  for (const Label& label : selector["matchLabels"].text_map()) {
    read.requirements.push_back({label.key, Operator::In, {label.value}});
  }
  selector["matchExpressions"].for_each_item([&](const JsonField& expression) {
    attempt(
        [&] { read.requirements.push_back(read_requirement(expression, {"In", "NotIn", "Exists", "DoesNotExist"})); });
  });
  return read;
}

AffinityTerm read_affinity_term(const JsonField& term, const Metadata& pod, Source source, std::string& unsupported) {
  AffinityTerm read{.selector = read_wider_selector(term["labelSelector"], source, unsupported),
                    .namespaces = term["namespaces"].texts(),
                    .namespace_selector = read_wider_selector(term["namespaceSelector"], source, unsupported),
                    .topology_key = required_text(term, "topologyKey")};
  if (read.namespaces.empty() && !read.namespace_selector) read.namespaces.push_back(pod.name_space);
  if (source == Source::Manifest) {
    fold_label_keys(term["matchLabelKeys"], Operator::In, pod.labels, read.selector);
    fold_label_keys(term["mismatchLabelKeys"], Operator::NotIn, pod.labels, read.selector);
  }
  return read;
}

// Calls read(preference, weight, fault). One that cannot be read is left out, since a preference never keeps a pod
// pending.
template <typename Read>
void for_each_preference(const JsonField& affinity, Source source, Read read) {
  affinity[kPreferred].for_each_item([&](const JsonField& preference) {
    std::string fault;
    read_rule(source, fault, [&] {
      const std::int32_t weight = preference["weight"].integer();
      if (weight < 1 || weight > 100) preference.fail("weight must be from 1 to 100");
      read(preference, weight, fault);
    });
  });
}

std::vector<AffinityTerm> read_affinity_terms(const JsonField& affinity, const Metadata& pod, Source source,
                                              std::string& unsupported) {
  auto terms = affinity[kRequired].list_of(
      [&](const JsonField& term) { return read_affinity_term(term, pod, source, unsupported); });
  for_each_preference(affinity, source, [&](const JsonField& preference, std::int32_t weight, std::string& fault) {
    AffinityTerm term = read_affinity_term(preference["podAffinityTerm"], pod, source, fault);
    term.weight = weight;
    if (fault.empty()) terms.push_back(std::move(term));
  });
  return terms;
}

SpreadConstraint read_spread(const JsonField& constraint, const Labels& labels) {
  const auto honors = [&](std::string_view policy, std::string_view fallback) {
    return constraint[policy].choice({"Honor", "Ignore"}, fallback) == "Honor";
  };
  SpreadConstraint read{.selector = read_label_selector(constraint["labelSelector"]),
                        .topology_key = required_text(constraint, "topologyKey"),
                        .max_skew = constraint["maxSkew"].integer(),
                        .min_domains = constraint["minDomains"].integer(1),
                        .required = constraint["whenUnsatisfiable"].choice({"DoNotSchedule", "ScheduleAnyway"},
                                                                           "DoNotSchedule") == "DoNotSchedule",
                        .honors_node_affinity = honors("nodeAffinityPolicy", "Honor"),
                        .honors_taints = honors("nodeTaintsPolicy", "Ignore")};
  if (read.max_skew < 1 || read.min_domains < 1) constraint.fail("maxSkew and minDomains must be at least 1");
  fold_label_keys(constraint["matchLabelKeys"], Operator::In, labels, read.selector);
  return read;
}

Toleration read_toleration(const JsonField& toleration) {
  const std::string_view test = toleration["operator"].choice({"Equal", "Exists", "Gt", "Lt"}, "Equal");
  return {.key = std::string(toleration["key"].text()),
          .any_value = test == "Exists",
          .value = std::string(toleration["value"].text()),
          .effect = toleration["effect"].text().empty() ? TaintEffect::Any : read_taint_effect(toleration["effect"]),
          .comparison = test == "Gt"   ? TolerationTest::Greater
                        : test == "Lt" ? TolerationTest::Less
                                       : TolerationTest::Equal};
}

}  // namespace

std::optional<LabelSelector> read_label_selector(const JsonField& selector) {
  return read_selector_by(selector, [](const auto& read) { read(); });
}

std::optional<LabelSelector> read_wider_selector(const JsonField& selector, Source source, std::string& unsupported) {
  return read_selector_by(selector, [&](const auto& read) { read_rule(source, unsupported, read); });
}

std::optional<NodeSelector> read_node_selector(const JsonField& selector) {
  if (!selector) return std::nullopt;
  return NodeSelector{selector["nodeSelectorTerms"].list_of(read_node_term)};
}

TaintEffect read_taint_effect(const JsonField& effect) {
  return *enum_named<TaintEffect>(effect.choice({"NoSchedule", "PreferNoSchedule", "NoExecute"}));
}

void read_constraints(const JsonField& spec, const Metadata& pod, Source source, PodShape& shape) {
  const auto attempt = [&](const auto& read) { read_rule(source, shape.unsupported, read); };
  attempt([&] { shape.node_selector = spec["nodeSelector"].text_map(); });
  attempt([&] { shape.tolerations = spec["tolerations"].list_of(read_toleration); });
  const JsonField affinity = spec["affinity"];
  attempt(
      [&] { shape.anti_affinity = read_affinity_terms(affinity["podAntiAffinity"], pod, source, shape.unsupported); });
  attempt([&] { shape.affinity = read_affinity_terms(affinity["podAffinity"], pod, source, shape.unsupported); });
  attempt([&] { shape.node_affinity = read_node_selector(affinity["nodeAffinity"][kRequired]); });
  for_each_preference(affinity["nodeAffinity"], source,
                      [&](const JsonField& preference, std::int32_t weight, std::string& /*fault*/) {
                        shape.preferred_nodes.push_back({weight, read_node_term(preference["preference"])});
                      });
  spec["topologySpreadConstraints"].for_each_item([&](const JsonField& constraint) {
    attempt([&] { shape.spread.push_back(read_spread(constraint, pod.labels)); });
  });
}

}  // namespace rota
