#include <fmt/core.h>

#include <algorithm>

#include "replay/audit/blame.h"
#include "replay/audit/coverage.h"
#include "replay/audit/explain.h"
#include "replay/audit/fold.h"
#include "replay/audit/line.h"
#include "replay/audit/lookup.h"
#include "replay/views/holders.h"

namespace rota::audit {
namespace {

constexpr std::size_t kEarlierShown = 10;

// Where a story stops.
struct Horizon {
  Seq seq = 0;
  Time time;
};

Horizon horizon_of(const LogReader& log, const std::optional<Point>& at) {
  const LogInfo& info = log.info();
  if (!at) return {info.last_seq, info.last_time.value_or(Time())};
  const Seq seq = log.resolve(*at);
  if (const Time* time = std::get_if<Time>(&*at)) return {seq, *time};
  return {seq, seq == info.base_seq ? info.first_time.value_or(Time()) : log.frames_from(seq).next().value().time};
}

class Explanation {
 public:
  using Find = Finding (*)(const Search&, std::string_view);

  Explanation(const LogReader& log, Find find, const Question& question, Output& output)
      : log_(log),
        output_(output),
        limit_(question.limit),
        definitions_(log),
        horizon_(horizon_of(log, question.at)),
        found_(find({log, definitions_, horizon_.seq, limit_, output}, question.name)) {
    // A daemon logs nothing while nothing changes, but pods go on waiting and running.
    const auto goes_on = [](const auto& entry) { return is_live(entry.second.state); };
    if (!question.at && log.has_writer() && std::ranges::any_of(story_.pods(), goes_on)) {
      horizon_.time = std::max(horizon_.time, question.now);
    }
    story_.end(horizon_.time, horizon_.seq);
  }

  Document of_app() {
    const AppRecord& app = story_.app();
    const AppSpec& spec = *app.spec;
    Document document;
    document.add("application", spec.id);
    document.add("instance", static_cast<Seq>(app.id));
    document.add("state", app.state);
    document.add("outcome", app.outcome);
    document.add("failure", app.failure);
    document.add("queue", app.queue_path);
    document.add("user", spec.user);
    document.add("originatorPod", spec.originator_name.empty() ? "" : spec.name_space + '/' + spec.originator_name);
    document.add("submissionTime", spec.submitted);
    document.add("startTime", app.started);
    document.add("finishTime", app.finished);
    add_holder(document);
    add_waits(document);
    document.add(preemptions());
    document.add(pods());
    return conclude(std::move(document));
  }

  Document of_pod() {
    const PodStory& pod = story_.pods().at(story_.focus());
    Document document;
    document.add("pod", pod.name);
    document.add("uid", pod.uid);
    document.add("state", pod.state);
    document.add("endReason", pod.end->reason);
    document.add("exitCode", pod.end->exit_code);
    document.add("application", story_.app().spec->id);
    document.add("instance", static_cast<Seq>(story_.app().id));
    document.add("queue", story_.app().queue_path);
    document.add("user", story_.app().spec->user);
    document.add("podUser", pod.user);
    document.add("request", definitions_.shape(pod.shape)->request);
    document.add("node", definitions_.node_name(pod.node));
    document.add("heldSeconds", time_on_node(pod));
    add_run_time(document, pod);
    const Doom preemption = pod.doom->cause == Cause::Preempted ? *pod.doom : Doom();
    document.add("preemptionRule", preemption.rule == PreemptionRule::None ? Cell() : Cell(preemption.rule));
    document.add("preemptedBy", preemption.beneficiary_name);
    document.add("preemptedByApplication", preemption.beneficiary_app);
    add_holder(document);
    add_waits(document);
    return conclude(std::move(document));
  }

 private:
  Cell time_on_node(const PodStory& pod) const {
    return pod.allocated ? Cell(pod.ended.value_or(horizon_.time) - *pod.allocated) : Cell();
  }

  static void add_run_time(Document& document, const PodStory& pod) {
    const RunTime& time = pod.run_time;
    document.add("limitSeconds", if_any(time.limit));
    const char* const own = time.enforced ? "its annotation" : "its activeDeadlineSeconds";
    document.add("limitFrom", time.has_limit() ? Cell(time.stated ? own : "its queue") : Cell());
    document.add("limitTime", time.has_limit() && pod.bound ? Cell(*pod.bound + time.limit) : Cell());
    document.add("predictedSeconds", if_any(time.prediction));
  }

  void add_holder(Document& document) const {
    const Shared<Holder>& holder = story_.last_holder();
    document.add("holderSince", holder ? Cell(holder->since) : Cell());
    document.add("promise", holder ? Cell(holder->promise) : Cell());
    document.add("due", story_.is_holder() ? Cell(holder->due) : Cell());
    document.add("guards", story_.is_holder() ? describe_guard(story_.app().queue_path, *holder) : "");
  }

  void add_waits(Document& document) const {
    const WaitClock& clock = story_.clock();
    Table table{"waits", "Waited on", {"reason", "since", "waitedSeconds", "message"}};
    const Wait* longest = nullptr;
    for (const Wait& wait : clock.waits()) {
      if (!wait.is_logged) {
        table.rows.push_back({"NotLogged", wait.began, wait.length, "the log has no reason for this time"});
        continue;
      }
      table.rows.push_back({wait.obstacle ? name_of(wait.obstacle->reason) : "InLine", wait.began, wait.length,
                            describe_obstacle(wait.obstacle)});
      if (longest == nullptr || wait.length > longest->length) longest = &wait;
    }
    document.add("waitedSeconds", clock.total());
    document.add(std::move(table));
    if (longest != nullptr) add_line_and_blame(document, clock.is_waiting() ? horizon_.seq : longest->began_at);
  }

