#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <variant>

#include "engine/loop/loop.h"
#include "replay/log/retention.h"
#include "storage/bucket.h"
#include "tools/kubernetes/api_client.h"
#include "tools/simulator/script.h"

namespace rota {

struct ReplicaOptions {
  BucketOpener open;
  bool allows_new_history = false;
  Duration stop_grace{};  // How long a clean stop tries to ship what is left.
};

struct DaemonOptions {
  std::filesystem::path data;
  std::variant<Script, ApiServer> cluster;
  LoopOptions loop;
  std::string queues_file;  // Empty if there is none.
  RetentionPolicy retention;
  std::optional<ReplicaOptions> replica;

  std::string listen;
  std::string tls_certificate_file;  // Both or neither.
  std::string tls_key_file;
  bool allows_commands = false;

  // These two need an API server.
  bool require_tokens = false;
  std::optional<Duration> lease_duration;  // If set, it schedules only while it holds the Lease.
};

}  // namespace rota
