#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "engine/model/hours.h"
#include "engine/model/labels.h"
#include "engine/model/resources.h"

namespace rota::audit {

inline bool is_billed_in_gibibytes(std::string_view resource) {
  return resource != kVcore && counted_unit(resource) > 1;
}

class PriceList {
 public:
  static constexpr std::size_t kMostBytes = 1 << 20;

  // docs/audit.md gives the form. Throws InputError with "NAME:LINE: cause".
  PriceList(std::string_view text, std::string_view name);

  const std::string& currency() const { return currency_; }
  std::size_t size() const { return prices_.size(); }
  // Whether any node has a price for it.
  bool names(std::string_view resource) const;
  // The place of the first price that matches.
  std::optional<std::size_t> find(std::string_view resource, const Labels& node) const;

  // Of so many resource-milliseconds at each price, which may be fewer than there are. It is exact until it is rounded
  // to two decimals, halves away from zero.
  std::string cost_of(std::span<const Amount> milliseconds) const;

 private:
  struct Price {
    std::string resource;
    Amount per_hour = 0;  // In parts of kPriceScale.
    Labels node_selector;
  };

  std::string currency_;
  std::vector<Price> prices_;
};

}  // namespace rota::audit
