#pragma once

#include <array>
#include <map>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <variant>

#include "engine/model/nominees.h"
#include "engine/model/objects.h"
#include "engine/model/text_index.h"

namespace rota {

// The objects that decisions read but no view shows: every kind except pods and nodes, the nominees, and what pods say
// of devices. They are not logged, and are listed anew at each start.
class Catalog {
 public:
  // "NAMESPACE/NAME", or the name for a kind that has no namespace.
  static std::string key(std::string_view name_space, std::string_view name);

  // In the order of their keys.
  template <typename T>
  std::map<std::string, const T&> all() const {
    return {shelf<T>().begin(), shelf<T>().end()};
  }

  // Null if there is none. Valid until that object changes.
  template <typename T>
  const T* find(std::string_view key) const {
    const auto found = shelf<T>().find(key);
    return found == shelf<T>().end() ? nullptr : &found->second;
  }

  // A change is announced as one of Kind::Pod, with the node's name as its key.
  const Nominees& nominees() const { return nominees_; }
  Nominees& nominees() { return nominees_; }

  // By UID, of the pods that are live.
  const TextTable<Shared<PodDevices>>& pod_devices() const { return pod_devices_; }
  TextTable<Shared<PodDevices>>& pod_devices() { return pod_devices_; }

  Absence absence_of(Kind kind) const { return absences_.at(index_of(kind)); }
  void set_absence(Kind kind, Absence absence) { absences_.at(index_of(kind)) = absence; }

  void put(Object object);
  void erase(const Object& object);
  void clear(Kind kind);

 private:
  template <typename T>
  using Shelf = TextTable<T>;

  template <typename T>
  const Shelf<T>& shelf() const {
    static_assert(!is_logged(kKindOf<T>), "it is in the state");
    return std::get<Shelf<T>>(shelves_);
  }

  template <typename... T>
  static std::tuple<Shelf<T>...> shelves_for(const std::variant<T...>&);

  decltype(shelves_for(std::declval<Object>())) shelves_;
  Nominees nominees_;
  TextTable<Shared<PodDevices>> pod_devices_;
  std::array<Absence, kAllKinds.size()> absences_{};
};

}  // namespace rota
