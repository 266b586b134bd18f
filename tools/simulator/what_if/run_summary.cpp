#include "tools/simulator/what_if/run_summary.h"

#include "replay/audit/fold.h"
#include "replay/usage/usage.h"

namespace rota::what_if {
namespace {

// Shows the progress of one of two passes over a log as half of the whole. Recording has remarked on its gaps already.
class HalfOfProgress : public Output {
 public:
  HalfOfProgress(Output& output, Seq passes_before) : output_(output), passes_before_(passes_before) {}

  void write(std::string_view /*text*/) override {}
  void progress(Seq done, Seq total) override { output_.progress((passes_before_ * total + done) / 2, total); }

 private:
  Output& output_;
  Seq passes_before_;
};

QueueSummary summary_of(const audit::GroupUsage& usage) {
  QueueSummary summary{.pods = usage.pods, .still_waiting = usage.still_waiting, .preempted = usage.preempted_pods};
  for (std::size_t index = 0; index < kWaitColumns.size(); ++index) {
    summary.waits[index] = usage.wait_percentile(kWaitColumns[index].percent);
  }
  for (const Resources& each : usage.milliseconds) summary.held += each;
  return summary;
}

void measure_queues(const LogReader& log, const audit::UsageOptions& options, RunSummary& run, Output& output) {
  HalfOfProgress progress(output, 0);
  const audit::UsageSheet sheet = audit::measure_usage(log, options, progress);
  if (sheet.damage) std::rethrow_exception(sheet.damage);
  run.busy = sheet.busy_until - *options.from;
  for (const auto& [queue, usage] : sheet.groups) run.queues[queue] = summary_of(usage);
  run.total = summary_of(sheet.total());
}

// It needs to know how long the run was busy.
void measure_cluster(const LogReader& log, const audit::UsageOptions& options, Time end, RunSummary& run,
                     Output& output) {
  HalfOfProgress progress(output, 1);
  audit::Fold fold(log, audit::first_seq_from(log, options.from), log.info().last_seq, progress);
  const State& state = fold.state();
  const std::int64_t rejected_before = state.totals.pods_rejected;
  const Time busy_until = *options.from + run.busy;
  // Each change of capacity counts from its time until then.
  Resources capacity = state.capacity;
  run.offered.add(capacity, run.busy.count());
  run.coverage.start_at(state);
  BudgetWatch budgets(state, *options.from, end);
  const std::array<EventListener*, 2> listeners{&run.coverage, &budgets};
  while (fold.step(listeners) && (!options.to || state.time < *options.to)) {
    run.rejected_pods = state.totals.pods_rejected - rejected_before;
    if (state.time >= busy_until || state.capacity == capacity) continue;
    run.offered.add(state.capacity - capacity, (busy_until - state.time).count());
    capacity = state.capacity;
  }
  run.budgets = budgets.finish(state);
}

}  // namespace

RunSummary summarise_run(std::string name, const LogReader& log, const Recording& recording, Time end, Output& output) {
  const Window& window = recording.window;
  RunSummary run{.name = std::move(name)};
  run.coverage = audit::Coverage(log.info(), window.from.value_or(recording.start), window.to.value_or(end));
  // Unless the window cuts it short, what happened in its last instant counts too.
  const audit::UsageOptions options{
      .from = recording.start, .to = window.to == end ? window.to : std::nullopt, .running_until = end};
  measure_queues(log, options, run, output);
  measure_cluster(log, options, end, run, output);
  return run;
}

}  // namespace rota::what_if
