#pragma once

#include <cstdint>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "engine/projector/state.h"
#include "storage/index_files.h"

namespace rota {

// Keys are checksums of names. Two names with one key only cost a reader some frames that it does not need.
std::uint32_t app_index_key(std::string_view id);
std::uint32_t pod_index_key(std::string_view name_space, std::string_view name);

// Works out each frame's index entries. It remembers only the pods and applications that the state does.
class Indexer {
 public:
  Indexer() = default;
  // For the frames that follow `state`.
  explicit Indexer(const State& state);

  void add_entries(const Frame& frame, std::vector<IndexEntry>& entries);

 private:
  void note(Seq seq, const Event& event);
  template <typename Id>
  void mention(const std::unordered_map<Id, std::uint32_t>& keys, Id id);

  std::unordered_map<AppId, std::uint32_t> apps_;
  std::unordered_map<PodId, std::uint32_t> pods_;  // To the key of their application.
  std::vector<std::uint32_t> mentioned_;
};

}  // namespace rota
