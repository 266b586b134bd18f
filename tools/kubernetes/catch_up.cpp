#include "tools/kubernetes/catch_up.h"

#include <algorithm>
#include <limits>

#include "tools/kubernetes/collection.h"

namespace rota {
namespace {

// Versions that are no numbers cannot be ordered, so they end the catch-up.
constexpr std::uint64_t kBeyondAll = std::numeric_limits<std::uint64_t>::max();

}  // namespace

void UidSet::set(std::string_view uid, bool present) {
  const std::size_t hash = std::hash<std::string_view>{}(uid);
  if (present) {
    hashes_.insert(hash);
  } else {
    hashes_.erase(hash);
  }
}

CatchUp::CatchUp(const WatchPosition& position, const ListPage& list)
    : reached_(version_number(position.version).value_or(kBeyondAll)),
      list_version_(version_number(list.version).value_or(0)) {
  if (is_complete()) return;
  gone_ = position.existing;
  for (const Object& object : list.objects) {
    const Metadata& meta = metadata_of(object);
    newest_object_ = std::max(newest_object_, version_number(meta.version).value_or(0));
    listed_.set(meta.uid, true);
    gone_.set(meta.uid, false);
  }
}

bool CatchUp::admit(const WatchEvent& event) {
  if (is_complete()) return false;
  reached_ = version_number(event.version).value_or(kBeyondAll);
  if (reached_ > list_version_ || !event.object) return false;
  const std::string& uid = metadata_of(*event.object).uid;
  gone_.set(uid, event.type != WatchEvent::Type::Deleted && !listed_.contains(uid));
  return true;
}

}  // namespace rota
