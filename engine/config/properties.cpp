#include <fmt/core.h>

#include <array>

#include "engine/config/partition_parts.h"
#include "engine/objects/text.h"

namespace rota {
namespace {

constexpr std::string_view kPriorityPolicy = "priority.policy";
constexpr std::string_view kPriorityOffset = "priority.offset";
constexpr std::string_view kPreemptionPolicy = "preemption.policy";

// Each of these three leaves the field alone and returns false if the value is unusable.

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

struct Property {
  std::string_view name;
  std::string_view takes;
  bool (*set)(QueuePolicy& policy, std::string_view value);
};

constexpr std::array<Property, 15> kProperties{{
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
}};

}  // namespace

Labels read_properties(const Section& properties) {
  std::vector<Label> read;
  for (const Section& entry : properties.entries()) {
    if (!entry) continue;
    read.push_back({entry.key(), entry.text()});
    const auto* const property = std::ranges::find(kProperties, entry.key(), &Property::name);
    QueuePolicy trial;
    if (property == kProperties.end()) {
      entry.warn(fmt::format("the property {} has no effect in Rota", in_quotes(entry.key())));
    } else if (!property->set(trial, entry.text())) {
      entry.warn(fmt::format("the property {} takes {}, not {}, so its default applies", property->name,
                             property->takes, in_quotes(entry.text())));
    }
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
  return properties.merged_with(Labels(std::move(resets)));
}

QueuePolicy policy_from(const Labels& properties, bool leaf) {
  QueuePolicy policy;
  for (const Property& property : kProperties) {
    if (const auto value = properties.find(property.name)) property.set(policy, *value);
  }
  if (!leaf) {
    policy.app_order = QueuePolicy().app_order;
    policy.preemption_delay = QueuePolicy().preemption_delay;
  }
  return policy;
}

}  // namespace rota
