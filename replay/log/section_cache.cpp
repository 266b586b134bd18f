#include "replay/log/section_cache.h"

namespace rota::chronicle {
namespace {

constexpr std::size_t kBytesAroundSection = 400;

std::size_t room_for(const Passage& passage) { return kBytesAroundSection + (passage.text ? passage.text->size() : 0); }

}  // namespace

std::optional<Passage> SectionCache::find(const Key& key) {
  const std::scoped_lock lock(mutex_);
  const auto place = places_.find(key);
  if (place == places_.end()) return std::nullopt;
  entries_.splice(entries_.begin(), entries_, place->second);
  return place->second->second;
}

void SectionCache::keep(const Key& key, const Passage& passage, bool is_wanted) {
  const std::scoped_lock lock(mutex_);
  if (places_.contains(key)) return;
  places_[key] = entries_.emplace(is_wanted ? entries_.begin() : entries_.end(), key, passage);
  for (bytes_ += room_for(passage); bytes_ > most_bytes_; entries_.pop_back()) {
    bytes_ -= room_for(entries_.back().second);
    places_.erase(entries_.back().first);
  }
}

}  // namespace rota::chronicle
