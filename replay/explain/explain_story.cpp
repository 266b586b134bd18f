#include <fmt/core.h>

#include <algorithm>

#include "replay/audit/coverage.h"
#include "replay/audit/estimates_at.h"
#include "replay/explain/device_tables.h"
#include "replay/explain/explain.h"
#include "replay/explain/lookup.h"
#include "replay/explain/story_tables.h"
#include "replay/explain/wait_tables.h"
#include "replay/listings/group_tables.h"
#include "replay/report_io/errors.h"
#include "replay/report_io/text.h"
#include "replay/views/holders.h"

namespace rota::audit {
namespace {

constexpr std::size_t kEarlierShown = 10;

Horizon horizon_of(const LogReader& log, const std::optional<Point>& at) {
  const LogInfo& info = log.info();
  if (!at) return {info.last_seq, info.last_time.value_or(Time())};
  const Seq seq = log.resolve(*at);
  if (const Time* time = std::get_if<Time>(&*at)) return {seq, *time};
  return {seq, seq == info.base_seq ? info.first_time.value_or(Time()) : log.frames_from(seq).next().value().time};
}

// An instance says which one is meant. A name that comes with it must be that one's.
void require_name(const Question& question, std::string_view kind, std::initializer_list<std::string_view> names) {
  if (question.name.empty() || std::ranges::count(names, question.name) > 0) return;
  throw NotInLog(fmt::format("{} {} is '{}', not '{}'", kind, *question.instance, printable(*names.begin()),
                             printable(question.name)));
}

Finding app_asked_about(const Search& search, const Question& question) {
  if (!question.instance) return find_app(search, question.name);
  Finding found = find_instance(search, AppId{*question.instance});
  const AppSpec& spec = *found.story.app().spec;
  require_name(question, "application", {spec.id, spec.known_as});
  return found;
}

Finding pod_asked_about(const Search& search, const Question& question) {
  if (!question.instance) return find_pod(search, question.name);
  Finding found = find_pod_instance(search, PodId{*question.instance});
  const std::string_view name = found.story.pods().at(found.story.focus()).name;
  require_name(question, "pod", {name, name.substr(name.find('/') + 1)});
  return found;
}

class Explanation {
 public:
  using Find = Finding (*)(const Search&, const Question&);

  Explanation(const LogReader& log, Find find, const Question& question, Output& output)
      : log_(log),
        output_(output),
        question_(question),
        definitions_(log),
        horizon_(horizon_of(log, question.at)),
        found_(find({log, definitions_, horizon_.seq, limit_, output}, question)),
        tables_(end_story(question)) {}

  Document of_app() {
    const AppRecord& app = story_.app();
    const AppSpec& spec = *app.spec;
    const std::string originator = spec.originator_name.empty() ? "" : spec.name_space + '/' + spec.originator_name;
    document_.add("application", spec.id);
    document_.add("knownAs", spec.known_as);
    document_.add("instance", static_cast<Seq>(app.id));
    document_.add("state", app.state);
    document_.add("outcome", app.outcome);
    document_.add("failure", app.failure);
    add_cancellation(app.cancellation);
    document_.add("queue", app.queue_path);
    document_.add("user", spec.user);
    document_.add_for_scripts("namespace", spec.name_space);
    document_.add("originatorPod", story_.discretion().about_own_pods(originator));
    add_life();
    add_estimate(
        std::ranges::any_of(story_.pods(), [](const auto& each) { return each.second.state == PodState::Pending; }),
        app.id);
    add_holder();
    add_groups();
    add_commands_and_waits();
    document_.add(tables_.preemptions());
    document_.add(tables_.victims(others_));
    document_.add(tables_.pods(others_));
    document_.add(devices_table(story_, definitions_, limit_));
    return conclude();
  }

