#include "replay/usage/grouping.h"

#include <fmt/compile.h>

#include <algorithm>

#include "engine/projector/summary.h"
#include "replay/report_io/errors.h"
#include "replay/report_io/parameters.h"
#include "replay/report_io/text.h"

namespace rota::audit {
namespace {

constexpr auto kKeyNames =
    names("queue", "user", "app", "namespace", "label", "instance-type", "node-label", "model", "day", "month");

bool takes_label(GroupKey::Kind kind) { return kind == GroupKey::Kind::Label || kind == GroupKey::Kind::NodeLabel; }

GroupKey parse_group_key(std::string_view text) {
  const std::size_t colon = text.find(':');
  const auto* const known = std::ranges::find(kKeyNames, text.substr(0, colon));
  GroupKey key{static_cast<GroupKey::Kind>(known - kKeyNames.begin())};
  if (colon != std::string_view::npos) key.label = text.substr(colon + 1);
  if (known == kKeyNames.end() || (takes_label(key.kind) ? key.label.empty() : colon != std::string_view::npos)) {
    Parameters::refuse(
        "by", "any of queue, user, app, namespace, label:KEY, instance-type, node-label:KEY, model, day, month", text);
  }
  return key;
}

// A bill by day asks for this for every pod, and formatting a whole time would take most of its time.
void write_date(Time time, bool with_day, std::string& text) {
  const std::chrono::year_month_day date(std::chrono::floor<std::chrono::days>(time));
  text.clear();
  fmt::format_to(std::back_inserter(text), FMT_COMPILE("{:04}-{:02}"), static_cast<int>(date.year()),
                 static_cast<unsigned>(date.month()));
  if (with_day) fmt::format_to(std::back_inserter(text), FMT_COMPILE("-{:02}"), static_cast<unsigned>(date.day()));
}

std::string_view value_of(const GroupKey& key, const Circumstances& at) {
  using enum GroupKey::Kind;
  if (key.kind == Model) return at.model;
  if (key.is_of_node()) {
    if (at.node == nullptr) return "";
    return key.kind == NodeLabel ? at.node->get(key.label) : instance_type_of(*at.node, at.instance_label);
  }
  if (at.pod == nullptr) return "";
  switch (key.kind) {
    case Queue:
      return at.queue;
    case User:
      return user_of(*at.pod);
    case App:
      return at.pod->app->spec->id;
    case Namespace:
      return at.pod->spec.name_space;
    default:
      return at.labels->get(key.label);
  }
}

}  // namespace

std::string GroupKey::name() const {
  return std::string(kKeyNames.at(index_of(kind))) + (takes_label(kind) ? ':' + label : "");
}

std::vector<GroupKey> parse_group_keys(std::string_view text) {
  std::vector<GroupKey> keys;
  for (const std::string_view each : split(text, ',')) {
    GroupKey key = parse_group_key(trimmed(each));
    if (std::ranges::count(keys, key) > 0) throw BadParameter("--by names " + printable(key.name()) + " twice");
    keys.push_back(std::move(key));
  }
  if (keys.empty()) keys.push_back(parse_group_key(text));
  return keys;
}

void read_keys(std::span<const GroupKey> keys, const Circumstances& at, Time time, std::vector<std::string>& values) {
  values.resize(keys.size());
  for (std::size_t index = 0; index < keys.size(); ++index) {
    const GroupKey& key = keys[index];
    if (key.is_of_time()) {
      write_date(time, key.kind == GroupKey::Kind::Day, values[index]);
    } else {
      values[index] = value_of(key, at);
    }
  }
}

Time next_period(std::span<const GroupKey> keys, Time time) {
  using namespace std::chrono;
  Time next = Time::max();
  for (const GroupKey& key : keys) {
    if (!key.is_of_time()) continue;
    const sys_days today = floor<days>(time);
    const year_month_day date(today);
    next = std::min<Time>(
        next, key.kind == GroupKey::Kind::Day ? today + days(1) : sys_days(date.year() / date.month() / 1 + months(1)));
  }
  return next;
}

void join_values(std::span<const std::string> values, std::string& name) {
  if (values.size() == 1) {
    name = values.front();
    return;
  }
  name.clear();
  for (const std::string& value : values) {
    if (&value != values.data()) name += ',';
    for (const char letter : value) {
      if (letter == ',' || letter == '\\') name += '\\';
      name += letter;
    }
  }
}

}  // namespace rota::audit
