#include "engine/queues/placement.h"

#include <fmt/core.h>
#include <re2/re2.h>

#include <set>
#include <span>

#include "engine/objects/names.h"
#include "engine/objects/text.h"
#include "engine/projector/state.h"

namespace rota {
namespace {

constexpr std::string_view kDefaultQueue = "root.default";
constexpr std::size_t kMostQueueLevels = 100;

// A filter's users or its groups.
class NameMatcher {
 public:
  NameMatcher(const std::vector<std::string>& names, const std::string& pattern, bool (*is_legal)(std::string_view))
      : given_(!names.empty() || !pattern.empty()),
        pattern_(pattern.empty() ? nullptr : std::make_unique<RE2>(pattern, RE2::Quiet)) {
    std::ranges::copy_if(names, std::inserter(names_, names_.end()), is_legal);
  }

  bool is_given() const { return given_; }
  bool matches(const std::string& name) const {
    return pattern_ ? RE2::PartialMatch(name, *pattern_) : names_.contains(name);
  }

 private:
  bool given_;
  std::unique_ptr<RE2> pattern_;
  std::set<std::string> names_;
};

struct Step {
  RuleStep rule;
  NameMatcher users;
  NameMatcher groups;

  bool lets_through(const AppSpec& app) const {
    const bool matched =
        (!users.is_given() && !groups.is_given()) || users.matches(app.user) ||
        std::ranges::any_of(app.groups, [&](const std::string& group) { return groups.matches(group); });
    return matched != rule.filter.deny;
  }
};

// What a rule comes to.
struct Finding {
  enum class Says : std::uint8_t { Queue, NextRule, Reject };

  Says says;
  std::string text;  // The queue's path, or else why there is none.

