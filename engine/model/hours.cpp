#include "engine/model/hours.h"

namespace rota {

Amount counted_unit(std::string_view resource) {
  constexpr Amount kGibibyte = Amount{1} << 30;
  if (resource == kVcore) return 1000;
  return format_amount(resource, kGibibyte) == "1Gi" ? kGibibyte : 1;
}

}  // namespace rota
