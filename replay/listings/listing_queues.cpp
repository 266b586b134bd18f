#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "replay/listings/listing.h"
#include "replay/views/demand.h"
#include "replay/views/directives.h"

namespace rota::audit {
namespace {

// "users ana, bo: 4 vcore, 2 applications". A member is told only of their own, and of those for everybody.
std::string limits_in(const Queue& queue, const Scope& scope) {
  std::vector<std::string> parts;
  const auto add = [&](std::string_view kind, std::vector<std::string> names, const Limit& limit) {
    if (!scope.covers(queue.path())) {
      std::erase_if(names,
                    [&](const std::string& name) { return name != "*" && (kind != "user" || name != scope.member()); });
    }
    if (names.empty()) return;
    std::vector<std::string> amounts;
    if (!limit.max_resources.empty()) amounts.push_back(Cell(WithPods{limit.max_resources}).text());
    if (limit.max_applications > 0) amounts.push_back(fmt::format("{} applications", limit.max_applications));
    parts.push_back(fmt::format("{} {}: {}", kind, fmt::join(names, ", "), fmt::join(amounts, ", ")));
  };
  for (const Limit& limit : queue.config->limits) {
    add("user", limit.users, limit);
    add("group", limit.groups, limit);
  }
  return fmt::to_string(fmt::join(parts, "; "));
}

std::string_view origin_of(const Queue& queue) { return queue.managed ? "configured" : "dynamic"; }

// Empty while it is active.
std::string_view hindrance_of(const Queue& queue) {
  if (nearest_paused(&queue) != nullptr) return "paused";
  return queue.draining ? "draining" : "";
}

std::vector<Cell> queue_row(const Viewpoint& at, const Queue& queue) {
  const QueueQuota& quota = queue.quota();
  Resources limits = quota.max;
  quota.guaranteed.for_each([&](std::string_view name, Amount amount) { limits.set(name, amount); });
  const Queue* const paused = nearest_paused(&queue);
  const std::string_view hindrance = hindrance_of(queue);
  return {queue.path(),
          hindrance.empty() ? Cell(origin_of(queue)) : Cell(hindrance).in(Tone::Warning),
          queue.usage.apps,
          queue.usage.running_apps,
          Against{queue.usage.allocated, limits},
          Against{demand_of(at.state, queue), limits},
          WithPods{quota.guaranteed},
          WithPods{quota.max},
          quota.max_applications > 0 ? Cell(quota.max_applications) : Cell(),
          limits_in(queue, at.scope()),
          paused != nullptr ? describe_pause(at.scope(), *paused, &queue) : ""};
}

bool has_wanted_work(const Viewpoint& at, const Queue& queue) {
  const auto is_wanted = [&](const App* app) {
    return at.scope().sees(*app) && at.selection.takes(app->queue_path, app->spec->user, app->spec->name_space);
  };
  return std::ranges::any_of(queue.apps | std::views::values, is_wanted) ||
         std::ranges::any_of(queue.children | std::views::values,
                             [&](const Queue* child) { return has_wanted_work(at, *child); });
}

bool is_wanted_queue(const Viewpoint& at, const Queue& queue) {
  const Selection& wanted = at.selection;
  const bool has_state = wanted.takes_state(origin_of(queue)) ||
                         wanted.takes_state(hindrance_of(queue).empty() ? "active" : hindrance_of(queue)) ||
                         (queue.draining && wanted.takes_state("draining"));
  return has_state && wanted.takes_queue(queue.path()) &&
         (!(wanted.user || wanted.name_space) || has_wanted_work(at, queue));
}

// Depth first. The order of paths would put "root.a-b" between "root.a" and its children.
void visit_seen(const Scope& scope, const Queue& queue, const std::function<void(const Queue&)>& visit) {
  if (scope.sees(queue)) visit(queue);
  for (const Queue* child : queue.children | std::views::values) visit_seen(scope, *child, visit);
}

// Those whose path is the name, or ends with it: "etl" is "root.batch.etl" too.
std::vector<std::string_view> queues_named(const Viewpoint& at) {
  const std::string end = '.' + lower_case(trimmed(at.selection.name));
  std::vector<std::string_view> paths;
  for (const Queue& queue : at.state.queues | std::views::values) {
    if (at.scope().sees(queue) && ('.' + queue.path()).ends_with(end)) paths.emplace_back(queue.path());
  }
  if (!paths.empty()) return paths;
  fail_to_list("queue", at.selection.name, [&](NearMatches& matches) { offer_queue_names(at, matches); });
}

void add_queues(Table& table, const Viewpoint& at) {
  const std::vector<std::string_view> tops =
      at.selection.name.empty() ? std::vector<std::string_view>{kRootQueue} : queues_named(at);
  const Queue* const root = at.state.find_queue(kRootQueue);
  if (root == nullptr) return;
  visit_seen(at.scope(), *root, [&](const Queue& queue) {
    const bool is_named =
        std::ranges::any_of(tops, [&](std::string_view top) { return is_in_subtree(queue.path(), top); });
    if (is_named && is_wanted_queue(at, queue)) table.rows.push_back(queue_row(at, queue));
  });
}

}  // namespace

void offer_queue_names(const Viewpoint& at, NearMatches& matches) {
  for (const Queue& queue : at.state.queues | std::views::values) {
    if (!at.scope().sees(queue)) continue;
    const std::string_view path = queue.path();
    matches.offer(path);
    for (std::size_t dot = 0; (dot = path.find('.', dot + 1)) != std::string_view::npos;) {
      matches.offer(path.substr(dot + 1), path);
    }
  }
}

Listing queue_listing() {
  return {.plural = "queues",
          .columns = {.columns = {"queue", "status", "apps", "running", "allocated", "pending", "guaranteed", "max",
                                  "maxApplications", "limits", "commands"},
                      .headings = {{"maxApplications", "MAX APPS"}},
                      .sentences = {"limits", "commands"},
                      .only_if_used = {"maxApplications", "limits", "commands"}},
          .states = {"active", "paused", "draining", "configured", "dynamic"},
          .add_rows = add_queues};
}

}  // namespace rota::audit
