#pragma once

#include <cstdint>

#include "replay/usage/usage_rows.h"

namespace rota::audit {

enum class UsageFormat : std::uint8_t { Table, Json, Csv };

// docs/audit.md gives the fields and their units.
void write_usage(const LogReader& log, const UsageOptions& options, UsageFormat format, Output& output);

}  // namespace rota::audit
