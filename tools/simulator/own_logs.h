#pragma once

#include <filesystem>

#include "engine/projector/state.h"
#include "storage/bucket.h"
#include "storage/directory.h"

// Made-up history is kept apart: the built-in cluster writes to no log that it did not start, and nothing else to one
// that it did. Each refusal is an InputError, and comes before the log is opened for writing.

namespace rota {

// For a simulation. A log without events counts too, since a daemon may have named it in its Lease or bucket.
void require_no_log_in(const std::filesystem::path& directory);
// The same, and creates and locks the directory.
File lock_for_new_log(const std::filesystem::path& directory);

// For a demo, which may carry on a demo's log. It starts one in the directory if that is empty, which the caller has
// locked. `replica` may be null.
void require_demo_log(const DataDirectory& directory, const BucketOpener* replica);

// For a daemon on a real cluster. `state` is the fold of the log in `directory`.
void require_real_log(const State& state, const std::filesystem::path& directory);

}  // namespace rota
