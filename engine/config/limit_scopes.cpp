#include <fmt/core.h>

#include "engine/config/partition_parts.h"
#include "engine/objects/names.h"
#include "engine/objects/text.h"

namespace rota {
namespace {

Limit read_limit(const Section& entry, const QueueQuota& quota) {
  entry.allow_keys({"limit", "users", "groups", "maxresources", "maxapplications"});
  Limit limit{.description = entry["limit"].text(),
              .users = entry["users"].texts(),
              .groups = entry["groups"].texts(),
              .max_resources = entry["maxresources"].resources(),
              .max_applications = entry["maxapplications"].count()};
  if (limit.users.empty() && limit.groups.empty()) entry.fail("a limit must name users or groups");
  if (limit.max_resources.empty() && limit.max_applications == 0) {
    entry.fail("a limit must set maxresources or maxapplications");
  }
  if (!limit.max_resources.empty() && limit.max_resources.fits_in({})) {
    entry["maxresources"].fail("a limit's maxresources may not all be 0");
  }
  if (quota.max_applications != 0 && limit.max_applications > quota.max_applications) {
    entry["maxapplications"].fail(fmt::format("a limit's maxapplications of {} is above the queue's {}",
                                              limit.max_applications, quota.max_applications));
  }
  check_within(entry["maxresources"], "a limit", limit.max_resources, "the queue's max", quota.max);
  return limit;
}

}  // namespace

void check_within(const Section& where, std::string_view what, const Resources& amounts, std::string_view bound_name,
                  const Resources& bound) {
  if (const auto over = amounts.first_over(bound, {})) {
    where.fail(fmt::format("{} of {} {} is above {} of {}", what, format_amount(*over, amounts.get(*over)), *over,
                           bound_name, format_amount(*over, bound.get(*over))));
  }
}

Resources filled_from(Resources own, const Resources& outer) {
  outer.for_each([&](std::string_view name, Amount amount) {
    if (!own.find(name)) own.set(name, amount);
  });
  return own;
}

const LimitScopes::Bound* LimitScopes::inherited(Bounds LimitScopes::* bounds, std::string_view name) const {
  for (const LimitScopes* scopes = parent_; scopes != nullptr; scopes = scopes->parent_) {
    if (const auto found = (scopes->*bounds).find(name); found != (scopes->*bounds).end()) return &found->second;
  }
  return nullptr;
}

void LimitScopes::take_in(const Section& name, Bounds LimitScopes::* bounds, const Limit& limit,
                          const std::string& queue) {
  const bool is_user = bounds == &LimitScopes::users_;
  const std::string& text = name.text();
  const std::string who = fmt::format("{} {}", is_user ? "user" : "group", in_quotes(text));
  Bounds& own = this->*bounds;
  if (text != kWildcard && !(is_user ? is_user_name(text) : is_group_name(text))) {
    name.fail(fmt::format("the name of {} is not legal", who));
  }
  if (own.contains(text)) name.fail(fmt::format("{} is named twice in the limits", who));
  if (own.contains(kWildcard)) name.fail(fmt::format("{} comes after '*', which must be last", who));
  if (!is_user && text == kWildcard && own.empty()) name.fail("the group '*' needs a named group before it");

  Bound bound{queue, {.max = limit.max_resources, .max_applications = limit.max_applications}};
  const Bound* same_name = inherited(bounds, text);
  if (const Bound* outer = same_name != nullptr ? same_name : inherited(bounds, kWildcard)) {
    const std::string outer_name = fmt::format("{}'s limit{}", outer->queue, outer == same_name ? "" : " for '*'");
    check_within(name, fmt::format("for {}, the limit", who), limit.max_resources, outer_name, outer->quota.max);
    const std::int64_t most = outer->quota.max_applications;
    if (most != 0 && (limit.max_applications == 0 || limit.max_applications > most)) {
      name.fail(fmt::format("{} needs a maxapplications within {} of {}", who, outer_name, most));
    }
    if (outer == same_name) bound.quota.max = filled_from(limit.max_resources, outer->quota.max);
  }
  own.emplace(text, std::move(bound));
}

std::vector<Limit> LimitScopes::read(const Section& limits, const QueueConfig& queue) {
  std::vector<Limit> read;
  for (const Section& entry : limits.items()) {
    const Limit& limit = read.emplace_back(read_limit(entry, queue.quota));
    for (const Section& user : entry["users"].items()) take_in(user, &LimitScopes::users_, limit, queue.path);
    for (const Section& group : entry["groups"].items()) take_in(group, &LimitScopes::groups_, limit, queue.path);
  }
  return read;
}

}  // namespace rota
