#include <fmt/core.h>
#include <re2/re2.h>

#include "engine/config/partition_parts.h"
#include "engine/objects/names.h"
#include "engine/objects/text.h"

namespace rota {
namespace {

// A filter's users or groups: names, or a lone regular expression.
void read_filter_list(const Section& list, bool (*is_legal)(std::string_view), std::vector<std::string>& names,
                      std::string& pattern) {
  names = list.texts();
  if (names.size() == 1 && names.front().find_first_of("^$*+?()[{}|") != std::string::npos) {
    pattern = std::move(names.front());
    names.clear();
    if (const RE2 compiled(pattern, RE2::Quiet); !compiled.ok()) {
      list.fail(
          fmt::format("the filter's {} is no regular expression: {}", in_quotes(pattern), in_quotes(compiled.error())));
    }
  }
  for (const std::string& name : names) {
    if (is_legal(name)) continue;
    if (names.size() == 1)
      list.fail(fmt::format("the filter's {} is neither a name nor a regular expression", in_quotes(name)));
    list.warn(fmt::format("the filter's {} is no legal name, and matches nobody", in_quotes(name)));
  }
}

RuleFilter read_filter(const Section& section) {
  section.allow_keys({"type", "users", "groups"});
  const std::string type = lower_case(section["type"].text());
  if (!is_one_of(type, {"", "allow", "deny"})) {
    section["type"].fail(fmt::format("a filter's type is allow or deny, not {}", in_quotes(type)));
  }
  RuleFilter filter{.deny = type == "deny"};
  read_filter_list(section["users"], is_user_name, filter.users, filter.user_pattern);
  read_filter_list(section["groups"], is_group_name, filter.groups, filter.group_pattern);
  return filter;
}

void check_value(const Section& rule, const RuleStep& step) {
  const Section value = rule["value"];
  const std::string kind = lower_case(name_of(step.kind));
  if (step.kind == RuleKind::Provided || step.kind == RuleKind::User) {
    if (!step.value.empty()) value.warn(fmt::format("the value of a {} rule has no effect", kind));
    return;
  }
  if (step.value.empty()) rule.fail(fmt::format("a {} rule needs a value", kind));
  if (step.kind == RuleKind::Tag) {
    if (is_one_of(step.value, {"namespace", "namespace.parentqueue"})) return;
    value.warn(fmt::format("the tag {} never matches; the tags are namespace and namespace.parentqueue",
                           in_quotes(step.value)));
    return;
  }
  if (!std::ranges::all_of(split(step.value, '.'), is_queue_name)) {
    value.fail(fmt::format("{} is not a legal name or path of a queue", in_quotes(step.value)));
  }
  if (starts_at_root(step.value) && rule["parent"]) value.fail("a fixed rule with a full path may have no parent rule");
}

RuleStep read_step(const Section& rule) {
  rule.allow_keys({"name", "value", "create", "parent", "filter"});
  const Section name = rule["name"];
  const std::optional<RuleKind> kind = named_in_any_case<RuleKind>(name.text());
  if (!kind) name.fail(fmt::format("a rule's name is provided, user, tag or fixed, not {}", in_quotes(name.text())));
  RuleStep step{*kind, lower_case(rule["value"].text()), rule["create"].boolean(), read_filter(rule["filter"])};
  check_value(rule, step);
  return step;
}

// Whether each configured queue is a parent.
using Configured = std::map<std::string_view, bool>;

// Follows the fixed rules that a chain starts from.
void check_fixed_path(const Section& section, const PlacementRule& rule, const ConfiguredQueues& tree,
                      const Configured& queues) {
  std::string path(kRootQueue);
  auto step = rule.steps.rbegin();
  for (; step != rule.steps.rend() && step->kind == RuleKind::Fixed; ++step) {
    path = starts_at_root(step->value) ? step->value : fmt::format("{}.{}", path, step->value);
  }
  if (step == rule.steps.rbegin()) return;
  std::string_view nearest = path;
  while (!queues.contains(nearest)) nearest = parent_path(nearest);
  if (nearest != path) {
    if (!queues.at(nearest)) section.fail(fmt::format("{} cannot be created, since {} is a leaf", path, nearest));
    if (!rule.steps.front().create)
      section.fail(fmt::format("{} does not exist, and the rule lacks 'create: true'", path));
  } else if (step != rule.steps.rend()) {
    if (!tree.flagged_parents.contains(path))
      section.fail(fmt::format("{} must say 'parent: true' to take queues under it", path));
  } else if (tree.flagged_parents.contains(path)) {
    section.fail(fmt::format("{} is a parent, so it takes no applications", path));
  } else if (queues.at(nearest)) {
    section.warn(fmt::format("the rule has no effect, since {} has children", path));
  }
}

}  // namespace

std::vector<PlacementRule> read_placement_rules(const Section& rules, const ConfiguredQueues& tree) {
  Configured queues;
  for (const QueueConfig& queue : tree.queues) queues.emplace(queue.path, queue.parent);
  std::vector<PlacementRule> read;
  for (const Section& item : rules.items()) {
    const Section section = item.about(fmt::format("placement rule {}", read.size() + 1));
    PlacementRule& rule = read.emplace_back();
    for (Section step = section; step; step = step["parent"]) rule.steps.push_back(read_step(step));
    check_fixed_path(section, rule, tree, queues);
  }
  if (read.empty()) read.push_back({.steps = {RuleStep{}}});
  return read;
}

}  // namespace rota
