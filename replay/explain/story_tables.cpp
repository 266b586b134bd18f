#include "replay/explain/story_tables.h"

#include <algorithm>
#include <iterator>
#include <span>
#include <utility>

namespace rota::audit {

StoryTables::StoryTables(const Story& story, CommandHistory history, Definitions& definitions, Horizon horizon,
                         std::size_t limit, const Scope& scope)
    : definitions_(definitions),
      story_(story),
      horizon_(horizon),
      limit_(limit),
      scope_(scope),
      history_(std::move(history)),
      commands_(history_.of_story()) {
  const auto focus = story.pods().find(story.focus());
  if (focus == story.pods().end() || !focus->second.ended) return;
  std::erase_if(commands_, [end = focus->second.end_seq](const auto& entry) { return entry.command.seq > end; });
}

Table StoryTables::commands() const {
  Table table = command_table();
  table.columns.emplace_back("status");
  table.only_in_json.insert("application");
  table.only_if_used.insert("status");
  const auto newest = std::span(commands_).last(std::min(commands_.size(), limit_));
  for (const auto& [command, is_in_force] : newest) {
    table.rows.emplace_back(cells_of(command)).emplace_back(is_in_force ? "InForce" : "");
  }
  table.left_out = static_cast<std::int64_t>(commands_.size() - newest.size());
  return table;
}

std::optional<PodAdded> StoryTables::pod_if_seen(PodId id, Seq seq) {
  std::optional<PodAdded> pod = definitions_.pod(id);
  if (pod && !history_.is_covered(pod->app, seq) && !scope_.owns(*definitions_.app(pod->app), pod->spec)) pod.reset();
  return pod;
}

StoryTables::Ending StoryTables::ending_by(const Shared<Doom>& preemption, Seq seq) {
  const std::optional<PodAdded> preemptor = pod_if_seen(preemption->beneficiary, seq);
  const Shared<Doom> doom = preemptor ? preemption : story_.discretion().cleaned(preemption);
  return {doom->cause, describe_doom(*doom, {}), *doom, preemptor ? Cell(static_cast<Seq>(preemptor->app)) : Cell()};
}

StoryTables::Ending StoryTables::ending_of(const PodStory& pod) {
  if (pod.doom->cause == Cause::Preempted) return ending_by(pod.doom, pod.doom_seq);
  if (pod.doom) return {pod.doom->cause, describe_doom(*story_.discretion().cleaned(pod.doom), pod.cancellation)};
  if (pod.ended || pod.state == PodState::Terminating) return {pod.cause, pod.reason};
  return {};
}

Cell StoryTables::time_on_node(const PodStory& pod) const {
  return pod.allocated ? Cell(pod.ended.value_or(horizon_.time) - *pod.allocated) : Cell();
}

Table StoryTables::preemptions() {
  Table table{.key = "preemptions",
              .title = "Preempted",
              .columns = {"seq", "time", "pod", "node", "rule", "byPod", "byApplication", "byInstance"},
              .left_out = story_.preemptions().left_out,
              .only_in_json = {"byInstance"}};
  for (const Moment& each : story_.preemptions().kept) {
    if (!story_.shows(each)) continue;
    const Ending ending = ending_by(each.preemption, each.seq);
    const Doom& doom = ending.preemption;
    table.rows.push_back({each.seq, each.time, each.id, definitions_.node_name(each.node), doom.rule,
                          doom.beneficiary_name, doom.beneficiary_app, ending.preemptor_instance});
  }
  return table;
}

Table StoryTables::victims(OtherTeams& others) {
  Table table{.key = "victims",
              .title = "Preempted for it",
              .columns = {"seq", "time", "pod", "application", "instance", "rule", "forPod"},
              .left_out = story_.victims().left_out,
              .only_in_json = {"instance"}};
  OtherTeams::Count hidden;
  for (const Moment& each : story_.victims().kept) {
    if (const std::optional<PodAdded> victim = pod_if_seen(each.victim, each.seq)) {
      table.rows.push_back({each.seq, each.time, qualified_name(victim->spec), definitions_.app(victim->app)->id,
                            static_cast<Seq>(victim->app), each.preemption->rule, story_.shows(each) ? each.id : ""});
    } else {
      ++hidden.pods;
    }
  }
  others.tell("victims", hidden, "was", "were", "preempted for it");
  return table;
}

std::vector<Cell> StoryTables::cells_of_pod(PodId id, const PodStory& pod) {
  const std::string_view role = pod.uid == story_.app().spec->originator_uid ? "originator" : "member";
  const Ending ending = ending_of(pod);
  return {pod.name,
          pod.placeholder ? "placeholder" : role,
          pod.state,
          definitions_.node_name(pod.node),
          pod.waited_until(horizon_.time) - pod.waiting_since,
          time_on_node(pod),
          if_any(pod.run_time.limit),
          if_any(pod.run_time.prediction),
          pod.end->reason,
          pod.end->exit_code,
          static_cast<Seq>(id),
          pod.user,
          pod.waiting_since,
          pod.allocated,
          if_logged(pod.allocated_seq),
          pod.ended,
          if_logged(pod.end_seq),
          ending.cause,
          ending.words,
          ending.preemption.beneficiary_app,
          ending.preemptor_instance,
          story_.group_name(pod)};
}

Table StoryTables::pods(OtherTeams& others) {
  Table table{.key = "pods",
              .title = "Pods",
              .columns = {"pod", "role", "state", "node", "waitedSeconds", "heldSeconds", "limitSeconds",
                          "predictedSeconds", "endReason", "exitCode"},
              .left_out = story_.pods_left_out()};
  for (const char* key : {"podInstance", "podUser", "waitingSince", "allocatedTime", "allocatedSeq", "endTime",
                          "endSeq", "cause", "ending", "preemptedByApplication", "preemptedByInstance", "podGroup"}) {
    table.only_in_json.insert(table.columns.emplace_back(key));
  }
  OtherTeams::Count hidden;
  for (const bool placeholders : {false, true}) {
    for (const auto& [id, pod] : story_.pods()) {
      if (pod.placeholder != placeholders) continue;
      if (!story_.shows(pod)) {
        ++hidden.pods;
      } else if (table.rows.size() < limit_) {
        table.rows.push_back(cells_of_pod(id, pod));
      } else {
        ++table.left_out;
      }
    }
  }
  others.tell("pods", hidden, "belongs", "belong", "to it too");
  return table;
}

// The application's, its groups', and the commands since the focus came.
std::vector<Moment> StoryTables::own_moments() const {
  std::vector<Moment> moments(story_.app_moments().kept.begin(), story_.app_moments().kept.end());
  std::ranges::copy_if(story_.group_moments().kept, std::back_inserter(moments),
                       [this](const Moment& each) { return story_.shows_group(each.group); });
  for (const auto& [command, is_in_force] : commands_) {
    if (command.seq < static_cast<Seq>(story_.focus())) continue;
    moments.push_back(
        {command.seq, command.time, std::string(command.target()), std::string(command.name()), command.in_words()});
  }
  std::ranges::stable_sort(moments, {}, &Moment::seq);
  return moments;
}

// Past the limit, the oldest moments of pods go before any of the application's own.
Table StoryTables::timeline() {
  const std::vector<Moment> own = own_moments();
  std::vector<Moment> of_pods;
  std::ranges::copy_if(story_.pod_moments().kept, std::back_inserter(of_pods),
                       [this](const Moment& each) { return story_.shows(each); });
  const auto own_shown = std::span(own).last(std::min(own.size(), limit_));
  const auto pods_shown = std::span(of_pods).last(std::min(of_pods.size(), limit_ - own_shown.size()));
  std::vector<Moment> moments;
  std::ranges::merge(own_shown, pods_shown, std::back_inserter(moments), {}, &Moment::seq, &Moment::seq);

  Table table{.key = "timeline",
              .title = "Timeline",
              .columns = {"seq", "time", "id", "event", "node", "reason"},
              .sentences = {"reason"}};
  for (const Moment& each : moments) {
    table.rows.push_back({each.seq, each.time, each.id, each.what, definitions_.node_name(each.node), each.reason});
  }
  table.left_out = story_.app_moments().left_out + story_.group_moments().left_out + story_.pod_moments().left_out +
                   static_cast<std::int64_t>(own.size() + of_pods.size() - moments.size());
  return table;
}

}  // namespace rota::audit
