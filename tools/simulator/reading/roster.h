#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <utility>

#include "tools/simulator/script.h"

namespace rota::simulated {

// Which objects a script has at some time, with their numbered copies. A key is "NAMESPACE/NAME", or only the name.
class Roster {
 public:
  explicit Roster(const Script& script);

  // It knows Pods, claim templates, and the kinds that a Manifest holds as an Object.
  bool has(std::string_view kind, const std::string& key) const;
  // Those that every cluster has count too.
  bool has_priority_class(const std::string& name) const;
  // Which pods a workload makes depends on the run, so any name that begins with its own counts too.
  bool may_have_pod(const std::string& key) const;

 private:
  using Name = std::pair<std::string_view, std::string>;  // A kind and a key.

  void add(std::string_view kind, const Submission& submission);

  std::set<Name> single_;
  std::map<Name, std::int64_t> copies_;
  std::set<std::string> workloads_;
};

}  // namespace rota::simulated