  Document of_pod() {
    const AppRecord& app = story_.app();
    const PodStory& pod = story_.pods().at(story_.focus());
    const StoryTables::Ending ending = tables_.ending_of(pod);
    document_.add("pod", pod.name);
    document_.add_for_scripts("podInstance", static_cast<Seq>(story_.focus()));
    document_.add("uid", pod.uid);
    document_.add("state", pod.state);
    document_.add("endReason", pod.end->reason);
    document_.add("exitCode", pod.end->exit_code);
    document_.add_for_scripts("cause", ending.cause);
    document_.add_for_scripts("ending", ending.words);
    add_cancellation(pod.cancellation);
    document_.add("application", app.spec->id);
    document_.add("instance", static_cast<Seq>(app.id));
    document_.add("queue", story_.discretion().queue(app.queue_path));
    document_.add("user", output_.scope().sees(app) ? app.spec->user : "");
    document_.add("podUser", pod.user);
    document_.add("podGroup", story_.group_name(pod));
    document_.add("request", definitions_.shape(pod.shape)->request);
    document_.add("node", definitions_.node_name(pod.node));
    document_.add("heldSeconds", tables_.time_on_node(pod));
    add_run_time(pod);
    add_estimate(pod.state == PodState::Pending, story_.focus());
    const Doom& preemption = ending.preemption;
    document_.add("preemptionRule", preemption.rule == PreemptionRule::None ? Cell() : Cell(preemption.rule));
    document_.add("preemptedBy", preemption.beneficiary_name);
    document_.add("preemptedByApplication", preemption.beneficiary_app);
    document_.add_for_scripts("preemptedByInstance", ending.preemptor_instance);
    add_holder();
    if (pod.membership) add_groups();
    add_commands_and_waits();
    document_.add(tables_.victims(others_));
    document_.add(devices_table(story_, definitions_, limit_));
    return conclude();
  }

 private:
  StoryTables end_story(const Question& question) {
    // A daemon logs nothing while nothing changes, but pods go on waiting and running.
    const auto goes_on = [](const auto& entry) { return is_live(entry.second.state); };
    if (!question.at && log_.has_writer() && std::ranges::any_of(story_.pods(), goes_on)) {
      horizon_.time = std::max(horizon_.time, question.now);
    }
    story_.end(horizon_.time, horizon_.seq);
    const Seq last_command = found_.calm.last >= horizon_.seq ? found_.calm.after : horizon_.seq;
    return {story_,       CommandHistory(log_, definitions_, story_, output_.scope(), last_command),
            definitions_, horizon_,
            limit_,       output_.scope()};
  }

  void add_cancellation(const Shared<Directive>& cancellation) {
    document_.add("cancelledBy", cancellation->user);
    document_.add("cancelReason", cancellation->reason);
  }

  // It runs from its start until its last real pod leaves. The completing timeout comes after that.
  void add_life() {
    const AppRecord& app = story_.app();
    const auto has_pod = [this](bool (*is)(PodState)) {
      return std::ranges::any_of(story_.pods(),
                                 [is](const auto& each) { return !each.second.placeholder && is(each.second.state); });
    };
    const Story::Departure& end = story_.last_departure();
    const bool has_ended = !has_pod(is_live);
    document_.add("submissionTime", app.spec->submitted);
    document_.add("startTime", app.started);
    document_.add_for_scripts("startSeq", if_logged(story_.start_seq()));
    document_.add_for_scripts("endTime", has_ended ? Cell(end.time) : Cell());
    document_.add_for_scripts("endSeq", has_ended ? if_logged(end.seq) : Cell());
    document_.add("finishTime", app.finished);
    document_.add_for_scripts("finishSeq", if_logged(story_.finish_seq()));
    const Time ran_until = has_pod(is_holding) ? horizon_.time : end.time.value_or(Time::min());
    document_.add("ranSeconds", app.started && ran_until >= *app.started ? Cell(ran_until - *app.started) : Cell());
  }

  void add_run_time(const PodStory& pod) {
    const RunTime& time = pod.run_time;
    document_.add("limitSeconds", if_any(time.limit));
    const char* const own = time.enforced ? "its annotation" : "its activeDeadlineSeconds";
    document_.add("limitFrom", time.has_limit() ? Cell(time.stated ? own : "its queue") : Cell());
    document_.add("limitTime", time.has_limit() && pod.bound ? Cell(*pod.bound + time.limit) : Cell());
    document_.add("predictedSeconds", if_any(time.prediction));
  }

  void add_estimate(bool waits, auto id) {
    if (is_quick_) return;
    document_.add("estimatedStart",
                  waits ? estimates_at(log_, question_.at, question_.now, output_)->start_of(id) : std::nullopt);
  }

