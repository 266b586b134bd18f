#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <boost/unordered/unordered_flat_set.hpp>
#include <cstdint>
#include <string_view>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "engine/projector/state.h"
#include "storage/errors.h"
#include "storage/index_files.h"

namespace rota {

// Keys are checksums of names. Two names with one key only cost a reader some frames that it does not need.
std::uint32_t app_index_key(std::string_view id);
std::uint32_t pod_index_key(std::string_view name_space, std::string_view name);

// For frames with a command, or the lapse of one.
std::uint32_t commands_index_key();

// Says that a reader passes over the segment that ends at `end`, unless retention has just removed it.
void warn_of_bad_segment(const LogView& view, Seq end, const StorageError& error);

// Works out each frame's index entries. It remembers only the pods and applications that the state does.
class Indexer {
 public:
  Indexer() = default;
  // For the frames that follow `state`.
  explicit Indexer(const State& state);

  void add_entries(const Frame& frame, std::vector<IndexEntry>& entries);

 private:
  template <typename Id>
  using Keys = boost::unordered_flat_map<Id, std::uint32_t>;

  void note(Seq seq, const Event& event);
  void note_member(PodId pod, GroupId group);
  void note_holder(const std::string& leaf, const Shared<Holder>& holder);
  template <typename Id>
  void mention(const Keys<Id>& keys, Id id);

  Keys<AppId> apps_;
  Keys<PodId> pods_;      // To the key of their application.
  Keys<GroupId> groups_;  // Likewise.
  boost::unordered_flat_map<Seq, PodId> claim_releases_;
  // A holder that is displaced is not named by the event. Its leaf's last counts only while it is still one.
  std::unordered_map<std::string, PodId> holders_;
  std::unordered_set<PodId> present_holders_;
  boost::unordered_flat_set<std::uint32_t> mentioned_;  // By the present frame.
};

}  // namespace rota
