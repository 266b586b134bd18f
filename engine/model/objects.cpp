#include "engine/model/objects.h"

namespace rota {

const Metadata& metadata_of(const Object& object) {
  return std::visit([](const auto& typed) -> const Metadata& { return typed.meta; }, object);
}

Metadata& metadata_of(Object& object) {
  return std::visit([](auto& typed) -> Metadata& { return typed.meta; }, object);
}

}  // namespace rota
