#include "replay/views/pod_groups.h"

#include <fmt/core.h>

#include <algorithm>
#include <ranges>
#include <set>

#include "engine/queues/pod_groups.h"
#include "replay/views/discretion.h"
#include "replay/views/units.h"

namespace rota {
namespace {

void write_hold(JsonWriter& json, const RoomHold& hold) {
  json.field("resource", hold.request).field("until", unix_nanoseconds(hold.until));
}

}  // namespace

std::vector<const PodGroup*> groups_of(const State& state, const App& app) {
  if (state.groups.empty()) return {};
  std::set<GroupId> ids;
  for (const Pod* pod : app.pods | std::views::values) {
    if (pod->group != nullptr) ids.insert(pod->group_id);
  }
  std::vector<const PodGroup*> groups;
  groups.reserve(ids.size());
  for (const GroupId id : ids) groups.push_back(&state.groups.at(id));
  return groups;
}

bool sees_group(const Scope& scope, const App& app, const PodGroup& group) {
  return std::ranges::any_of(group.pods | std::views::values,
                             [&](const Pod* pod) { return pod->app_id == app.id && scope.sees(app, pod->spec); });
}

std::string what_is_missing(const Scope& scope, const App& app, const PodGroup& group) {
  const GroupTerms& terms = *group.terms;
  // It may quote an annotation of the first pod.
  if (!terms.unsupported.empty()) return Discretion(scope, app).about_own_pods(terms.unsupported, kNotUnderstood);
  if (!terms.missing.empty()) return terms.missing;
  return group.picked < shortfall_of(group) ? describe_missing_members(group) : "";
}

std::string describe_broken_gang(const State& state, const Scope& scope, const App& app) {
  constexpr std::string_view kNameless = "a member was lost";
  if (!app.gang.broken.empty()) return Discretion(scope, app).about_own_pods(app.gang.broken, kNameless);
  for (const PodGroup* group : groups_of(state, app)) {
    if (!is_broken(*group)) continue;
    if (!sees_group(scope, app, *group)) return std::string(kNameless);
    return fmt::format("{} runs without {} of its {} members", qualified_name(*group->spec), shortfall_of(*group),
                       group->terms->minimum);
  }
  return "";
}

std::int64_t count_broken_gangs(const State& state, const App& app) {
  return static_cast<std::int64_t>(!app.gang.broken.empty() && app.real.staying() > 0) +
         std::ranges::count_if(groups_of(state, app), [](const PodGroup* group) { return is_broken(*group); });
}

Resources held_room(const Node& node) {
  Resources sum;
  for (const Resources& each : node.held | std::views::values) sum += each;
  return sum;
}

bool GroupView::is_extra(const Pod& pod) {
  if (pod.group == nullptr || pod.group->is_given_up || !pod.group->terms->is_usable()) return false;
  const PodGroup& group = *pod.group;
  if (pod.state == PodState::Pending) return pod.pick == Pick::None && group.picked >= shortfall_of(group);
  const auto [extras, is_new] = standing_extras_.try_emplace(group.id);
  if (is_new) {
    extras->second = standing_extras(group);
    std::ranges::sort(extras->second, {}, &Pod::id);
  }
  return std::ranges::binary_search(extras->second, pod.id, {}, &Pod::id);
}

void GroupView::write_membership(JsonWriter& json, const Pod& pod) {
  if (pod.group != nullptr) json.field("podGroup", qualified_name(*pod.group->spec)).field("extra", is_extra(pod));
}

void GroupView::write_groups(JsonWriter& json, const App& app) const {
  std::vector<const PodGroup*> groups = groups_of(state_, app);
  const auto is_hidden = [&](const PodGroup* group) { return !sees_group(scope_, app, *group); };
  json.field_if_set("hiddenPodGroups", std::erase_if(groups, is_hidden));
  if (groups.empty()) return;
  json.key("podGroups").begin_array();
  for (const PodGroup* group : groups) write_group(json, app, *group);
  json.end_array();
}

void GroupView::write_group(JsonWriter& json, const App& app, const PodGroup& group) const {
  json.begin_object()
      .field("name", qualified_name(*group.spec))
      .field("instance", static_cast<Seq>(group.id))
      .field("source", name_of(group.spec->claim->source))
      .field_if_set("minimum", group.terms->minimum)
      .field("standing", group.standing)
      .field("pending", group.pending)
      .field("succeeded", group.succeeded)
      .field("broken", is_broken(group))
      .field_if_set("missing", what_is_missing(scope_, app, group))
      .field_if_set("bindsWithheld", group.withheld.size())
      .field_if_set("givenUp", group.is_given_up);
  if (group.deadline) json.field("deadline", unix_nanoseconds(*group.deadline));
  if (group.time_left) json.key("secondsLeft").raw(exact_seconds(*group.time_left));
  if (!group.holds.empty()) json.key("holds").begin_array();
  for (const RoomHold& hold : group.holds) {
    write_hold(json.begin_object(), hold);
    if (const Node* node = state_.find_node(hold.node)) json.field("node", node->name());
    json.end_object();
  }
  if (!group.holds.empty()) json.end_array();
  json.end_object();
}

void GroupView::write_spans(JsonWriter& json, const App& app) {
  const std::vector<LevelSpan> spans = figures_.spans_of(app);
  if (spans.empty()) return;
  json.key("topology").begin_array();
  for (const auto& [level, span, excess] : spans) {
    json.begin_object().field("level", level).field("span", span).field("excess", excess).end_object();
  }
  json.end_array();
}

void GroupView::write_holds(JsonWriter& json, const Node& node) const {
  if (node.held.empty()) return;
  json.key("holds").begin_array();
  for (const GroupId id : node.held | std::views::keys) {
    const PodGroup& group = state_.groups.at(id);
    const App* const app = state_.find_app(group.app);
    const bool is_seen = app != nullptr && sees_group(scope_, *app, group);
    for (const RoomHold& hold : group.holds) {
      if (hold.node != node.id) continue;
      write_hold(json.begin_object(), hold);
      is_seen ? json.field("podGroup", qualified_name(*group.spec)) : json.field("hidden", true);
      if (is_seen && scope_.sees(*app)) {
        json.field("application", app->spec->id).field("instance", static_cast<Seq>(app->id));
      }
      json.end_object();
    }
  }
  json.end_array();
}

}  // namespace rota
