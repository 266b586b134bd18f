#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <unordered_set>

#include "engine/objects/decoder.h"

namespace rota {

// UIDs, kept as their hashes. A collision can only end a catch-up early, and the list then tells the rest.
class UidSet {
 public:
  void set(std::string_view uid, bool present);
  bool contains(std::string_view uid) const { return hashes_.contains(std::hash<std::string_view>{}(uid)); }
  bool empty() const { return hashes_.empty(); }

 private:
  std::unordered_set<std::size_t> hashes_;
};

// How far the engine has been told.
struct WatchPosition {
  std::string version;  // Empty if it has been told nothing.
  UidSet existing;      // Kept only for pods.
};

// A watch never says that it is up to date. This tells when one that was resumed has reached a list taken just before.
class CatchUp {
 public:
  CatchUp(const WatchPosition& position, const ListPage& list);

  // Whether to deliver the watch's next event: it is about an object, and not newer than the list.
  bool admit(const WatchEvent& event);

  // The watch has nothing more to say from before the list, or cannot be resumed at all.
  bool is_complete() const { return reached_ >= list_version_; }
  // All that the list shows has been seen to happen. What is left can only be objects that came and went.
  bool explains_list() const { return reached_ >= newest_object_ && gone_.empty(); }

 private:
  std::uint64_t reached_ = 0;
  std::uint64_t list_version_ = 0;
  std::uint64_t newest_object_ = 0;
  UidSet listed_;
  UidSet gone_;  // Those whose deletion is still to come.
};

}  // namespace rota