  void add_holder() {
    const Shared<Holder>& holder = story_.last_holder();
    const bool shows_guard = story_.is_holder() && output_.scope().sees(story_.app());
    document_.add("holderSince", holder ? Cell(holder->since) : Cell());
    document_.add_for_scripts("holderSinceSeq", if_logged(story_.holder_seq()));
    document_.add("promise", holder ? Cell(holder->promise) : Cell());
    document_.add("due", story_.is_holder() ? Cell(holder->due) : Cell());
    document_.add("guards", shows_guard ? describe_guard(story_.app().queue_path, *holder) : "");
  }

  void add_groups() {
    const std::optional<Seq> seq = story_.moment_for_groups(horizon_.seq);
    if (!seq) return;
    document_.add_for_scripts("groupsAtSeq", *seq);
    if (is_quick_) return;
    const State state = log_.state_at(*seq);
    const App* const app = state.find_app(story_.app().id);
    if (app == nullptr) return;
    document_.add("groupsAtTime", *seq == horizon_.seq ? Cell() : Cell(state.time));
    if (const Pod* pod = state.find_pod(story_.focus());
        pod != nullptr && pod->group != nullptr && is_live(pod->state)) {
      document_.add("groupRole", GroupView(state, output_.scope()).is_extra(*pod) ? "extra" : "member");
    }
    describe_groups(document_, others_, state, *app, limit_, output_.scope());
  }

  void add_commands_and_waits() {
    document_.add(tables_.commands());
    add_waits(document_, story_.clock(), limit_);
    if (!is_quick_) add_line_and_blame(document_, others_, log_, story_, horizon_, limit_, output_);
  }

  std::string earlier_ones() const {
    const std::vector<Seq>& earlier = found_.earlier;
    const std::size_t first = earlier.size() - std::min(earlier.size(), kEarlierShown);
    std::string list = first > 0 ? "..." : "";
    for (std::size_t index = first; index < earlier.size(); ++index) {
      list += fmt::format("{}{}", list.empty() ? "" : ", ", earlier[index]);
    }
    return earlier.empty() ? "" : fmt::format("{} had this name, from seq {}; see --instance", earlier.size(), list);
  }

  Table namesakes() const {
    Table table{.key = "namesakes",
                .title = "Others of this name",
                .columns = {"application", "instance", "submissionTime", "matched"},
                .left_out = static_cast<std::int64_t>(found_.others_left_out)};
    for (const FoundWork& each : found_.others)
      table.rows.push_back({each.id, static_cast<Seq>(each.instance), each.submitted, each.matched});
    return table;
  }

  // Of the application's life, as far as the log has it. What came before shows as NotLogged.
  Coverage coverage() const {
    const AppRecord& app = story_.app();
    const Time to = app.finished.value_or(horizon_.time);
    const Time from = std::clamp(app.spec->submitted, std::min(log_.info().first_time.value_or(to), to), to);
    Coverage life(log_.info(), from, to, to);
    try {
      life.look_up(log_, log_.last_seq_before(from) + 1, found_.calm);
    } catch (const DamagedLog& damage) {
      if (damage.first_bad_seq() <= horizon_.seq) throw;
    }
    return life;
  }

  Document conclude() {
    document_.add("earlier", earlier_ones());
    document_.add_json("earlierInstances", [earlier = found_.earlier](JsonWriter& json) { json.array(earlier); });
    document_.add("seq", horizon_.seq);
    document_.add("time", horizon_.time);
    document_.add("logId", log_.info().id);
    document_.add(namesakes());
    others_.add_to(document_);
    coverage().add_to(document_);
    document_.add(tables_.timeline());
    return std::move(document_);
  }

  const LogReader& log_;
  Output& output_;
  const Question& question_;
  std::size_t limit_ = question_.limit;
  bool is_quick_ = question_.is_quick;
  Definitions definitions_;
  Horizon horizon_;
  Finding found_;
  Story& story_ = found_.story;
  StoryTables tables_;
  OtherTeams others_;
  Document document_;
};

}  // namespace

Document explain_app(const LogReader& log, const Question& question, Output& output) {
  return Explanation(log, app_asked_about, question, output).of_app();
}

Document explain_pod(const LogReader& log, const Question& question, Output& output) {
  return Explanation(log, pod_asked_about, question, output).of_pod();
}

}  // namespace rota::audit
