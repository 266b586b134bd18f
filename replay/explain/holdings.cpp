#include "replay/explain/holdings.h"

#include <fmt/core.h>

#include <algorithm>
#include <tuple>
#include <unordered_set>
#include <utility>

#include "replay/explain/lacks.h"
#include "replay/usage/usage_rows.h"

namespace rota::audit {
namespace {

constexpr std::size_t kLargestShown = 10;

// People see cores and gibibytes.
Figure hours_held(std::string_view resource, Amount milliseconds) {
  const std::string_view unit = is_billed_in_gibibytes(resource) ? "Gi" : "";
  return {static_cast<double>(milliseconds) / 3'600'000,
          resource_hours(resource, milliseconds).text + std::string(unit)};
}

std::string held_in_words(Resources amounts) {
  const auto slots = static_cast<std::int64_t>(amounts.get(kApplicationSlots));
  if (slots == 0) return format_resources(amounts);
  amounts -= Resources{{kApplicationSlots, slots}};
  const std::string places = fmt::format("{} place{} under maxapplications", slots, slots == 1 ? "" : "s");
  return amounts.empty() ? places : fmt::format("{} and {}", format_resources(amounts), places);
}

}  // namespace

void Holdings::set(const Pod& pod, Resources amounts, Time now) {
  const auto id = static_cast<Seq>(pod.id);
  if (!release_if_changed(id, amounts, now)) return;
  if (pod.app != nullptr) return charge(id, account_of(*pod.app), std::move(amounts), now);
  Account& account =
      accounts_
          .try_emplace(
              id, Account{.id = id, .name = qualified_name(pod.spec), .is_foreign = true, .is_seen = scope_.sees(pod)})
          .first->second;
  account.allocated.raise_to(pod.request());
  charge(id, account, std::move(amounts), now);
}

void Holdings::set(const PodGroup& group, const App& app, Resources amounts, Time now) {
  const auto id = static_cast<Seq>(group.id);
  if (release_if_changed(id, amounts, now)) charge(id, account_of(app), std::move(amounts), now);
}

void Holdings::set(const App& app, Resources amounts, Time now) {
  const auto id = static_cast<Seq>(app.id);
  if (release_if_changed(id, amounts, now)) charge(id, account_of(app), std::move(amounts), now);
}

bool Holdings::release_if_changed(Seq id, const Resources& amounts, Time now) {
  const auto known = charges_.find(id);
  if (known != charges_.end() && known->second.amounts == amounts) return false;
  if (known != charges_.end()) release(id, now);
  return !amounts.empty();
}

Holdings::Account& Holdings::account_of(const App& app) {
  const auto id = static_cast<Seq>(app.id);
  Account& account = accounts_[id];
  if (account.id == 0) account = {.id = id, .name = app.spec->id, .user = app.spec->user};
  // It may have moved since it last held something.
  account.queue = app.queue_path;
  account.is_seen = scope_.sees(app);
  account.allocated.raise_to(app.allocated + app.placeholder_allocated);
  return account;
}

void Holdings::charge(Seq id, Account& account, Resources amounts, Time now) {
  account.counted.raise_to(amounts);
  if (!account.is_seen) ever_.amounts.raise_to(hidden_charges_ += amounts);
  charges_.emplace(id, Charge{&account, std::move(amounts), now, account.is_seen});
}

void Holdings::release(Seq id, Time until) {
  const auto entry = charges_.extract(id);
  if (!entry) return;
  const Charge& ended = entry.mapped();
  if (!ended.is_seen) hidden_charges_ -= ended.amounts;
  if (until > ended.since) ended.account->milliseconds.add(ended.amounts, (until - ended.since).count());
}

void Holdings::release_all(Time until) {
  while (!charges_.empty()) release(charges_.begin()->first, until);
}

void Holdings::note_present() {
  present_.amounts = hidden_charges_;
  std::unordered_set<const Account*> counted;
  for (const auto& [id, each] : charges_) {
    if (!each.is_seen && counted.insert(each.account).second) present_.count_in(*each.account);
  }
}

void Holdings::close(Seq id) {
  const auto entry = accounts_.extract(id);
  if (!entry) return;
  const Account& account = entry.mapped();
  if (!account.is_seen) return ever_.count_in(account);
  account.counted.for_each([&](std::string_view resource, Amount /*most*/) {
    const auto rank = [resource](const Account& each) {
      return std::tuple(-each.milliseconds.get(resource), -each.allocated.get(resource), each.id);
    };
    std::vector<Account>& largest = largest_[std::string(resource)];
    largest.insert(std::ranges::lower_bound(largest, rank(account), {}, rank), account);
    if (largest.size() > kLargestShown) largest.pop_back();
  });
}

Table Holdings::table(const Resources& weights) {
  while (!accounts_.empty()) close(accounts_.begin()->first);
  std::vector<std::string_view> resources;
  resources.reserve(largest_.size());
  for (const auto& [resource, largest] : largest_) resources.emplace_back(resource);
  std::ranges::stable_sort(resources, {}, [&weights](std::string_view resource) { return -weights.get(resource); });

  Table table{.key = "holders",
              .title = "Held what it lacked",
              .columns = {"application", "instance", "queue", "user", "resource", "resourceHours", "allocated"},
              .only_in_json = {"instance"}};
  for (const std::string_view resource : resources) {
    const std::vector<Account>& largest = largest_.find(resource)->second;
    for (const Account& each : largest) {
      const Amount held = each.milliseconds.get(resource);
      // A wait that has only just begun still shows who is in the way.
      if (held == 0 && largest.front().milliseconds.get(resource) > 0) break;
      table.rows.push_back({each.name, each.is_foreign ? Cell() : Cell(each.id), each.queue, each.user, resource,
                            hours_held(resource, held), each.allocated});
    }
  }
  return table;
}

void Holdings::tell_of(OtherTeams& others) const {
  others.tell("holders", present_.count, "holds", "hold", held_in_words(present_.amounts));
  if (ever_.count.total() == present_.count.total()) return;
  others.tell("holders", ever_.count, "held", "held",
              fmt::format("up to {} while it waited", held_in_words(ever_.amounts)));
}

}  // namespace rota::audit
