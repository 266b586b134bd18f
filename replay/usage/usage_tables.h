#pragma once

#include <string>

#include "replay/usage/usage_rows.h"

namespace rota::audit {

// For people.
std::string bill_as_tables(const Bill& bill, const Display& display);

}  // namespace rota::audit
