#include <fmt/core.h>

#include "replay/report_io/text.h"
#include "replay/reports/report_parts.h"
#include "replay/reports/report_types.h"
#include "replay/reports/verification.h"

namespace rota::audit {
namespace {

std::optional<NotedHead> noted_head_in(Parameters& given) {
  const std::optional<std::string> text = given.text("head");
  try {
    return text ? std::optional(parse_head(*text)) : std::nullopt;
  } catch (const InputError& error) {
    throw BadParameter(fmt::format("--head: {}", printable(error.what())));
  }
}

Report prepare_verify(Parameters& given) {
  const VerificationOptions options{rendering_in(given), given.is_on("every-frame"), noted_head_in(given),
                                    given.file("against")};
  return {content_type_of(options.rendering),
          [options](const LogReader& log, Output& output) { write_verification(log, options, output); }};
}

}  // namespace

ReportType verify_report() {
  return {.name = "verify",
          .kind = ReportKind::Check,
          .summary = "Check the log's hash chain, its snapshots and every invariant",
          .usage = "[--head SEQ:HASH] [--against FILE]",
          .details =
              "It prints the chain's head. Keep that somewhere else, and --head later proves that the history\n"
              "up to it was not rewritten. Exit status 1 names the first bad sequence number.\n\n"
              "  kubectl get pods -A -o json > pods.json\n"
              "  rota verify --data DIR --against pods.json",
          .parameters = {{"head", "SEQ:HASH", "A head that was noted earlier, through which the chain must pass"},
                         {"against", "FILE",
                          "With --data: list each pod on which this dump and the log's present state disagree"},
                         {"every-frame", "", "Check the invariants after every frame, even where that is slow"},
                         rendering_parameter()},
          .prepare = prepare_verify};
}

}  // namespace rota::audit
