#pragma once

#include <cstdint>
#include <optional>
#include <utility>

#include "storage/database.h"
#include "tools/files/scratch_directory.h"
#include "tools/simulator/what_if/steps.h"

namespace rota::what_if {

// A workload in a temporary directory. A pod's fate is logged any time after its arrival, and is needed at its
// arrival, so without this the whole workload would be in memory.
class Spool {
 public:
  // Sees what was written before it was made. The spool must outlive it.
  class Reader {
   public:
    explicit Reader(const Spool& spool) : steps_(spool.database_), pods_(spool.database_) {}

    // In the order in which they were appended. Unset after the last.
    std::optional<Step> next_step();
    // Its object as it was logged, and its fate.
    std::pair<PodObject, Fate> pod(PodIndex index);

   private:
    Database::Scan steps_;
    Database::Scan pods_;
    std::uint64_t steps_read_ = 0;
  };

  Spool();

  // A step that counts from the recording's start.
  void append(const Step& step);
  // Each pod needs both, in any order.
  void put(PodIndex index, const PodObject& object);
  void put(PodIndex index, const Fate& fate);

 private:
  ScratchDirectory directory_;
  Database database_;
  std::uint64_t steps_written_ = 0;
};

}  // namespace rota::what_if
