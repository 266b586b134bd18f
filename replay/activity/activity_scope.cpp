#include <algorithm>

#include "replay/activity/activity.h"
#include "replay/views/shares.h"

namespace rota::audit {
namespace {

using chronicle::Party;

void hide_who_and_why(const Scope& scope, Happening& happening) {
  if (happening.actor != scope.member()) happening.actor = happening.reason = {};
}

Happening cluster_wide_as_seen(const Scope& scope, Happening happening) {
  hide_who_and_why(scope, happening);
  happening.reason = {};  // Even to who made it, since a refusal quotes the configuration.
  std::erase_if(happening.changes, [&scope](std::string_view each) { return !scope.covers(queue_of_change(each)); });
  return happening;
}

std::optional<Happening> queue_command_as_seen(const Scope& scope, Happening command) {
  const std::string_view queue = command.subject.queue;
  if (!scope.sees_queue(queue)) return std::nullopt;
  const auto is_below = [queue](const std::string& top) { return is_in_subtree(top, queue); };
  if (!scope.covers(queue) && std::ranges::none_of(scope.subtrees(), is_below)) hide_who_and_why(scope, command);
  return command;
}

Party hidden_party(const Scope& scope, const Party& party) {
  return {.instance = party.instance, .queue = scope.sees_queue(party.queue) ? party.queue : ""};
}

std::optional<Happening> work_as_seen(const Scope& scope, Happening happening) {
  const Party& subject = happening.subject;
  const bool is_move = happening.type == HappeningType::Move;
  const bool is_of_a_pod = !happening.pod.empty();
  // The destination of a move is seen if the application is seen there.
  const bool sees_other = is_move ? scope.covers(happening.other.queue) : happening.other.is_seen_by(scope);
  const bool sees_app = subject.is_seen_by(scope) || (is_move && sees_other);
  const bool sees_pod = is_of_a_pod && subject.shows_pod_to(scope, happening.pod_owner);
  if (!sees_app && !sees_pod && !sees_other) return std::nullopt;

  // What is said of an application may name any of its pods.
  const bool may_name_others = kind_of(happening.type) != ActivityKind::Command && subject.is_shared;
  const bool sees_reason = is_of_a_pod ? sees_pod && (sees_app || happening.type != HappeningType::PodRejected)
                                       : !may_name_others || scope.covers(subject.queue);
  if (!sees_reason) happening.reason = {};
  if (!sees_pod) happening.pod = happening.pod_owner = {};
  // The queue from which it came may be another's.
  if (!subject.is_seen_by(scope) && !scope.sees_queue(subject.queue)) happening.subject.queue = {};
  if (!sees_app) happening.subject = hidden_party(scope, subject);
  if (!sees_other) happening.other = hidden_party(scope, happening.other);
  return happening;
}

}  // namespace

std::optional<Happening> as_seen_by(const Scope& scope, Happening happening) {
  const ActivityKind kind = kind_of(happening.type);
  if (scope.is_everything()) return happening;
  if (kind == ActivityKind::Config || kind == ActivityKind::Outage)
    return cluster_wide_as_seen(scope, std::move(happening));
  if (kind == ActivityKind::Budget) {
    if (!sees_spender(scope, happening.subject.queue, happening.subject.user)) return std::nullopt;
    return happening;
  }
  if (happening.subject.instance == AppId::None) return queue_command_as_seen(scope, std::move(happening));
  return work_as_seen(scope, std::move(happening));
}

std::string_view queue_of_change(std::string_view change) {
  const std::string_view first_word = change.substr(0, change.find(' '));
  return first_word.ends_with(':') ? first_word.substr(0, first_word.size() - 1) : "";
}

}  // namespace rota::audit
