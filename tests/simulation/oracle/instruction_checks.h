#pragma once

#include "tests/simulation/oracle/checks.h"
#include "tests/simulation/oracle/picture.h"

// Promise 8. That stopped work blocks nobody follows from the others, which do not count it as waiting.

namespace rota::oracle {

// For work that is placed, or preempts.
void check_not_stopped(const Picture& picture, const Work& work, Coverage& coverage);

// For work that is placed.
void check_top_goes_first(const Picture& picture, const Work& work, Coverage& coverage);

// At rest.
void check_stopped_work(const Picture& picture, Coverage& coverage);

}  // namespace rota::oracle
