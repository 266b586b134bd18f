#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/model/commands.h"
#include "tools/simulator/manifest.h"

namespace rota {

// How many objects a script may ask for, counting each copy, replica and parallel pod.
inline constexpr std::int64_t kMaxScriptedObjects = 1'000'000;

// One manifest, and what its "rota/" annotations say about its coming and going.
struct Submission {
  Manifest manifest;
  std::string origin;  // "FILE:LINE".
  Duration submit_at{};
  std::optional<Duration> delete_at;
  std::optional<std::int64_t> copies;
  std::string created_by;

  // Of one of its copies, counted from 0.
  std::string name_of(std::int64_t copy) const;
};

struct ScriptedCommand {
  CommandRequest request;
  std::string origin;  // "FILE:LINE".
  Duration submit_at{};
};

// What is to happen on the built-in cluster.
struct Script {
  std::vector<Submission> submissions;  // In the order of the files, as are the next.
  std::vector<ScriptedCommand> commands;
  std::vector<std::string> notes;  // A sentence for each thing that was skipped.
  std::string digest;              // SHA-256 in hex, equal for files that say the same.
  std::optional<Duration> period;  // If set, it all happens again at this interval, for ever.
};

// As many of its notes as a person will read, and then how many more there are.
std::vector<std::string> first_notes(const Script& script);

struct ManifestFile {
  std::string name;
  std::string text;
};

// Throws InputError, naming the file, if one cannot be read.
std::vector<ManifestFile> load_manifest_files(const std::vector<std::string>& paths);

// Throws InputError, naming the file and line.
Script read_script(const std::vector<ManifestFile>& files, std::string_view scheduler_name,
                   std::string_view home_namespace = "yunikorn", std::vector<std::string> also_served = {});
// The same for a cluster that already has objects, so what the files refer to need not be in them.
Script read_script_part(const std::vector<ManifestFile>& files, std::string_view scheduler_name,
                        std::string_view home_namespace, std::vector<std::string> also_served = {});

// For a dry run: no pod is skipped for its schedulerName, and an object that names no namespace is in `name_space`.
Script read_script_for_any_scheduler(const ManifestFile& file, std::string_view name_space);

// examples/demo.yaml, which is built in. It repeats for ever.
Script demo_script(std::string_view scheduler_name, std::string_view home_namespace = "yunikorn");

}  // namespace rota
