#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <string_view>

#include "engine/journal/ports.h"
#include "tools/simulator/manifest.h"
#include "tools/simulator/object_key.h"
#include "tools/simulator/parts/calendar.h"
#include "tools/simulator/parts/keyed_shelf.h"

namespace rota::simulated {

// The same in every run, so that a demo can go on with an earlier one's log.
inline constexpr std::string_view kClusterUid = "00000000-0000-4000-8000-000000000000";

// Hands out UIDs, each once. It is no part of a backup.
class UidSource {
 public:
  explicit UidSource(Time start) : start_(start) {}
  std::string next();

 private:
  Time start_;  // Keeps two runs on one data directory apart.
  std::uint64_t issued_ = 0;
};

// The API server's objects, by kind and "NAMESPACE/NAME". Each write gets the next resource version and joins a queue
// of changes. Pointers into it last until the next write to that object.
class Store {
 public:
  struct Entry {
    Object object;
    Shared<Conduct> conduct;      // Only for a pod.
    bool came_with_node = false;  // No scheduler bound it.
  };
  using Shelf = KeyedShelf<Entry>::Entries;

  Store(const Calendar& clock, UidSource& uids);

  const Shelf& all(Kind kind) const { return shelves_.at(index_of(kind)).in_order(); }
  const Entry* find_entry(Kind kind, std::string_view key) const { return shelves_.at(index_of(kind)).find(key); }
  template <typename T>
  const T* find(std::string_view key) const {
    const Entry* entry = find_entry(kKindOf<T>, key);
    return entry == nullptr ? nullptr : &std::get<T>(entry->object);
  }
  const PodObject* find_pod(std::string_view key) const { return find<PodObject>(key); }
  std::vector<std::string> keys_in(Kind kind, std::string_view name_space) const;

  Absence absence_of(Kind kind) const { return absences_.at(index_of(kind)); }
  void set_absence(Kind kind, Absence absence) { absences_.at(index_of(kind)) = absence; }

  std::uint64_t version() const { return version_; }
  Time whole_second() const { return std::chrono::floor<std::chrono::seconds>(clock_->now()); }

  // Gives a new object its creation time, and a UID unless it has one. Its namespace comes to exist.
  void stamp(Metadata& meta);
  // Creates it, or else replaces all but its identity.
  void put(Object object, const Shared<Conduct>& conduct = {});
  // Changes an object that exists.
  template <typename T, typename Change>
  void modify(std::string_view key, Change change) {
    Object& object = shelves_.at(index_of(kKindOf<T>)).find(key)->object;
    change(std::get<T>(object));
    publish(object, false);
  }

  // As DELETE does: a pod on a node, a claim and a namespace are only marked, for their controllers to finish. So is a
  // ResourceClaim that has a finalizer.
  void remove(Kind kind, std::string_view key);
  void erase(Kind kind, std::string_view key);
  // It must exist.
  void erase_silently(Kind kind, std::string_view key) { shelves_.at(index_of(kind)).erase(key); }

  std::optional<Observed> take_change();

 private:
  void publish(Object& object, bool gone);

  const Calendar* clock_;
  UidSource* uids_;
  std::array<KeyedShelf<Entry>, kAllKinds.size()> shelves_;
  std::array<Absence, kAllKinds.size()> absences_{};
  std::uint64_t version_ = 0;
  // Of groups and devices, so that the pods' versions in a log do not depend on those.
  std::uint64_t side_version_ = 0;
  std::deque<Observed> changes_;
};

}  // namespace rota::simulated