  bool found() const { return says == Says::Queue; }
};

Finding next_rule(std::string why) { return {Finding::Says::NextRule, std::move(why)}; }
Finding reject(std::string why) { return {Finding::Says::Reject, std::move(why)}; }

// Empty if the application has none.
std::string_view name_given_by(const RuleStep& rule, const AppSpec& app) {
  if (rule.kind == RuleKind::Provided) return app.requested_queue;
  if (rule.kind == RuleKind::User) return app.user;
  if (rule.kind == RuleKind::Fixed) return rule.value;
  if (rule.value == "namespace") return app.name_space;
  return rule.value == "namespace.parentqueue" ? std::string_view(app.parent_queue) : "";
}

std::string with_dots_spelled_out(std::string_view name) {
  std::string spelled;
  for (const char each : name) spelled += each == '.' ? "_dot_" : std::string(1, each);
  return spelled;
}

// The path that a rule and its parent rules give.
Finding path_from(std::span<const Step> steps, const State& state, const AppSpec& app) {
  const RuleStep& rule = steps.front().rule;
  const std::string_view name = name_given_by(rule, app);
  if (name.empty()) {
    return next_rule(rule.kind == RuleKind::Tag ? "there is no tag " + in_quotes(rule.value)
                                                : "the pod asks for no queue");
  }
  if (!steps.front().lets_through(app)) return next_rule("the filter keeps the user out");

  const bool fixed = rule.kind == RuleKind::Fixed;
  const bool full = fixed ? starts_at_root(name) : rule.kind != RuleKind::User && name.starts_with("root.");
  std::string path = lower_case(full || fixed ? std::string(name) : with_dots_spelled_out(name));
  const std::vector<std::string_view> levels = split(path, '.');
  if (!std::ranges::all_of(levels, is_queue_name)) return reject(in_quotes(name) + " is not a legal queue name");
  if (levels.size() > kMostQueueLevels)
    return reject(fmt::format("a queue may be at most {} levels deep", kMostQueueLevels));
  if (!full) {
    Finding parent = steps.size() > 1 ? path_from(steps.subspan(1), state, app)
                                      : Finding{Finding::Says::Queue, std::string(kRootQueue)};
    if (!parent.found()) return parent;
    const Queue* above = state.find_queue(parent.text);
    if (above != nullptr && !above->config->parent)
      return reject(fmt::format("its parent rule gives {}, which is a leaf", parent.text));
    path = fmt::format("{}.{}", parent.text, path);
  }
  if (!rule.create && state.find_queue(path) == nullptr) return next_rule(path + " does not exist");
  return {Finding::Says::Queue, std::move(path)};
}

// The queue itself, or else its nearest ancestor that exists.
const Queue& nearest_queue(const State& state, std::string_view path) {
  while (path != kRootQueue && state.find_queue(path) == nullptr) path = parent_path(path);
  return state.queues.at(std::string(path));
}

bool admits(const Acl& acl, const AppSpec& app) {
  return acl.everyone || std::ranges::count(acl.users, app.user) > 0 ||
         std::ranges::find_first_of(acl.groups, app.groups) != acl.groups.end();
}

bool may_submit(const Queue& queue, const AppSpec& app) {
  return admits(queue.config->submit_acl, app) || admits(queue.config->admin_acl, app) ||
         (queue.parent != nullptr && may_submit(*queue.parent, app));
}

// Whether the queue at `path`, which may have to be created, takes the application.
Finding try_queue(std::string path, const State& state, const AppSpec& app) {
  if ((path + '.').starts_with(std::string(kRecoveryQueue) + '.')) {
    return next_rule(fmt::format("{} takes only applications that already run", kRecoveryQueue));
  }
  const Queue& nearest = nearest_queue(state, path);
  const bool exists = nearest.path() == path;
  if (exists && nearest.config->parent) return next_rule(path + " is a parent queue");
  if (!may_submit(nearest, app))
    return next_rule(fmt::format("the user {} may not submit to {}", in_quotes(app.user), path));
  if (exists && nearest.draining) return next_rule(path + " is draining");
  if (!exists && (nearest.draining || !nearest.config->parent)) {
    return reject(fmt::format("{} cannot be created, since {} is {}", path, nearest.path(),
                              nearest.draining ? "draining" : "a leaf"));
  }
  return {Finding::Says::Queue, std::move(path)};
}

QueueQuota overridden(QueueQuota quota, const QueueQuota& by_namespace) {
  if (!by_namespace.max.empty() || !by_namespace.guaranteed.empty()) {
    quota.max = by_namespace.max;
    quota.guaranteed = by_namespace.guaranteed;
  }
  if (by_namespace.max_applications > 0) quota.max_applications = by_namespace.max_applications;
  return quota;
}

const QueueTemplate& nearest_template(const Queue& queue) {
  const Queue* source = &queue;
  while (!source->config->child_template && source->parent != nullptr) source = source->parent;
  return *source->config->child_template;
}

std::vector<QueueConfig> queues_to_define(const std::string& path, const State& state, const AppSpec& app) {
  const Queue& nearest = nearest_queue(state, path);
  if (nearest.path() == path) {
    if (nearest.managed || !app.namespace_quota) return {};
    QueueConfig leaf = *nearest.config;
    leaf.quota = overridden(leaf.quota, *app.namespace_quota);
    if (leaf.quota == nearest.quota() && leaf.namespace_quota) return {};
    leaf.quota_namespace = app.name_space;
    leaf.namespace_quota = app.namespace_quota;
    return {leaf};
  }
  const QueueTemplate& model = nearest_template(nearest);
  std::vector<QueueConfig> missing{{.path = path,
                                    .quota = overridden(model.quota, *app.namespace_quota),
                                    .properties = model.properties,
                                    .policy = model.policy,
                                    .quota_namespace = app.namespace_quota ? app.name_space : "",
                                    .namespace_quota = app.namespace_quota}};
  for (std::string_view above = parent_path(path); above != nearest.path(); above = parent_path(above)) {
    missing.push_back({.path = std::string(above), .parent = true});
  }
  std::ranges::reverse(missing);
  return missing;
}

Placement without_a_queue(std::string reason, const State& state, bool already_running) {
  if (!already_running) return {.reason = std::move(reason)};
  Placement recovery{.queue = std::string(kRecoveryQueue), .reason = "it already runs, though " + reason};
  if (state.find_queue(kRecoveryQueue) == nullptr) recovery.to_define.push_back({.path = recovery.queue});
  return recovery;
}

}  // namespace

QueueConfig under_namespace_quota(const Queue& leaf, std::string name_space, const Shared<QueueQuota>& quota) {
  QueueConfig config = *leaf.config;
  config.quota = overridden(nearest_template(*leaf.parent).quota, *quota);
  config.quota_namespace = quota ? std::move(name_space) : "";
  config.namespace_quota = quota;
  return config;
}

QueueConfig with_present_shares(const Queue& leaf) {
  const QueueTemplate& model = nearest_template(*leaf.parent);
  const auto is_about_shares = [](const Label& property) {
    return property.key.starts_with("rota.budget") || property.key.starts_with("rota.fairshare.");
  };
  QueueConfig config = *leaf.config;
  std::vector<Label> properties;
  std::ranges::remove_copy_if(config.properties, std::back_inserter(properties), is_about_shares);
  std::ranges::copy_if(model.properties, std::back_inserter(properties), is_about_shares);
  config.properties = Labels(std::move(properties));
  config.policy.fair_share = model.policy.fair_share;
  config.policy.budgets = model.policy.budgets;
  return config;
}

std::string why_queue_refuses(const State& state, const Queue& queue, const AppSpec& app) {
  Finding finding = try_queue(queue.path(), state, app);
  return finding.found() ? "" : std::move(finding.text);
}

struct PlacementRules::Compiled {
  std::vector<std::vector<Step>> rules;
};

PlacementRules::PlacementRules(const Partition& partition) {
  Compiled compiled;
  for (const PlacementRule& rule : partition.rules) {
    std::vector<Step>& steps = compiled.rules.emplace_back();
    for (const RuleStep& step : rule.steps) {
      steps.push_back({step, NameMatcher(step.filter.users, step.filter.user_pattern, is_user_name),
                       NameMatcher(step.filter.groups, step.filter.group_pattern, is_group_name)});
    }
  }
  compiled_ = std::make_shared<const Compiled>(std::move(compiled));
}

Placement PlacementRules::place(const State& state, const AppSpec& app, bool already_running) const {
  std::string tried;
  std::size_t number = 0;
  for (const std::vector<Step>& steps : compiled_->rules) {
    Finding finding = path_from(steps, state, app);
    if (finding.found()) finding = try_queue(std::move(finding.text), state, app);
    const std::string rule =
        fmt::format("placement rule {} ({})", ++number, lower_case(name_of(steps.front().rule.kind)));
    if (finding.found()) return {finding.text, queues_to_define(finding.text, state, app), "placed by " + rule};
    const std::string why = fmt::format("{}: {}", rule, finding.text);
    if (finding.says == Finding::Says::Reject) return without_a_queue(why, state, already_running);
    tried += (tried.empty() ? "" : "; ") + why;
  }
  if (state.find_queue(kDefaultQueue) != nullptr) {
    const Finding last = try_queue(std::string(kDefaultQueue), state, app);
    if (last.found())
      return {last.text, queues_to_define(last.text, state, app),
              "no placement rule matched, so root.default takes it"};
    tried += "; " + last.text;
  }
  return without_a_queue("no placement rule matched: " + tried, state, already_running);
}

}  // namespace rota
