#pragma once

#include <cstddef>
#include <string>

#include "replay/report_io/other_teams.h"
#include "replay/views/pod_groups.h"

// Pod groups and topology in one state, as tables.

namespace rota::audit {

// Of all applications that the scope sees.
Table all_groups_table(const State& state, const Scope& scope);
Table fragmentation_table(const State& state);

// Its groups, their holds, its members by domain, and the two figures. `limit` bounds each table.
void describe_groups(Document& document, OtherTeams& others, const State& state, const App& app, std::size_t limit,
                     const Scope& scope);

// "3/4", of the members that stand and the minimum, over all its groups. Empty if it has none.
std::string standing_in_words(const State& state, const App& app);
// "block 1, rack 3 (+1)", with the excess in brackets.
std::string spans_in_words(TopologyFigures& figures, const App& app);

}  // namespace rota::audit
