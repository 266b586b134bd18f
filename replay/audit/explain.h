#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "replay/audit/document.h"
#include "replay/audit/output.h"
#include "replay/log/log_reader.h"

// Each explains its subject as of `at`, or of the head without one, and throws NotInLog if there is none by then. Of
// applications or pods that have had one name, the newest is explained. A table keeps at most `limit` rows.

namespace rota::audit {

Document explain_count(const LogReader& log, std::string_view name, const std::optional<Point>& at, std::size_t limit,
                       Output& output);
Document explain_app(const LogReader& log, std::string_view id, const std::optional<Point>& at, std::size_t limit,
                     Output& output);
// `name` is NAMESPACE/NAME, or a name in the namespace "default".
Document explain_pod(const LogReader& log, std::string_view name, const std::optional<Point>& at, std::size_t limit,
                     Output& output);

}  // namespace rota::audit
