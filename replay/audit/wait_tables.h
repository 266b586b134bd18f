#pragma once

#include "replay/audit/output.h"
#include "replay/audit/story_tables.h"

namespace rota::audit {

// Adds what a story that has ended waited for and when, its place in line, and who held what it lacked or overtook it.
void describe_waits(Document& document, OtherTeams& others, const LogReader& log, const Story& story, Horizon horizon,
                    std::size_t limit, Output& output);

}  // namespace rota::audit
