#include "replay/views/event_records.h"

#include "engine/model/overloaded.h"
#include "engine/objects/json_writer.h"
#include "replay/views/record_derivation.h"
#include "replay/views/units.h"

namespace rota {
namespace {

// A pod's model is known only after the record of its allocation, so amounts with models would not add up.
bool shows_models(const EventRecord& record) {
  using enum RecordDetail;
  return record.detail == QueueMax || record.detail == QueueGuaranteed || record.detail == UserLimit ||
         record.detail == GroupLimit;
}

}  // namespace

void derive_records(const State& before, const Event& event, const RecordSink& sink) {
  std::visit(Overloaded{
                 // YuniKorn has no record for these. Any other event needs a derive().
                 [](const OneOf<SchedulerAttached, Gap, Away, ConfigRefused, ShapeDefined, PodForgotten, VolumePlanSet,
                                GangMoved, GangBroken, GangDeadlineSet, PlaceholderOrdered, LimitLowered, PodOverdue,
                                HolderSet, CommandLapsed, RunTimeReset, GroupDefined, GroupTermsSet, GroupRemoved,
                                PodJoined, PodPicked, RoomHoldSet, BindsWithheld, GroupClockSet, DevicePlanSet,
                                ClaimReleaseOrdered, ClaimReleased, BudgetMarked> auto&) {},
                 [&](const auto& typed) -> decltype(derivation::derive(before, typed, sink)) {
                   derivation::derive(before, typed, sink);
                 },
             },
             event);
}

std::string record_json(const EventRecord& record, Time time) {
  std::string text;
  JsonWriter json(text);
  json.begin_object()
      .field("type", index_of(record.type))
      .field("objectID", record.object)
      .field_if_set("message", record.message)
      .field("timestampNano", unix_nanoseconds(time))
      .field_if_set("eventChangeType", index_of(record.change))
      .field_if_set("eventChangeDetail", index_of(record.detail))
      .field_if_set("referenceID", record.reference);
  json.key("resource").begin_object();
  if (record.resource != nullptr && !record.resource->empty()) {
    json.key("resources").begin_object();
    record.resource->for_each([&](std::string_view name, Amount amount) {
      if (is_model_name(name) && !shows_models(record)) return;
      json.key(name).begin_object().field_if_set("value", amount).end_object();
    });
    json.end_object();
  }
  json.end_object().end_object();
  text.shrink_to_fit();
  return text;
}

}  // namespace rota
