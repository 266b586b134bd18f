#include "replay/activity/activity_item.h"

#include <algorithm>
#include <map>
#include <span>

namespace rota::audit {
namespace {

constexpr std::size_t kMostVictimsListed = 10;
constexpr std::size_t kMostChangesListed = 20;

void write_party(JsonWriter& json, const chronicle::Party& party) {
  json.field_if_set("queue", party.queue);
  if (party.id.empty()) return;
  json.field("application", party.id).field("instance", static_cast<Seq>(party.instance));
  json.field_if_set("knownAs", party.known_as).field_if_set("user", party.user);
}

}  // namespace

ActivityItem::ActivityItem(const Activity& activity, const ActivityEntry& entry) : entry_(entry) {
  const std::vector<Happening> parts = activity.parts_of(entry);
  first_ = parts.front();
  subject_ = first_.subject;
  std::map<AppId, Share> shares;
  for (const Happening& part : parts) {
    const bool is_named = !part.subject.id.empty();
    Share& share = shares[is_named ? part.subject.instance : AppId::None];
    if (is_named) share.app = part.subject;
    ++share.pods;
    if (part.is_placeholder) ++placeholders_;
    if (part.subject.queue != subject_.queue) subject_.queue = {};
  }
  for (const auto& [instance, share] : shares) shares_.push_back(share);
  std::ranges::stable_sort(shares_, std::greater(), &Share::pods);
  if (shares_.size() > 1) subject_ = {.queue = subject_.queue};
}

Table ActivityItem::empty_table() {
  return {.key = "activity",
          .title = "Activity",
          .columns = {"seq", "time", "kind", "queue", "message"},
          .sentences = {"message"},
          .spare = {"queue"}};
}

std::vector<Cell> ActivityItem::row() const {
  return {entry_.seq, entry_.time, kActivityKinds.at(index_of(entry_.kind)), subject_.queue, message()};
}

void ActivityItem::write(JsonWriter& json) const {
  json.begin_object().field("seq", entry_.seq).field("time", format_time(entry_.time));
  json.field("kind", kActivityKinds.at(index_of(entry_.kind))).field("type", name_of(first_.type));
  json.field("message", message()).field("count", entry_.parts.size()).field_if_set("placeholders", placeholders_);
  write_party(json, subject_);
  json.field_if_set("pod", first_.pod).field_if_set("actor", first_.actor).field_if_set("reason", first_.reason);
  if (entry_.parts.size() > 1) json.field("lastTime", format_time(entry_.to));
  if (first_.type == HappeningType::Move) json.field_if_set("toQueue", first_.other.queue);
  if (entry_.kind == ActivityKind::Budget) json.field_if_set("user", first_.subject.user);
  if (entry_.kind == ActivityKind::Preemption) write_preemption(json);
  if (entry_.kind == ActivityKind::Outage) {
    json.field("from", format_time(entry_.from)).field("to", format_time(entry_.to));
  }
  const std::span listed(first_.changes.data(), std::min(first_.changes.size(), kMostChangesListed));
  json.array_if_any("changes", listed).field_if_set("changesLeftOut", first_.changes.size() - listed.size());
  json.end_object();
}

void ActivityItem::write_preemption(JsonWriter& json) const {
  const chronicle::Party& asker = first_.other;
  json.field("rule", name_of(first_.rule)).field_if_set("forQueue", asker.queue);
  if (!asker.id.empty()) json.field("forApplication", asker.id).field("forInstance", static_cast<Seq>(asker.instance));
  json.key("victims").begin_array();
  for (const Share& share : std::span(shares_.data(), std::min(shares_.size(), kMostVictimsListed))) {
    write_party(json.begin_object(), share.app);
    json.field("count", share.pods).end_object();
  }
  json.end_array();
}

}  // namespace rota::audit
