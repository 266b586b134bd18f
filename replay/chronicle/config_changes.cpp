#include "replay/chronicle/config_changes.h"

#include <fmt/core.h>

#include <map>

namespace rota {
namespace {

using Sentences = std::vector<std::string>;

void compare(Sentences& changes, std::string_view what, std::string_view before, std::string_view after) {
  if (before == after) return;
  changes.push_back(
      fmt::format("{} {} -> {}", what, before.empty() ? "unset" : before, after.empty() ? "unset" : after));
}

// Unlike format_resources(), this always shows a limit on pods.
std::string limit_text(const Resources& limit) {
  std::string text;
  limit.for_each([&](std::string_view name, Amount amount) {
    text += fmt::format("{}{} {}", text.empty() ? "" : ", ", format_amount(name, amount), name);
  });
  return text;
}

std::string count_text(std::int64_t limit) { return limit == 0 ? "" : std::to_string(limit); }

void compare(Sentences& changes, const Labels& before, const Labels& after) {
  for (const Label& label : before.merged_with(after)) {
    compare(changes, label.key, before.get(label.key), after.get(label.key));
  }
}

void note_if(Sentences& changes, bool differs, std::string_view what) {
  if (differs) changes.push_back(fmt::format("{} changed", what));
}

}  // namespace

std::vector<std::string> changes_under(std::string_view top, const Configuration& before, const Configuration& after) {
  std::map<std::string_view, std::pair<const QueueConfig*, const QueueConfig*>> queues;
  for (const QueueConfig& queue : before.partition.queues) queues[queue.path].first = &queue;
  for (const QueueConfig& queue : after.partition.queues) queues[queue.path].second = &queue;
  Sentences changes;
  for (const auto& [path, versions] : queues) {
    if (!is_in_subtree(path, top)) continue;
    const auto& [earlier, later] = versions;
    if (earlier == nullptr || later == nullptr) {
      changes.push_back(fmt::format("{}: {}", path, later != nullptr ? "added" : "removed"));
      continue;
    }
    for (const std::string& change : queue_changes(*earlier, *later)) {
      changes.push_back(fmt::format("{}: {}", path, change));
    }
  }
  return changes;
}

std::vector<std::string> queue_changes(const QueueConfig& before, const QueueConfig& after) {
  Sentences changes;
  compare(changes, "kind", before.parent ? "parent" : "leaf", after.parent ? "parent" : "leaf");
  compare(changes, "max", limit_text(before.quota.max), limit_text(after.quota.max));
  compare(changes, "guaranteed", limit_text(before.quota.guaranteed), limit_text(after.quota.guaranteed));
  compare(changes, "maxapplications", count_text(before.quota.max_applications),
          count_text(after.quota.max_applications));
  compare(changes, before.properties, after.properties);
  note_if(changes, before.submit_acl != after.submit_acl, "submitacl");
  note_if(changes, before.admin_acl != after.admin_acl, "adminacl");
  note_if(changes, before.limits != after.limits, "limits");
  note_if(changes, before.child_template != after.child_template, "childtemplate");
  return changes;
}

std::vector<std::string> config_changes(const Configuration& before, const Configuration& after) {
  Sentences changes = changes_under(kRootQueue, before, after);
  const Partition& was = before.partition;
  const Partition& is = after.partition;
  if (!was.queues.empty()) {
    note_if(changes, was.rules != is.rules, "placementrules");
    note_if(changes, was.node_order != is.node_order || was.node_weights != is.node_weights, "nodesortpolicy");
    note_if(changes, was.preemption != is.preemption || was.quota_preemption != is.quota_preemption, "preemption");
  }
  compare(changes, before.extra, after.extra);
  return changes;
}

bool changes_queues_under(std::string_view path, const State& state, const Event& event) {
  const auto* accepted = std::get_if<ConfigAccepted>(&event);
  return accepted != nullptr && !changes_under(path, *state.config, *accepted->config).empty();
}

}  // namespace rota
