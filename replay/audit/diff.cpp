#include "replay/audit/diff.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "engine/model/overloaded.h"
#include "replay/audit/commands.h"
#include "replay/audit/counts.h"
#include "replay/audit/fold.h"
#include "replay/audit/holder_change.h"
#include "replay/audit/journeys.h"
#include "replay/chronicle/config_changes.h"
#include "replay/report_io/errors.h"
#include "replay/report_io/other_teams.h"
#include "replay/views/demand.h"
#include "replay/views/held_devices.h"
#include "replay/views/models.h"
#include "replay/views/shares.h"

namespace rota::audit {
namespace {

std::string node_change(const NodeSpec& before, const NodeSpec& after) {
  std::string text;
  const auto note = [&text](std::string_view change) { text += fmt::format("{}{}", text.empty() ? "" : "; ", change); };
  if (before.cordoned != after.cordoned) note(after.cordoned ? "cordoned" : "uncordoned");
  if (before.allocatable != after.allocatable) note("allocatable is now " + format_with_models(after.allocatable));
  if (before.taints != after.taints) note("taints changed");
  if (before.features != after.features) note("declared features changed");
  if (before.labels != after.labels) note("labels changed");
  return text.empty() ? "replaced" : text;
}

class Recorder : public EventListener {
 public:
  Recorder(std::size_t limit, const Scope& scope) : limit_(limit), scope_(scope), journeys_(limit) {}

  void before_event(const State& state, Seq seq, const Event& event) override {
    note_holder(state, seq, event);
    if (std::optional<Transition> transition = transition_of(state, seq, event)) {
      (fit_to_scope(*transition, state, event, scope_) ? journeys_ : hidden_).add(seq, *transition);
    } else if (const std::optional<CommandRecord> command = command_of(state, seq, event, scope_)) {
      note(commands_, cells_of(*command));
    } else {
      note_surroundings(state, seq, event);
    }
  }

  void add_to(Document& document) const {
    document.add(commands_);
    document.add(configuration_);
    document.add(nodes_);
    document.add(holders_);
    document.add(budgets_);
    document.add(journeys_.of_apps());
    document.add(journeys_.of_pods());
    document.add(devices_);
    OtherTeams others;
    others.tell("applications", {.applications = hidden_.of_apps().left_out}, "changed its state",
                "changed their state");
    others.tell("pods", {.pods = hidden_.of_pods().left_out}, "changed its state", "changed their state");
    others.add_to(document);
  }

 private:
  void note(Table& table, std::vector<Cell> row) const { table.add(std::move(row), limit_); }

  // Settings and properties are free text, so a member reads only what concerns their subtrees.
  std::vector<std::string> changes_to_tell(const Configuration& before, const Configuration& after) const {
    if (scope_.is_everything()) return config_changes(before, after);
    std::vector<std::string> changes{"a new configuration is in force"};
    for (const std::string& top : scope_.subtrees())
      std::ranges::move(changes_under(top, before, after), std::back_inserter(changes));
    return changes;
  }

  void note_holder(const State& state, Seq seq, const Event& event) {
    const std::optional<HolderChange> change = holder_change_of(state, event, scope_);
    if (!change || change->type == HolderChange::Type::Changed) return;
    const auto note_one = [&](const Shared<Holder>& holder, HolderChange::Type type) {
      const App* const app = state.find_app(holder->app);
      if (app != nullptr) note(holders_, {seq, state.time, change->leaf, app->spec->id, type, holder->promise});
    };
    note_one(change->before, HolderChange::Type::Went);
    note_one(change->after, HolderChange::Type::Came);
  }

  // Only the name is left of a pod that has ended, which does not tell whose it was.
  void note_devices(const State& state, Seq seq, PodId id, std::string_view change, std::string devices) {
    const Pod* const pod = state.find_pod(id);
    const App* const app = pod != nullptr ? state.find_app(pod->app_id) : nullptr;
    if (app == nullptr || !(is_live(pod->state) ? scope_.sees(*pod) : scope_.sees_every_pod_of(*app))) return;
    note(devices_, {seq, state.time, qualified_name(pod->spec), change, std::move(devices)});
  }

