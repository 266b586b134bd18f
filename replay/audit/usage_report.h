#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "replay/audit/document.h"
#include "replay/audit/usage.h"

namespace rota::audit {

enum class UsageFormat : std::uint8_t { Table, Json, Csv };

// docs/audit.md gives the fields and their units.
void write_usage(const LogReader& log, const UsageOptions& options, UsageFormat format, Output& output);

// Resource-milliseconds as hours of cores, of GiB, or of whatever else the resource counts.
Figure resource_hours(std::string_view resource, Amount milliseconds);

}  // namespace rota::audit
