#include <fmt/core.h>

#include <iostream>

#include "engine/objects/json_writer.h"
#include "replay/audit/log_progress.h"
#include "replay/verify/noted_head.h"
#include "storage/buckets/open_bucket.h"
#include "storage/shipping.h"
#include "tools/cli/log_place.h"
#include "tools/cli/terminal_output.h"

namespace rota {
namespace {

// `bucket` is null unless `to` is its URL.
Link back_up(const LogView& log, const std::string& to, const std::shared_ptr<Bucket>& bucket) {
  TerminalOutput output("backup");
  audit::LogProgress copied(log, log.base.seq, log.head.seq, output);
  const auto progress = [&](Seq seq) { copied.reach(seq); };
  return bucket ? copy_log_to_bucket(log, bucket, progress).head : copy_log(log, to, log.head.seq, progress);
}

int run_backup(const Arguments& arguments) {
  const bool is_json = wants_json(arguments);
  const std::string to = arguments.text("to");
  const std::shared_ptr<Bucket> bucket = is_url(to) ? bucket_in(arguments, "to")({}) : nullptr;
  const LogView log = view_in(arguments, "data");
  if (log.id.empty()) throw StorageError(fmt::format("{} holds no log yet", log.name()));
  const Link head = back_up(log, to, bucket);
  log.require_known_head();
  if (is_json) {
    std::cout << json_object([&](JsonWriter& json) {
      json.field("to", to).field("logId", log.id).field("lastSeq", head.seq).field("head", format_head(head));
    }) << '\n';
  } else {
    std::cout << fmt::format("{} holds the log {} up to the head {}\n", to, log.id, format_head(head));
  }
  return 0;
}

Command backup_command() {
  return {
      .name = "backup",
      .summary = "Copy a log, even a live one, to another data directory or a bucket",
      .usage = "--data DIR|URL --to DIR|URL",
      .details =
          "Every frame is checked as it is copied. If --to holds an earlier backup of the same log, only what\n"
          "is new is added. To restore, back the backup up to an empty directory, and run 'rota repair\n"
          "--gap-above' there before 'rota serve', so that no sequence number is used twice.\n"
          "A URL is s3://BUCKET/PREFIX or file:///DIR. What is copied there can serve as the --replica of a daemon.",
      .flags = {{"data", kDirectoryOrUrl, "The data directory or its replica"},
                {"to", kDirectoryOrUrl, "A new or empty directory or prefix, or an earlier backup of this log"},
                output_flag()},
      .run = run_backup};
}

const CommandRegistration kBackupRegistration(backup_command);

}  // namespace
}  // namespace rota
