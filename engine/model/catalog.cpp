#include "engine/model/catalog.h"

#include <type_traits>

#include "engine/model/check.h"

namespace rota {
namespace {

template <typename T>
constexpr bool kIsLogged = std::is_same_v<T, PodObject> || std::is_same_v<T, NodeObject>;

}  // namespace

std::string Catalog::key(std::string_view name_space, std::string_view name) {
  return name_space.empty() ? std::string(name) : std::string(name_space).append("/").append(name);
}

void Catalog::put(Object object) {
  std::visit(
      [this]<typename T>(T& typed) {
        if constexpr (kIsLogged<T>) {
          fail_invariant("pods and nodes belong in the log");
        } else {
          std::string name = key(typed.meta.name_space, typed.meta.name);
          std::get<Shelf<T>>(shelves_).insert_or_assign(std::move(name), std::move(typed));
        }
      },
      object);
}

void Catalog::erase(const Object& object) {
  std::visit(
      [this]<typename T>(const T& typed) {
        if constexpr (!kIsLogged<T>) std::get<Shelf<T>>(shelves_).erase(key(typed.meta.name_space, typed.meta.name));
      },
      object);
}

void Catalog::clear(Kind kind) {
  const auto clear_if_of_kind = [kind]<typename T>(Shelf<T>& shelf) {
    if (kind_of(Object(T{})) == kind) shelf.clear();
  };
  std::apply([&](auto&... shelf) { (clear_if_of_kind(shelf), ...); }, shelves_);
}

}  // namespace rota
