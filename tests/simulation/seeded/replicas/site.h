#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>

#include "tests/harness/lease_server.h"
#include "tests/simulation/seeded/replicas/ledger.h"

namespace rota::replicas {

// What a leader that stopped cleanly has shipped before it freed the Lease.
struct Handover {
  Seq head = 0;
  int lease_writes = 0;  // A further write ends the promise: its writer may have scheduled.
};

// What all replicas share.
struct Site {
  explicit Site(Stage given) : stage(std::move(given)) {}

  const std::string& lease_holder() const { return lease_server.record["spec"]["holderIdentity"].text; }

  Stage stage;
  std::shared_ptr<MemoryBucket> bucket = std::make_shared<MemoryBucket>(stage);
  LeaseServer lease_server;
  Ledger ledger{bucket};
  std::optional<Handover> handover;
  std::size_t pieces_per_merge = static_cast<std::size_t>(stage.dice.between(2, 6));
  Seq snapshot_interval = static_cast<Seq>(stage.dice.between(100, 600));
};

// What outlasts one replica's process.
struct Machine {
  std::string name;
  std::filesystem::path directory;
  Monotonic::time_point bucket_away_until;
  Monotonic::time_point api_server_away_until;
};

}  // namespace rota::replicas
