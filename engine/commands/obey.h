#pragma once

#include "engine/journal/journal.h"

namespace rota {

// Judges a command by the configuration in force, which there must be, and records it if it is allowed and changes
// something. The scheduler does the rest.
CommandResult obey(Journal& journal, const CommandRequest& request);

}  // namespace rota
