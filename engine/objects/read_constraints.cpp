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

AffinityTerm read_affinity_term(const JsonField& term, const Metadata& pod, Source source) {
  AffinityTerm read{.selector = read_label_selector(term["labelSelector"]),
                    .namespaces = term["namespaces"].texts(),
                    .namespace_selector = read_label_selector(term["namespaceSelector"]),
                    .topology_key = required_text(term, "topologyKey")};
  if (read.namespaces.empty() && !read.namespace_selector) read.namespaces.push_back(pod.name_space);
  if (source == Source::Manifest) {
    fold_label_keys(term["matchLabelKeys"], Operator::In, pod.labels, read.selector);
    fold_label_keys(term["mismatchLabelKeys"], Operator::NotIn, pod.labels, read.selector);
  }
  return read;
}

// Calls read(preference, weight). One that cannot be read is left out, since a preference never keeps a pod pending.
template <typename Read>
void for_each_preference(const JsonField& affinity, Source source, Read read) {
  affinity[kPreferred].for_each_item([&](const JsonField& preference) {
    fault_in(source, [&] {
      const std::int32_t weight = preference["weight"].integer();
      if (weight < 1 || weight > 100) preference.fail("weight must be from 1 to 100");
      read(preference, weight);
    });
  });
}

std::vector<AffinityTerm> read_affinity_terms(const JsonField& affinity, const Metadata& pod, Source source) {
  auto terms =
      affinity[kRequired].list_of([&](const JsonField& term) { return read_affinity_term(term, pod, source); });
  for_each_preference(affinity, source, [&](const JsonField& preference, std::int32_t weight) {
    terms.push_back(read_affinity_term(preference["podAffinityTerm"], pod, source));
    terms.back().weight = weight;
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
  return {.key = std::string(toleration["key"].text()),
          .any_value = toleration["operator"].choice({"Equal", "Exists"}, "Equal") == "Exists",
          .value = std::string(toleration["value"].text()),
          .effect = toleration["effect"].text().empty() ? TaintEffect::Any : read_taint_effect(toleration["effect"])};
}

}  // namespace

std::optional<LabelSelector> read_label_selector(const JsonField& selector) {
  if (!selector) return std::nullopt;
  LabelSelector read;
  for (const Label& label : selector["matchLabels"].text_map()) {
    read.requirements.push_back({label.key, Operator::In, {label.value}});
  }
  selector["matchExpressions"].for_each_item([&](const JsonField& expression) {
    read.requirements.push_back(read_requirement(expression, {"In", "NotIn", "Exists", "DoesNotExist"}));
  });
  return read;
}

std::optional<NodeSelector> read_node_selector(const JsonField& selector) {
  if (!selector) return std::nullopt;
  return NodeSelector{selector["nodeSelectorTerms"].list_of(read_node_term)};
}

TaintEffect read_taint_effect(const JsonField& effect) {
  return *enum_named<TaintEffect>(effect.choice({"NoSchedule", "PreferNoSchedule", "NoExecute"}));
}

void read_constraints(const JsonField& spec, const Metadata& pod, Source source, PodShape& shape) {
  shape.node_selector = spec["nodeSelector"].text_map();
  spec["tolerations"].for_each_item([&](const JsonField& toleration) {
    // Leaving out one that cannot be read only narrows the pod's choice of nodes.
    fault_in(source, [&] { shape.tolerations.push_back(read_toleration(toleration)); });
  });
  const JsonField affinity = spec["affinity"];
  shape.anti_affinity = read_affinity_terms(affinity["podAntiAffinity"], pod, source);
  shape.affinity = read_affinity_terms(affinity["podAffinity"], pod, source);
  shape.node_affinity = read_node_selector(affinity["nodeAffinity"][kRequired]);
  for_each_preference(affinity["nodeAffinity"], source, [&](const JsonField& preference, std::int32_t weight) {
    shape.preferred_nodes.push_back({weight, read_node_term(preference["preference"])});
  });
  shape.spread = spec["topologySpreadConstraints"].list_of(
      [&](const JsonField& constraint) { return read_spread(constraint, pod.labels); });
}

}  // namespace rota