  void note_surroundings(const State& state, Seq seq, const Event& event) {
    const auto note_node = [&](const std::string& name, const std::string& change) {
      note(nodes_, {seq, state.time, name, change});
    };
    const auto note_change = [&](const std::string& change) { note(configuration_, {seq, state.time, change}); };
    const Overloaded note_event{
        [&](const NodeAdded& added) {
          note_node(added.spec.name, "added with " + format_with_models(added.spec.allocatable));
        },
        [&](const NodeUpdated& updated) {
          if (const Node* node = state.find_node(updated.node))
            note_node(node->name(), node_change(node->spec, updated.spec));
        },
        [&](const NodeRemoved& removed) {
          if (const Node* node = state.find_node(removed.node)) note_node(node->name(), "removed");
        },
        [&](const DevicePlanSet& set) {
          if (set.plan) note_devices(state, seq, set.pod, "Allocated", describe_plan(*set.plan));
        },
        [&](const ClaimReleaseOrdered& ordered) {
          note_devices(state, seq, ordered.release->pod, "GivenBack", describe_claim(ordered.release->claim));
        },
        [&](const ConfigAccepted& accepted) {
          for (const std::string& change : changes_to_tell(*state.config, *accepted.config)) note_change(change);
        },
        [&](const ConfigRefused& refused) {
          if (!refused.cause.empty()) note_change(scope_.is_everything() ? "refused: " + refused.cause : "refused");
        },
        [&](const BudgetMarked& marked) {
          if (!sees_spender(scope_, state, marked)) return;
          note(budgets_, {seq, state.time, marked.queue, marked.user, marked.resource, marked.mark, describe(marked)});
        },
        [&](const QueueRemoved& removed) {
          if (scope_.sees_queue(removed.path)) note_change(removed.path + ": gone");
        },
        [&](const QueueDefined& defined) {
          const std::string& path = defined.config->path;
          if (!scope_.covers(path)) return;
          const Queue* const queue = state.find_queue(path);
          if (queue == nullptr) return note_change(path + ": created by a placement rule");
          for (const std::string& change : queue_changes(*queue->config, *defined.config)) {
            note_change(fmt::format("{}: {}", path, change));
          }
        },
        [](const OneOf<SchedulerAttached, Gap, Away, QuotaDeadlineSet, ShapeDefined, AppSubmitted, AppMoved,
                       AppRegrouped, PodAdded, ForeignPodAdded, PodUpdated, PodMoved, PodForgotten, PodDoomed,
                       ReservationSet, VolumePlanSet, WaitingSet, GangMoved, GangBroken, GangDeadlineSet,
                       PlaceholderOrdered, LimitLowered, PodOverdue, HolderSet, CommandGiven, CommandLapsed,
                       RunTimeReset, GroupDefined, GroupTermsSet, GroupRemoved, PodJoined, PodPicked, RoomHoldSet,
                       BindsWithheld, GroupClockSet, AppPlaced, ClaimReleased> auto&) {},
    };
    std::visit(note_event, event);
  }

  std::size_t limit_;
  const Scope& scope_;
  Journeys journeys_;
  Journeys hidden_{0};  // It only counts.
  Table commands_ = command_table();
  Table nodes_{"nodes", "Nodes", {"seq", "time", "node", "change"}};
  Table holders_{"holders", "Holders", {"seq", "time", "queue", "application", "change", "promise"}};
  Table devices_{.key = "devices",
                 .title = "Devices",
                 .columns = {"seq", "time", "pod", "change", "devices"},
                 .sentences = {"devices"}};
  Table budgets_{.key = "budgets",
                 .title = "Budgets",
                 .columns = {"seq", "time", "queue", "user", "resource", "change", "message"},
                 .sentences = {"message"},
                 .only_in_json = {"queue", "user", "resource"}};
  Table configuration_{"configuration", "Configuration", {"seq", "time", "change"}};
};

// What is compared of the earlier state, which the fold goes on to change.
struct Tally {
  Tally(const State& state, const Scope& scope) : seq(state.seq), time(state.seq == 0 ? Cell() : Cell(state.time)) {
    for (const Count& count : all_counts()) counts.push_back(count.value(state));
    for (const auto& [path, queue] : state.queues) {
      queues[path] = {.allocated = queue.usage.allocated, .pending = demand_of(state, queue)};
      if (scope.sees(queue)) seen.insert(path);
    }
  }

  Seq seq;
  Cell time;
  std::vector<std::int64_t> counts;
  ByName<Usage> queues;
  std::set<std::string> seen;  // Those of them that the reader may see.
};

Table count_changes(const Tally& before, const Tally& after) {
  Table table{"counts", "Counts", {"count", "from", "to"}};
  for (std::size_t index = 0; index < before.counts.size(); ++index) {
    if (before.counts[index] == after.counts[index]) continue;
    table.rows.push_back({all_counts()[index].name, before.counts[index], after.counts[index]});
  }
  return table;
}

Table usage_changes(const Tally& before, const Tally& after) {
  ByName<std::pair<Usage, Usage>> queues;
  for (const auto& [path, usage] : before.queues) queues[path].first = usage;
  for (const auto& [path, usage] : after.queues) queues[path].second = usage;
  Table table{"queues", "Queues", {"queue", "allocatedFrom", "allocatedTo", "pendingFrom", "pendingTo"}};
  for (const auto& [path, usages] : queues) {
    const auto& [was, is] = usages;
    if (was.allocated == is.allocated && was.pending == is.pending) continue;
    if (!before.seen.contains(path) && !after.seen.contains(path)) continue;
    table.rows.push_back({path, was.allocated, is.allocated, was.pending, is.pending});
  }
  return table;
}

}  // namespace

Document compare_points(const LogReader& log, const Point& from, const std::optional<Point>& to, std::size_t limit,
                        Output& output) {
  const Seq first = log.resolve(from);
  const Seq last = to ? log.resolve(*to) : log.info().last_seq;
  if (first > last) throw BadParameter("--from is later than --to");
  Fold fold(log, first + 1, last, output);
  const Tally before(fold.state(), output.scope());
  Recorder recorder(limit, output.scope());
  while (fold.state().seq < last && fold.step(recorder)) {
  }
  const Tally after(fold.state(), output.scope());

  Document document;
  document.add("logId", log.info().id);
  document.add("fromSeq", before.seq);
  document.add("fromTime", before.time);
  document.add("toSeq", after.seq);
  document.add("toTime", after.time);
  document.add(count_changes(before, after));
  document.add(usage_changes(before, after));
  recorder.add_to(document);
  return document;
}

}  // namespace rota::audit
