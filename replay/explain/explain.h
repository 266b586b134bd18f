#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "replay/log/log_reader.h"
#include "replay/report_io/document.h"
#include "replay/report_io/output.h"

// Each throws NotInLog if there is no such subject by the point. Of applications or pods that have had one name, the
// newest is explained.

namespace rota::audit {

struct Question {
  std::string_view name;
  std::optional<Point> at;  // Unset for the head.
  Time now;
  std::size_t limit = 0;        // Of the rows of a table.
  std::optional<Seq> instance;  // That very application or pod. The name may then be empty.
  bool is_quick = false;        // Without the line, the blame and the groups' tables, which need a state.
};

Document explain_count(const LogReader& log, const Question& question, Output& output);
Document explain_app(const LogReader& log, const Question& question, Output& output);
// The name is NAMESPACE/NAME, or one in the namespace "default".
Document explain_pod(const LogReader& log, const Question& question, Output& output);

}  // namespace rota::audit
