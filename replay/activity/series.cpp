#include "replay/activity/series.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "replay/audit/coverage.h"
#include "replay/log/work_search.h"
#include "replay/report_io/errors.h"
#include "replay/report_io/text.h"

namespace rota::audit {
namespace {

using chronicle::Column;
using chronicle::Measure;

// Turns the changes of one column into its value in each step.
class StepSampler {
 public:
  StepSampler(const Window& window, const Steps& steps, Measure measure)
      : steps_(steps),
        from_(window.from),
        to_(std::min(window.to, window.known_until)),
        is_limit_(measure == Measure::Guaranteed || measure == Measure::Max),
        values_(steps.size(), is_limit_ ? std::nullopt : std::optional<Amount>(0)) {}

  // Chapters that overlap tell some changes twice, and then the time goes back.
  void change(Time time, std::optional<Amount> value) {
    if (time > since_) note(since_, time - Duration(1));
    value_ = value;
    if (time < since_) return;
    since_ = time;
    note(time, time);
  }

  Series::Values finish() {
    note(since_, to_);
    return std::move(values_);
  }

 private:
  void note(Time from, Time to) {
    if (from > to_ || to < from_) return;
    const std::size_t last = steps_.index_of(std::min(to, to_));
    for (std::size_t step = steps_.index_of(from); step <= last; ++step) {
      values_[step] = is_limit_ ? value_ : std::max(values_[step], value_);
    }
  }

  const Steps& steps_;
  Time from_;
  Time to_;
  bool is_limit_;
  Series::Values values_;
  Time since_ = Time::min();
  std::optional<Amount> value_;
};

bool has_a_track(const std::vector<chronicle::Passage>& passages) {
  return std::ranges::any_of(passages, [](const chronicle::Passage& each) { return !each.text->empty(); });
}

// A dynamic queue is shown to a member who has had work in it.
bool may_see_queue(const LogReader& log, std::string_view queue, Seq last, const Scope& scope) {
  const auto is_in_queue = [queue](const FoundWork& work) { return is_in_subtree(work.queue, queue); };
  return scope.sees_queue(queue) ||
         find_work(log, {.until = last, .scope = scope, .wanted = is_in_queue, .limit = 0}).total > 0;
}

std::vector<chronicle::Passage> read_queue(const LogReader& log, std::string_view queue, const Window& window,
                                           Output& output) {
  const auto read = [&](Seq first, Seq last) {
    return chronicle::read_passages(log, chronicle::track_section(queue), first, last, progress_to(output, log, last));
  };
  if (queue == kRootQueue || may_see_queue(log, queue, window.last, output.scope())) {
    auto passages = read(window.before, std::min(window.last, log.last_seq_before(window.to + Duration(1))));
    if (queue == kRootQueue || has_a_track(passages) || has_a_track(read(0, window.last))) return passages;
  }
  throw NotInLog(fmt::format("the log has no queue '{}'", printable(queue)));
}

void blank_out(Series& series, const Steps& steps, const BlindSpan& span) {
  for (std::size_t step = steps.index_of(span.from); step <= steps.index_of(span.to); ++step) {
    if (steps.start(step) < span.from || steps.end(step) > span.to) continue;
    for (auto& [column, values] : series.columns) values[step].reset();
  }
}

void mark_blind_spans(Series& series, const LogReader& log, const Window& window, const Steps& steps) {
  Coverage coverage(log.info(), window.from, window.to, window.known_until);
  coverage.look_up(log, window.before + 1);
  std::vector<BlindSpan> spans = coverage.uncovered();
  std::ranges::copy(coverage.away(), std::back_inserter(spans));
  std::ranges::stable_sort(spans, {}, &BlindSpan::from);
  for (const BlindSpan& span : spans) {
    blank_out(series, steps, span);
    const bool is_outside_log = span.cause == BlindSpan::Cause::BeforeLog || span.cause == BlindSpan::Cause::AfterLog;
    if (!is_outside_log) series.outages.push_back(span);
  }
}

}  // namespace

Series series_of(const LogReader& log, std::string_view queue, const Window& window, const Steps& steps,
                 Output& output) {
  std::map<Column, StepSampler> samplers;
  const auto sampler_of = [&](const Column& column) -> StepSampler& {
    return samplers.try_emplace(column, window, steps, column.measure).first->second;
  };
  std::set<std::string> resources;
  for (const chronicle::Passage& passage : read_queue(log, queue, window, output)) {
    chronicle::read_track(*passage.text, [&](const Column& column) -> chronicle::ColumnReader {
      if (!column.resource.empty()) resources.insert(column.resource);
      return std::bind_front(&StepSampler::change, &sampler_of(column));
    });
  }
  for (const Measure count : {Measure::RunningApps, Measure::RunningPods}) sampler_of({count});
  for (const std::string& resource : resources) {
    for (const Measure measure : kResourceMeasures) sampler_of({measure, resource});
  }

  Series series;
  for (auto& [column, sampler] : samplers) series.columns[column] = sampler.finish();
  mark_blind_spans(series, log, window, steps);
  return series;
}

}  // namespace rota::audit
