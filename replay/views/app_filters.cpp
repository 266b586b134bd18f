#include "replay/views/app_filters.h"

#include <fmt/format.h>

#include <algorithm>

#include "engine/model/check.h"
#include "engine/objects/text.h"
#include "engine/queues/directives.h"
#include "replay/views/waits.h"

namespace rota {
namespace {

AppFilter one_state_filter(std::string_view name) {
  if (equal_in_any_case(name, "unfinished")) return [](const AppBrief& app) { return !is_finished(app.state); };
  if (equal_in_any_case(name, "waiting")) {
    return [](const AppBrief& app) { return app.whole != nullptr && app.whole->real.pending() > 0; };
  }
  if (equal_in_any_case(name, "held")) {
    return [](const AppBrief& app) { return !is_finished(app.state) && is_suspended(*app.whole); };
  }
  if (const std::optional<Outcome> outcome = named_in_any_case<Outcome>(name)) {
    return [outcome](const AppBrief& app) { return app.outcome == outcome; };
  }
  if (const std::optional<AppState> state = named_in_any_case<AppState>(name)) {
    return [state](const AppBrief& app) {
      return state == AppState::Running ? counts_as_running(app.state) : app.state == state;
    };
  }
  throw InputError(fmt::format("{} is no state: give an application's state or outcome, or waiting, held or unfinished",
                               in_quotes(name)));
}

}  // namespace

AppFilter state_filter(std::string_view names) {
  std::vector<AppFilter> choices;
  for (const std::string_view name : split(names, ',')) {
    if (!trimmed(name).empty()) choices.push_back(one_state_filter(trimmed(name)));
  }
  return [choices = std::move(choices)](const AppBrief& app) {
    return choices.empty() || std::ranges::any_of(choices, [&app](const AppFilter& fits) { return fits(app); });
  };
}

AppFilter reason_filter(std::string_view name) {
  if (name.empty()) return [](const AppBrief& /*app*/) { return true; };
  const std::optional<WaitReason> known = named_in_any_case<WaitReason>(name);
  if (!known && !equal_in_any_case(name, kInLine)) {
    throw InputError(fmt::format("{} is no reason to wait: give one of {}, {}", in_quotes(name),
                                 fmt::join(kNames<WaitReason>, ", "), kInLine));
  }
  return [reason = known ? name_of(*known) : kInLine](const AppBrief& app) {
    return app.whole != nullptr && std::ranges::count(waits_of(*app.whole), reason, &ShapeWait::reason) > 0;
  };
}

}  // namespace rota
