#include "engine/model/labels.h"

#include <algorithm>

namespace rota {

Labels::Labels(std::vector<Label> entries) {
  if (entries.empty()) return;
  const auto not_ascending = [](const Label& left, const Label& right) { return left.key >= right.key; };
  if (std::ranges::adjacent_find(entries, not_ascending) != entries.end()) {
    std::ranges::reverse(entries);
    std::ranges::stable_sort(entries, {}, &Label::key);
    entries.erase(std::ranges::unique(entries, {}, &Label::key).begin(), entries.end());
  }
  entries_ = Shared(std::move(entries));
}

Labels Labels::merged_with(const Labels& other) const {
  if (other.empty()) return *this;
  std::vector<Label> entries = *entries_;
  entries.insert(entries.end(), other.begin(), other.end());
  return Labels(std::move(entries));
}

}  // namespace rota
