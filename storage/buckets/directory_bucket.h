#pragma once

#include <filesystem>

#include "storage/bucket.h"

namespace rota {

// A bucket in a directory that several machines may share. `root` is absolute, with no closing slash. The first
// create() makes it, but never its parent: a share that is not mounted must not pass for an empty bucket.
BucketOpener directory_bucket(const std::filesystem::path& root);

}  // namespace rota
