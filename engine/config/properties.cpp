#include <fmt/core.h>

#include <array>

#include "engine/config/partition_parts.h"
#include "engine/config/share_properties.h"
#include "engine/objects/text.h"

namespace rota {
namespace {

constexpr std::string_view kPriorityPolicy = "priority.policy";
constexpr std::string_view kPriorityOffset = "priority.offset";
constexpr std::string_view kPreemptionPolicy = "preemption.policy";
constexpr std::string_view kBudget = "rota.budget";
constexpr std::string_view kBudgetPerUser = "rota.budget.per-user";
constexpr std::string_view kBudgetOfUser = "rota.budget.user.";
constexpr std::string_view kOrdersUsers = "rota.fairshare.users";
constexpr std::string_view kCountedResources = "rota.fairshare.resources";
constexpr std::string_view kBudgetForm = "hours by resource, as in nvidia.com/gpu=1000,vcore=50000";

// Each of these leaves the field alone and returns false if the value is unusable.

template <typename Value>
bool set_if_given(Value& field, const std::optional<Value>& value) {
  field = value.value_or(field);
  return value.has_value();
}

bool set_switch(bool& field, std::string_view value, std::string_view on, std::string_view off) {
  if (!equal_in_any_case(value, on) && !equal_in_any_case(value, off)) return false;
  field = equal_in_any_case(value, on);
  return true;
}

bool set_duration(Duration& field, std::string_view value, Duration least) {
  const std::optional<Duration> duration = parse_duration(value);
  return duration >= least && set_if_given(field, duration);
}

template <typename Part, typename Set>
bool set_within(Shared<Part>& part, Set set) {
  Part changed = *part;
  if (!set(changed)) return false;
  part = changed == Part() ? Shared<Part>() : Shared(std::move(changed));
  return true;
}

template <typename Value>
bool set_term(QueuePolicy& policy, Value BudgetTerms::* term, const std::optional<Value>& value) {
  return set_within(policy.budgets, [&](BudgetPolicy& budgets) { return set_if_given(budgets.terms.*term, value); });
}

bool set_budget(QueuePolicy& policy, Resources BudgetPolicy::* limits, std::string_view value) {
  return set_within(policy.budgets,
                    [&](BudgetPolicy& budgets) { return set_if_given(budgets.*limits, parse_budget(value)); });
}

struct Property {
  std::string_view name;
  std::string_view takes;
  bool (*set)(QueuePolicy& policy, std::string_view value);
};

constexpr std::array<Property, 23> kProperties{{
    {"application.sort.policy", "fifo or fair",
     [](QueuePolicy& policy, std::string_view value) {
       policy.app_order = value == "fair" ? AppOrder::Fair : AppOrder::Fifo;
       return is_one_of(value, {"fifo", "fair", "stateaware"});
     }},
    {"application.sort.priority", "enabled or disabled",
     [](QueuePolicy& policy, std::string_view value) {
       return set_switch(policy.priority_first, value, "enabled", "disabled");
     }},
    {kPriorityPolicy, "default or fence",
     [](QueuePolicy& policy, std::string_view value) {
       return set_switch(policy.priority_fence, value, "fence", "default");
     }},
    {kPriorityOffset, "an integer of 32 bits",
     [](QueuePolicy& policy, std::string_view value) {
       return set_if_given(policy.priority_offset, parse_integer<std::int32_t>(value));
     }},
    {kPreemptionPolicy, "default, fence or disabled",
     [](QueuePolicy& policy, std::string_view value) {
       return set_if_given(policy.preemption, named_in_any_case<PreemptionPolicy>(value));
     }},
    {"preemption.delay", "a duration above 0",
     [](QueuePolicy& policy, std::string_view value) {
       return set_duration(policy.preemption_delay, value, Duration(1));
     }},
    {"quota.preemption.delay", "a duration",
     [](QueuePolicy& policy, std::string_view value) {
       return set_duration(policy.quota_preemption_delay, value, Duration(0));
     }},
    {"rota.preemption.within-queue", "true or false",
     [](QueuePolicy& policy, std::string_view value) {
       return set_switch(policy.preempts_within_queue, value, "true", "false");
     }},
    {"rota.preemption.min-runtime", "a duration",
     [](QueuePolicy& policy, std::string_view value) { return set_duration(policy.min_runtime, value, Duration(0)); }},
    {"rota.preemption.whole-gang", "true or false",
     [](QueuePolicy& policy, std::string_view value) {
       set_switch(policy.preempts_groups_singly, value, "false", "true");
       return set_switch(policy.preempted_as_whole_gangs, value, "true", "false");
     }},
    {"rota.gang.give-up-after", "a duration",
     [](QueuePolicy& policy, std::string_view value) {
       return set_duration(policy.give_up_after, value, Duration(0));
     }},
    {"rota.time.default", "a duration",
     [](QueuePolicy& policy, std::string_view value) { return set_duration(policy.time_default, value, Duration(0)); }},
    {"rota.time.max", "a duration",
     [](QueuePolicy& policy, std::string_view value) { return set_duration(policy.time_max, value, Duration(0)); }},
    {"rota.backfill", "in-order, shortest-first or strict",
     [](QueuePolicy& policy, std::string_view value) {
       if (equal_in_any_case(value, "shortest-first")) policy.backfill = BackfillOrder::ShortestFirst;
       if (equal_in_any_case(value, "strict")) policy.backfill = BackfillOrder::Strict;
       return policy.backfill != BackfillOrder::InOrder || equal_in_any_case(value, "in-order");
     }},
    {"rota.backfill.patience", "a duration above 0",
     [](QueuePolicy& policy, std::string_view value) {
       return set_duration(policy.backfill_patience, value, Duration(1));
     }},
    {"rota.fairshare.half-life", "off or a duration of 1m or more",
     [](QueuePolicy& policy, std::string_view value) {
       return equal_in_any_case(value, "off") || set_within(policy.fair_share, [value](FairShare& rules) {
                return set_duration(rules.half_life, value, std::chrono::minutes(1));
              });
     }},
    {kOrdersUsers, "true or false",
     [](QueuePolicy& policy, std::string_view value) {
       return set_within(policy.fair_share,
                         [value](FairShare& rules) { return set_switch(rules.orders_users, value, "true", "false"); });
     }},
    {kCountedResources, "resources between commas, as in vcore,nvidia.com/gpu",
     [](QueuePolicy& policy, std::string_view value) {
       return set_within(policy.fair_share, [value](FairShare& rules) {
         return set_if_given(rules.resources, parse_resource_names(value));
       });
     }},
    {kBudget, kBudgetForm,
     [](QueuePolicy& policy, std::string_view value) { return set_budget(policy, &BudgetPolicy::limits, value); }},
    {kBudgetPerUser, kBudgetForm,
     [](QueuePolicy& policy, std::string_view value) { return set_budget(policy, &BudgetPolicy::per_user, value); }},
    {"rota.budget.period", "month, week or day",
     [](QueuePolicy& policy, std::string_view value) {
       return set_term(policy, &BudgetTerms::period, named_in_any_case<BudgetPeriod>(value));
     }},
    {"rota.budget.warn-at", "a percentage from 0 to 100",
     [](QueuePolicy& policy, std::string_view value) {
       return set_term(policy, &BudgetTerms::warn_at, parse_percent(value));
     }},
    {"rota.budget.action", "hold or warn",
     [](QueuePolicy& policy, std::string_view value) {
       return set_term(policy, &BudgetTerms::action, named_in_any_case<BudgetAction>(value));
     }},
}};

// Empty unless the property is one user's budget.
std::string_view user_named_by(std::string_view property) {
  return property.starts_with(kBudgetOfUser) ? property.substr(kBudgetOfUser.size()) : "";
}

bool is_budget(std::string_view property) {
  return property == kBudget || property == kBudgetPerUser || !user_named_by(property).empty();
}

// Unset if it will do what it says.
std::optional<std::string> objection_to(const std::string& name, const std::string& value) {
  const auto takes = [&value](std::string_view property, std::string_view what) {
    return fmt::format("the property {} takes {}, not {}, so its default applies", property, what, in_quotes(value));
  };
  if (user_named_by(name).empty()) {
    const auto* const property = std::ranges::find(kProperties, name, &Property::name);
    if (property == kProperties.end()) return fmt::format("the property {} has no effect in Rota", in_quotes(name));
    if (QueuePolicy trial; !property->set(trial, value)) return takes(name, property->takes);
  } else if (!parse_budget(value)) {
    return takes(in_quotes(name), kBudgetForm);
  }
  const auto unreal = is_budget(name) || name == kCountedResources ? find_unreal_resource(value) : std::nullopt;
  if (!unreal) return std::nullopt;
  return fmt::format("the property {} names {}, which no pod of a real cluster can ask for", in_quotes(name),
                     in_quotes(*unreal));
}

void set_user_budgets(QueuePolicy& policy, const Labels& properties) {
  set_within(policy.budgets, [&properties](BudgetPolicy& budgets) {
    for (const auto& [name, value] : properties) {
      const std::string_view user = user_named_by(name);
      std::optional<Resources> limits = user.empty() ? std::nullopt : parse_budget(value);
      if (limits) budgets.users.push_back({std::string(user), std::move(*limits)});
    }
    return !budgets.users.empty();
  });
}

}  // namespace

Labels read_properties(const Section& properties) {
  std::vector<Label> read;
  for (const Section& entry : properties.entries()) {
    if (!entry) continue;
    read.push_back({entry.key(), entry.text()});
    if (const std::optional<std::string> objection = objection_to(entry.key(), entry.text())) entry.warn(*objection);
  }
  return Labels(std::move(read));
}

Labels inheritable(const Labels& properties) {
  std::vector<Label> resets;
  const auto reset = [&](std::string_view name, const char* value) {
    if (properties.find(name)) resets.push_back({std::string(name), value});
  };
  reset(kPriorityPolicy, "default");
  reset(kPriorityOffset, "0");
  if (!equal_in_any_case(properties.get(kPreemptionPolicy), "disabled")) reset(kPreemptionPolicy, "default");
  std::vector<Label> passed_on;
  std::ranges::copy_if(properties, std::back_inserter(passed_on),
                       [](const Label& each) { return !is_budget(each.key); });
  return Labels(std::move(passed_on)).merged_with(Labels(std::move(resets)));
}

QueuePolicy policy_from(const Labels& properties, bool leaf) {
  QueuePolicy policy;
  for (const Property& property : kProperties) {
    if (const auto value = properties.find(property.name)) property.set(policy, *value);
  }
  set_user_budgets(policy, properties);
  if (!leaf) {
    policy.app_order = QueuePolicy().app_order;
    policy.preemption_delay = QueuePolicy().preemption_delay;
  }
  return policy;
}

void check_leaf_properties(const Section& properties, const QueuePolicy& policy) {
  const Section users = properties[kOrdersUsers];
  if (users && policy.fair_share->orders_users && policy.fair_share->half_life == Duration::zero()) {
    users.warn(fmt::format("the property {} has no effect without rota.fairshare.half-life", kOrdersUsers));
  }
}

}  // namespace rota
