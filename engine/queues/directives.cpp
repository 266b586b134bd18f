#include "engine/queues/directives.h"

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

}  // namespace rota
