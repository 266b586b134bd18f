#pragma once

#include <rocksdb/options.h>
#include <rocksdb/status.h>

namespace rota {

// For every database and table that Rota opens. docs/log-format.md gives the reasons.
rocksdb::Options rocksdb_options();

// Throws StorageError unless it is OK.
void require(const rocksdb::Status& status);

}  // namespace rota
