#include "replay/reports/verification.h"

#include <fmt/core.h>

#include "engine/objects/pod_dump.h"
#include "replay/audit/log_progress.h"
#include "replay/report_io/errors.h"
#include "replay/verify/against_dump.h"
#include "replay/verify/verify.h"

namespace rota::audit {
namespace {

constexpr std::size_t kLargestDump = (std::size_t{4} << 30U) - 1024;  // The JSON parser stops at 4 GiB.

Document describe_log(const LogView& view, const Verified& verified) {
  Document document;
  document.add("logId", view.id);
  document.add("events", verified.events);
  document.add("frames", verified.frames);
  document.add("framesWithInvariantsChecked", verified.frames_checked);
  document.add("snapshots", verified.snapshots);
  if (verified.snapshots_of_other_folds > 0) document.add("snapshotsOfOtherFolds", verified.snapshots_of_other_folds);
  if (view.base.seq > 0) document.add("base", format_head(view.base));
  document.add("head", format_head(view.head));
  Table gaps{.key = "gaps", .title = "History is missing before these events", .columns = {"seq"}};
  for (const Seq seq : verified.gaps) gaps.rows.push_back({seq});
  document.add(std::move(gaps));
  return document;
}

Table tabulate(const std::vector<Disagreement>& disagreements) {
  Table table{.key = "disagreements", .title = "Pods that differ", .columns = {"pod", "uid", "inLog", "inDump"}};
  for (const Disagreement& each : disagreements) table.rows.push_back({each.pod, each.uid, each.in_log, each.in_dump});
  return table;
}

}  // namespace

void write_verification(const LogReader& log, const VerificationOptions& options, Output& output) {
  std::optional<std::vector<PodObject>> dump;
  if (options.dump) dump = parse_pod_dump(options.dump->read(kLargestDump), options.dump->name);

  const LogView view = log.view().from_disk();
  LogProgress progress(view, view.base.seq, view.head.seq, output);
  const Verified verified =
      verify_log(view, {.every_frame = options.every_frame, .progress = [&](Seq seq) { progress.reach(seq); }});
  if (options.head) require_head(view, *options.head);

  std::vector<std::string> faults = verified.cache_faults;
  if (!faults.empty()) {
    faults.emplace_back(view.bucket ? "the log itself is sound, and these objects can be deleted"
                                    : "the log itself is sound, and 'rota repair' rebuilds these from it");
  }
  if (log.info().base_seq < view.base.seq) {
    output.remark(
        fmt::format("only the replica has the events up to {}: give its URL to --data to verify those", view.base.seq));
  }
  Document document = describe_log(view, verified);
  if (dump) {
    const std::vector<Disagreement> disagreements = compare_with_dump(verified.state, *dump);
    document.add("podsCompared", dump->size());
    document.add(tabulate(disagreements));
    if (!disagreements.empty()) {
      faults.push_back(
          fmt::format("the log and {} disagree on {} of the pods", options.dump->name, disagreements.size()));
    }
  }
  document.add("result", faults.empty() ? "ok" : "failed");
  output.write(document.render(options.rendering, output.display()));
  if (!faults.empty()) throw FaultsFound(std::move(faults));
}

}  // namespace rota::audit