  // One fold serves both, since loading a state is most of the cost of an ordinary wait.
  void add_line_and_blame(Document& document, Seq line_at) const {
    bool has_line = false;
    const auto add_line = [&](const State& state) {
      describe_line(document, state, story_.app().id, story_.focus(), limit_);
      has_line = true;
    };
    Blame blame(story_.app().id, story_.focus(), limit_);
    for (const HeldStretch& stretch : story_.clock().stretches()) {
      Fold fold(log_, std::max(stretch.first, log_.info().base_seq + 1), stretch.last, output_);
      const State& state = fold.state();
      if (EventListener nobody; state.seq < stretch.first) fold.step(nobody);
      blame.resume(state);
      do {
        if (!has_line && stretch.first <= line_at && line_at <= state.seq) add_line(state);
      } while (state.seq < stretch.last && fold.step(blame));
      blame.pause(stretch.last == horizon_.seq ? horizon_.time : state.time);
    }
    if (!has_line) add_line(log_.state_at(line_at));
    blame.add_to(document);
  }

  Table preemptions() {
    Table table{"preemptions", "Preempted", {"seq", "time", "pod", "node", "rule", "byPod", "byApplication"}};
    for (const Moment& each : story_.preemptions().kept) {
      const Doom& doom = *each.preemption;
      table.rows.push_back({each.seq, each.time, each.id, definitions_.node_name(each.node), doom.rule,
                            doom.beneficiary_name, doom.beneficiary_app});
    }
    table.left_out = story_.preemptions().left_out;
    return table;
  }

  Table pods() {
    Table table{"pods",
                "Pods",
                {"pod", "role", "state", "node", "waitedSeconds", "heldSeconds", "limitSeconds", "predictedSeconds",
                 "endReason", "exitCode"}};
    table.left_out = story_.pods_left_out();
    for (const auto& [id, pod] : story_.pods()) {
      const std::string_view role = pod.uid == story_.app().spec->originator_uid ? "originator" : "member";
      table.add({pod.name, pod.placeholder ? "placeholder" : role, pod.state, definitions_.node_name(pod.node),
                 pod.waited_until(horizon_.time) - pod.waiting_since, time_on_node(pod), if_any(pod.run_time.limit),
                 if_any(pod.run_time.prediction), pod.end->reason, pod.end->exit_code},
                limit_);
    }
    return table;
  }

  // Past the limit, the oldest moments of pods go before any of the application's own.
  Table timeline() {
    const Moments& own = story_.app_moments();
    const Moments& of_pods = story_.pod_moments();
    const std::size_t room = std::min(of_pods.kept.size(), limit_ - own.kept.size());
    std::vector<Moment> moments;
    std::merge(own.kept.begin(), own.kept.end(), of_pods.kept.end() - static_cast<std::ptrdiff_t>(room),
               of_pods.kept.end(), std::back_inserter(moments),
               [](const Moment& first, const Moment& second) { return first.seq < second.seq; });
    Table table{"timeline", "Timeline", {"seq", "time", "id", "event", "node", "reason"}};
    for (const Moment& each : moments) {
      table.rows.push_back({each.seq, each.time, each.id, each.what, definitions_.node_name(each.node), each.reason});
    }
    table.left_out = own.left_out + of_pods.left_out + static_cast<std::int64_t>(of_pods.kept.size() - room);
    return table;
  }

  std::string earlier_ones() const {
    const std::vector<Seq>& earlier = found_.earlier;
    const std::size_t first = earlier.size() - std::min(earlier.size(), kEarlierShown);
    std::string list = first > 0 ? "..." : "";
    for (std::size_t index = first; index < earlier.size(); ++index) {
      list += fmt::format("{}{}", list.empty() ? "" : ", ", earlier[index]);
    }
    return earlier.empty() ? "" : fmt::format("{} had this name, from seq {}; see --at", earlier.size(), list);
  }

  // Of the application's life, as far as the log has it. What came before shows as NotLogged.
  Coverage coverage() const {
    const AppRecord& app = story_.app();
    const Time to = app.finished.value_or(horizon_.time);
    const Time from = std::clamp(app.spec->submitted, std::min(log_.info().first_time.value_or(to), to), to);
    Coverage life(log_.info(), from, to, to);
    try {
      life.look_up(log_, log_.last_seq_before(from) + 1);
    } catch (const DamagedLog& damage) {
      if (damage.first_bad_seq() <= horizon_.seq) throw;
    }
    return life;
  }

  Document conclude(Document document) {
    document.add("earlier", earlier_ones());
    document.add("seq", horizon_.seq);
    document.add("time", horizon_.time);
    document.add("logId", log_.info().id);
    coverage().add_to(document);
    document.add(timeline());
    return document;
  }

  const LogReader& log_;
  Output& output_;
  std::size_t limit_;
  Definitions definitions_;
  Horizon horizon_;
  Finding found_;
  Story& story_ = found_.story;
};

}  // namespace

Document explain_app(const LogReader& log, const Question& question, Output& output) {
  return Explanation(log, find_app, question, output).of_app();
}

Document explain_pod(const LogReader& log, const Question& question, Output& output) {
  return Explanation(log, find_pod, question, output).of_pod();
}

}  // namespace rota::audit
