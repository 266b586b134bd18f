#pragma once

#include <functional>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "engine/queues/scope.h"
#include "replay/log/log_reader.h"
#include "replay/report_io/document.h"
#include "replay/report_io/output.h"
#include "replay/report_io/text.h"

// The tables of applications, pods, queues and nodes, which `get` and `replay` both show, and that of shares.

namespace rota::audit {

// Which rows are wanted.
struct Selection {
  std::string name;                  // Empty for any.
  std::optional<std::string> queue;  // A whole path, with all below it.
  std::optional<std::string> user;
  std::optional<std::string> name_space;
  std::set<std::string_view> states;  // Of Listing::states. Empty for any.
  bool has_finished = false;          // Finished work too.
  bool has_stand_ins = false;         // A waiting placeholder even if its pod is listed.

  bool is_about_work() const { return queue || user || name_space; }
  bool takes_queue(std::string_view path) const;
  bool takes(std::string_view queue_path, std::string_view of_user, std::string_view in_namespace) const;
  // A pod that the scope sees, of that application.
  bool takes(const Scope& scope, const AppRecord& app, const PodSpec& pod) const;
  bool takes_state(std::string_view state) const { return states.empty() || states.contains(state); }
};

// What a view may depend on.
struct Viewpoint {
  const LogReader& log;
  const State& state;
  Output& output;
  Time until;
  Selection selection;
  Duration age_unit{1};
  // If set, a row of an application ends in kEstimateColumn. It is only called for one that waits.
  std::function<std::optional<Time>(AppId)> estimated_start = {};

  const Scope& scope() const { return output.scope(); }
  Duration age_of(Time start) const { return std::max(until - start, Duration::zero()) / age_unit * age_unit; }
};

struct Listing {
  std::string_view plural;  // "applications".
  Table columns;            // With every column, and no row.
  // For people, beside the columns' own: what only -o wide shows in `get`, and in `replay`.
  std::set<std::string> wide_in_get;
  std::set<std::string> wide_in_replay;
  std::vector<std::string_view> states;  // What --state takes.
  bool has_namespaces = true;
  // Throws NotInLog for a name that nothing in the scope has.
  void (*add_rows)(Table& table, const Viewpoint& at) = nullptr;
};

// It changes with the clock, so scripts get only the time that it counts from.
inline constexpr const char* kAgeColumn = "age";
inline constexpr const char* kEstimateColumn = "estimatedStart";

Listing app_listing();
Listing pod_listing();
Listing queue_listing();
Listing node_listing();
Listing share_listing();

// "held by ana until 2026-01-05T10:00:00.000Z: bad input", or without who and why.
std::string describe_directive(std::string_view done, const Directive& directive, bool with_who_and_why = true);
std::string describe_pause(const Scope& scope, const Queue& paused, const Queue* seen_from = nullptr);

// Those of the queues that the scope sees, also without their parents.
void offer_queue_names(const Viewpoint& at, NearMatches& matches);

// Throws NotInLog. `offer` gives the names that the scope sees.
[[noreturn]] void fail_to_list(std::string_view singular, std::string_view name,
                               const std::function<void(NearMatches&)>& offer);

}  // namespace rota::audit
