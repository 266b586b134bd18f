#include "replay/listings/group_tables.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "engine/queues/group.h"
#include "engine/queues/pod_groups.h"

namespace rota::audit {
namespace {

Cell status_of(const PodGroup& group) {
  if (group.is_given_up) return Cell("GivenUp").in(Tone::Warning);
  if (is_broken(group)) return Cell("Broken").in(Tone::Bad);
  if (!group.withheld.empty()) return Cell("Binding").in(Tone::Warning);
  if (group.standing > 0) return Cell("Whole").in(Tone::Good);
  return group.pending > 0 ? Cell("Waiting").in(Tone::Warning) : Cell("Ending").in(Tone::Faint);
}

Table empty_groups_table() {
  return {.key = "podGroups",
          .title = "Pod groups",
          .columns = {"podGroup", "groupInstance", "application", "source", "status", "minimum", "standing", "pending",
                      "succeeded", "held", "deadline", "missing"},
          .sentences = {"missing"},
          .spare = {"source", "application"},
          .only_in_json = {"groupInstance"},
          .only_if_used = {"held", "deadline", "missing"}};
}

std::vector<Cell> group_row(const Scope& scope, const App& app, const PodGroup& group) {
  return {qualified_name(*group.spec),
          static_cast<Seq>(group.id),
          scope.sees(app) ? app.spec->id : "",
          group.spec->claim->source,
          status_of(group),
          group.terms->minimum > 0 ? Cell(group.terms->minimum) : Cell(),
          group.standing,
          group.pending,
          group.succeeded,
          group.held.empty() ? Cell() : Cell(group.held),
          group.deadline,
          what_is_missing(scope, app, group)};
}

// The members of a domain are one run of ranks, unless some were replaced.
std::string ends_of(const std::vector<const Pod*>& members) {
  constexpr std::size_t kMostNamed = 4;
  if (members.size() > kMostNamed)
    return fmt::format("{} ... {}", members.front()->spec.name, members.back()->spec.name);
  std::string names;
  for (const Pod* pod : members) names += (names.empty() ? "" : ", ") + pod->spec.name;
  return names;
}

Table domains_table(OtherTeams& others, std::vector<SetPlaces> sets, std::size_t limit, const Scope& scope) {
  Table table{.key = "domains",
              .title = "Members by domain",
              .columns = {"podGroup", "set", "level", "domain", "pods", "members"},
              .sentences = {"members"},
              .only_if_used = {"podGroup", "set"}};
  OtherTeams::Count hidden;
  for (SetPlaces& set : sets) {
    for (auto& [path, members] : set.places) {
      hidden.pods +=
          static_cast<std::int64_t>(std::erase_if(members, [&](const Pod* pod) { return !scope.sees(*pod); }));
      if (members.empty()) continue;
      table.add({set.group != nullptr ? qualified_name(*set.group->spec) : "", set.name, set.level, path,
                 members.size(), ends_of(members)},
                limit);
    }
  }
  others.tell("domains", hidden, "stands", "stand", "in its domains too");
  return table;
}

Table spans_table(const std::vector<LevelSpan>& spans) {
  Table table{.key = "topology", .title = "Span", .columns = {"level", "span", "excess"}};
  for (const auto& [level, span, excess] : spans) table.rows.push_back({level, span, excess});
  return table;
}

}  // namespace

Table all_groups_table(const State& state, const Scope& scope) {
  Table table = empty_groups_table();
  for (const PodGroup& group : state.groups | std::views::values) {
    const App* const app = group.live > 0 ? state.find_app(group.app) : nullptr;
    if (app != nullptr && sees_group(scope, *app, group)) table.rows.push_back(group_row(scope, *app, group));
  }
  return table;
}

Table fragmentation_table(const State& state) {
  Table table{
      .key = "fragmentation", .title = "Fragmentation of the cluster", .columns = {"level", "resource", "fraction"}};
  for (const auto& [level, resource, fraction] : TopologyFigures(state).fragmentation()) {
    table.rows.push_back({level, resource, Figure{fraction, fmt::format("{:.1f}%", 100 * fraction)}});
  }
  return table;
}

void describe_groups(Document& document, OtherTeams& others, const State& state, const App& app, std::size_t limit,
                     const Scope& scope) {
  Table groups = empty_groups_table();
  groups.only_in_json.insert("application");
  Table holds{.key = "heldRoom", .title = "Room held for it", .columns = {"podGroup", "node", "request", "until"}};
  OtherTeams::Count hidden;
  for (const PodGroup* group : groups_of(state, app)) {
    if (!sees_group(scope, app, *group)) {
      hidden.pods += group->live;
      continue;
    }
    groups.add(group_row(scope, app, *group), limit);
    for (const RoomHold& hold : group->holds) {
      const Node* const node = state.find_node(hold.node);
      holds.add({qualified_name(*group->spec), node != nullptr ? node->name() : "", hold.request, hold.until}, limit);
    }
  }
  others.tell("podGroups", hidden, "is", "are", "in further groups");
  document.add(std::move(groups));
  document.add(std::move(holds));

  if (std::ranges::none_of(app.pods | std::views::values, [](const Pod* pod) { return bool(topology_of(*pod)); }))
    return;
  TopologyFigures figures(state);
  document.add(domains_table(others, figures.places_of(app), limit, scope));
  document.add(spans_table(figures.spans_of(app)));
  document.add(fragmentation_table(state));
}

std::string standing_in_words(const State& state, const App& app) {
  std::int64_t standing = 0;
  std::int64_t minimum = 0;
  bool is_known = true;
  const std::vector<const PodGroup*> groups = groups_of(state, app);
  for (const PodGroup* group : groups) {
    standing += group->standing;
    minimum += group->terms->minimum;
    is_known = is_known && group->terms->minimum > 0;
  }
  return groups.empty() ? "" : fmt::format("{}/{}", standing, is_known ? std::to_string(minimum) : "?");
}

std::string spans_in_words(TopologyFigures& figures, const App& app) {
  std::vector<std::string> parts;
  for (const auto& [level, span, excess] : figures.spans_of(app)) {
    const std::string name = level.substr(level.rfind('/') + 1);
    parts.push_back(excess > 0 ? fmt::format("{} {} (+{})", name, span, excess) : fmt::format("{} {}", name, span));
  }
  return fmt::to_string(fmt::join(parts, ", "));
}

}  // namespace rota::audit
