#pragma once

#include <cstdint>
#include <memory>

#include "tests/harness/transcript.h"
#include "tests/harness/world.h"
#include "tests/simulation/seeded/replicas/tally.h"

namespace rota::replicas {

// Two or three replicas with one Lease and one bucket, and the faults that befall them. The world's scheduler runs
// while one of them leads, on that one's log. A check that fails throws.
class Fleet {
 public:
  // The last two may be null. All must outlive it.
  Fleet(std::uint64_t seed, World& world, Transcript* transcript, Tally* tally);
  ~Fleet();

  // Runs the world and the replicas. While the world runs by itself, time stands still for them.
  void pass(Duration span);
  // For World::before_commit.
  void commit(const Frame& frame);

  void begin_faults();
  void kill_leader(bool loses_directory);
  // Runs until one replica leads and all are level.
  void end_faults();
  // All replicas, the bucket and an export arrive at the world's state, and no frame is unaccounted for.
  void check_at_end();

  // Whether a scheduler has started on a log with a Gap, which may lack what another has done.
  bool has_had_gap() const;

 private:
  class Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace rota::replicas
