#pragma once

#include "replay/explain/story_tables.h"
#include "replay/report_io/output.h"

namespace rota::audit {

// Both are for a story that has ended.

// What it waited for, and when.
void add_waits(Document& document, const WaitClock& clock, std::size_t limit);
// Its place in line, and who held what it lacked or overtook it. This replays its waits.
void add_line_and_blame(Document& document, OtherTeams& others, const LogReader& log, const Story& story,
                        Horizon horizon, std::size_t limit, Output& output);

}  // namespace rota::audit
