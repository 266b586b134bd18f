#pragma once

#include "replay/listings/listing.h"
#include "replay/log/work_search.h"

// What the listings of applications and of pods share.

namespace rota::audit {

// Of the application's longest wait, as a sentence. Empty if none is known.
std::string cause_of_wait(const Viewpoint& at, const App& app);

// Each name by which the scope could find work.
void offer_work_names(const Viewpoint& at, NearMatches& matches);

// For the selection's name. `at` must outlive it.
WorkQuery query_for(const Viewpoint& at);

}  // namespace rota::audit
