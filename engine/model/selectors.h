#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "engine/model/enum_names.h"
#include "engine/model/labels.h"

namespace rota {

enum class Operator : std::uint8_t { In, NotIn, Exists, DoesNotExist, Gt, Lt };
template <>
inline constexpr auto kNames<Operator> = names("In", "NotIn", "Exists", "DoesNotExist", "Gt", "Lt");

struct Requirement {
  std::string key;
  Operator op = Operator::In;
  std::vector<std::string> values;
  bool operator==(const Requirement&) const = default;
};

// All requirements must hold, so an empty one matches everything. `matchLabels` arrive here as In.
struct LabelSelector {
  std::vector<Requirement> requirements;
  bool operator==(const LabelSelector&) const = default;
};

// All requirements must hold, but a term without any matches no node.
struct NodeSelectorTerm {
  std::vector<Requirement> expressions;
  std::vector<Requirement> fields;
  bool operator==(const NodeSelectorTerm&) const = default;
};

// Any one term must hold.
struct NodeSelector {
  std::vector<NodeSelectorTerm> terms;
  bool operator==(const NodeSelector&) const = default;
};

bool matches(const Requirement& requirement, const Labels& labels);
bool matches(const LabelSelector& selector, const Labels& labels);
bool matches(const NodeSelectorTerm& term, std::string_view node_name, const Labels& labels);
bool matches(const NodeSelector& selector, std::string_view node_name, const Labels& labels);

}  // namespace rota
