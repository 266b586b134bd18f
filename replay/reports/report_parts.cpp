#include "replay/reports/report_parts.h"

#include "replay/audit/coverage.h"
#include "replay/report_io/text.h"
#include "replay/views/queues.h"

namespace rota::audit {

ReportParameter at_parameter() {
  return {"at", "POINT", "A sequence number, an RFC 3339 time, or a duration ago; by default the head"};
}

ReportParameter limit_parameter() { return {"limit", "ROWS", "The most rows in a table, or all", "1000"}; }

ReportParameter rendering_parameter() { return choice_parameter("output", "FORM", {"table", "json"}); }

Rendering rendering_in(Parameters& given) { return static_cast<Rendering>(given.choice("output")); }

std::string content_type_of(Rendering rendering) {
  return std::string(rendering == Rendering::Json ? kJson : kPlainText);
}

void check_order(const std::optional<Point>& from, const std::optional<Point>& to) {
  if (from && to && from->index() == to->index() && *from > *to) throw BadParameter("--from is later than --to");
}

std::optional<std::string> queue_in(Parameters& given) {
  const std::optional<std::string> queue = given.text("queue");
  if (!queue) return std::nullopt;
  const std::string path = lower_case(*queue);
  return is_in_subtree(path, kRootQueue) ? path : std::string(kRootQueue) + '.' + path;
}

Report report_at(std::string content_type, const std::optional<Point>& at, WriteAt write) {
  return {std::move(content_type), [at, write = std::move(write)](const LogReader& log, Output& output) {
            try {
              write(log, at, output);
            } catch (const DamagedLog& damage) {
              try {
                write(log, damage.first_bad_seq() - 1, output);
              } catch (const InputError&) {
                throw DamagedLog(damage);
              }
              throw;
            }
            // Throws if the log may have gone on past what can be read of it.
            if (!at) log.frames_from(log.info().last_seq + 1).next();
            if (at) warn_if_blind(log, *at, output);
          }};
}

}  // namespace rota::audit
