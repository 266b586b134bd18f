#include "replay/usage/usage_accounts.h"

#include <algorithm>

#include "replay/usage/portions.h"
#include "replay/views/models.h"

namespace rota::audit {

void UsageAccounts::charge(Circumstances at, Share share, const Resources& amounts, Time from, Time to) {
  if (!has_models(amounts)) return spread(at, share, amounts, "", from, to);
  // A node's cores are of no model, since pods without devices take from them too.
  for (const Portion& each : portions_of(amounts, share == Share::Idle ? "" : main_model_of(amounts))) {
    at.model = each.model;
    spread(at, share, each.amounts, each.priced_as, from, to);
  }
}

void UsageAccounts::spread(const Circumstances& at, Share share, const Resources& amounts, std::string_view priced_as,
                           Time from, Time to) {
  to = std::min(to, sheet_.to);
  for (Time start = std::max(from, sheet_.from), end; start < to; start = end) {
    end = std::min(to, next_period(options_.by, start));
    GroupUsage& row = share < Share::Idle ? row_at(at, start)
                                          : row_in(share == Share::Idle ? sheet_.idle : sheet_.foreign, at, start);
    enter(row, share, amounts, priced_as, (end - start).count(), *at.node);
  }
}

GroupUsage& UsageAccounts::row_at(const Circumstances& at, Time time) {
  if (scope_.sees(*at.pod)) return row_in(sheet_.groups, at, time);
  GroupUsage& others = sheet_.others[""];
  others.keys.resize(options_.by.size());
  return others;
}

GroupUsage& UsageAccounts::row_in(ByName<GroupUsage>& rows, const Circumstances& at, Time time) {
  read_keys(options_.by, at, time, values_);
  // The pods of an application tend to come together.
  if (&rows == last_rows_ && last_row_->keys == values_) return *last_row_;
  join_values(values_, name_);
  const auto [row, is_new] = rows.try_emplace(name_);
  if (is_new) row->second.keys = values_;
  last_rows_ = &rows;
  return *(last_row_ = &row->second);
}

void UsageAccounts::enter(GroupUsage& row, Share share, const Resources& amounts, std::string_view priced_as,
                          Amount milliseconds, const Labels& node) {
  Resources& held = row.milliseconds[index_of(share)];
  const bool is_ours = share < Share::Idle;
  if (is_ours) held.add(amounts, milliseconds);
  if (!options_.prices) return;
  std::vector<Amount>& priced = row.priced[index_of(share)];
  amounts.for_each([&](std::string_view resource, Amount amount) {
    std::optional<std::size_t> price = priced_as.empty() ? std::nullopt : options_.prices->find(priced_as, node);
    if (!price) price = options_.prices->find(resource, node);
    if (price) {
      if (priced.size() <= *price) priced.resize(*price + 1);
      priced[*price] += amount * milliseconds;
      if (!is_ours) held.add({{resource, amount}}, milliseconds);
    } else if (is_ours && (resource != kPods || options_.prices->names(kPods))) {
      sheet_.unpriced.add({{resource, amount}}, milliseconds);
    }
  });
}

void UsageAccounts::close() {
  if (options_.rolls_up) roll_up();
  for (ByName<GroupUsage>* rows : {&sheet_.groups, &sheet_.parents, &sheet_.others}) {
    for (auto& [name, row] : *rows) std::ranges::sort(row.waits);
  }
  std::erase_if(sheet_.foreign,
                [](const auto& row) { return row.second.milliseconds[index_of(Share::Foreign)].empty(); });
}

void UsageAccounts::roll_up() {
  const auto queue = std::ranges::find(options_.by, GroupKey()) - options_.by.begin();
  const std::size_t top = options_.queue ? options_.queue->size() : 1;
  for (const auto& [name, group] : sheet_.groups) {
    values_ = group.keys;
    for (std::string& path = values_[queue]; (path = std::string(parent_path(path))).size() >= top;) {
      // Further up, the sum would lack what other teams used.
      if (!scope_.covers(path)) break;
      join_values(values_, name_);
      GroupUsage& parent = sheet_.parents[name_];
      parent.keys = values_;
      parent.add(group);
    }
  }
  // A queue may have been a leaf first.
  for (auto& [name, parent] : sheet_.parents) {
    if (const auto own = sheet_.groups.find(name); own != sheet_.groups.end()) parent.add(own->second);
  }
}

}  // namespace rota::audit
