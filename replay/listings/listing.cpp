#include "replay/listings/listing.h"

#include <fmt/core.h>

#include "replay/report_io/errors.h"
#include "replay/views/discretion.h"

namespace rota::audit {

bool Selection::takes_queue(std::string_view path) const { return !queue || is_in_subtree(path, *queue); }

bool Selection::takes(std::string_view queue_path, std::string_view of_user, std::string_view in_namespace) const {
  return takes_queue(queue_path) && (!user || *user == of_user) && (!name_space || *name_space == in_namespace);
}

bool Selection::takes(const Scope& scope, const AppRecord& app, const PodSpec& pod) const {
  // A member's pod can be in an application whose queue they may not learn, not even by trying.
  return scope.sees(app, pod) &&
         takes(scope.sees(app) ? app.queue_path : "", pod.user.empty() ? app.spec->user : pod.user, pod.name_space);
}

std::string describe_directive(std::string_view done, const Directive& directive, bool with_who_and_why) {
  std::string text(done);
  if (directive.new_only) text += " for new applications";
  if (with_who_and_why) text += " by " + directive.user;
  if (const std::optional<Time> until = directive.until()) text += " until " + format_time(*until);
  if (with_who_and_why && !directive.reason.empty()) text += ": " + directive.reason;
  return text;
}

std::string describe_pause(const Scope& scope, const Queue& paused, const Queue* seen_from) {
  const std::string done = &paused == seen_from ? "paused" : paused.path() + " paused";
  return describe_directive(done, *paused.pause, is_concerned_by(scope, paused));
}

void fail_to_list(std::string_view singular, std::string_view name, const std::function<void(NearMatches&)>& offer) {
  NearMatches matches(name);
  offer(matches);
  throw NotInLog(fmt::format("there is no {} '{}'{}", singular, printable(name), matches.clause()));
}

}  // namespace rota::audit
