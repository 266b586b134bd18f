#include "engine/queues/directives.h"

#include <algorithm>

namespace rota {

std::string describe(const Suspension& suspension) {
  const Directive& directive = *suspension.directive;
  std::string text =
      suspension.queue == nullptr ? "the application was held" : suspension.queue->path() + " was paused";
  if (directive.new_only) text += " for new applications";
  text += " by " + directive.user;
  if (const std::optional<Time> until = directive.until()) text += " until " + format_time(*until);
  return directive.reason.empty() ? text : text + ": " + directive.reason;
}

Duration time_left_at(const Suspension& suspension, const App& app, Time deadline, Duration timeout) {
  return std::clamp(deadline - std::max(suspension.directive->time, app.move->time), Duration(), timeout);
}

}  // namespace rota
