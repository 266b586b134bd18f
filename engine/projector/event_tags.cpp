// The tag that is stored for an event is its place in the variant Event, from 1. This list holds the variant and the
// schema's union to the numbers that logs already have, so it only ever grows at its end.

#include <array>

#include "engine/model/events.h"
#include "schema/events_generated.h"

namespace rota {
namespace {

template <std::size_t Tag, typename Body, schema::Event InSchema>
constexpr std::size_t checked_tag() {
  static_assert(std::same_as<std::variant_alternative_t<Tag - 1, Event>, Body>, "an event has moved in the variant");
  static_assert(index_of(InSchema) == Tag, "an event has moved in the schema's union");
  return Tag;
}

#define ROTA_TAG(tag, Body) checked_tag<tag, Body, schema::Event::Body>()
constexpr std::array kEventTags{
    ROTA_TAG(1, SchedulerAttached),
    ROTA_TAG(2, Gap),
    ROTA_TAG(3, ConfigAccepted),
    ROTA_TAG(4, ConfigRefused),
    ROTA_TAG(5, QueueDefined),
    ROTA_TAG(6, QueueRemoved),
    ROTA_TAG(7, QuotaDeadlineSet),
    ROTA_TAG(8, NodeAdded),
    ROTA_TAG(9, NodeUpdated),
    ROTA_TAG(10, NodeRemoved),
    ROTA_TAG(11, ShapeDefined),
    ROTA_TAG(12, AppSubmitted),
    ROTA_TAG(13, AppMoved),
    ROTA_TAG(14, AppRegrouped),
    ROTA_TAG(15, PodAdded),
    ROTA_TAG(16, ForeignPodAdded),
    ROTA_TAG(17, PodUpdated),
    ROTA_TAG(18, PodMoved),
    ROTA_TAG(19, PodForgotten),
    ROTA_TAG(20, PodDoomed),
    ROTA_TAG(21, ReservationSet),
    ROTA_TAG(22, VolumePlanSet),
    ROTA_TAG(23, WaitingSet),
    ROTA_TAG(24, GangMoved),
    ROTA_TAG(25, GangDeadlineSet),
    ROTA_TAG(26, PlaceholderOrdered),
    ROTA_TAG(27, LimitLowered),
    ROTA_TAG(28, HolderSet),
    ROTA_TAG(29, GangBroken),
    ROTA_TAG(30, PodOverdue),
    ROTA_TAG(31, Away),
    ROTA_TAG(32, CommandGiven),
    ROTA_TAG(33, CommandLapsed),
    ROTA_TAG(34, RunTimeReset),
    ROTA_TAG(35, GroupDefined),
    ROTA_TAG(36, GroupTermsSet),
    ROTA_TAG(37, GroupRemoved),
    ROTA_TAG(38, PodJoined),
    ROTA_TAG(39, PodPicked),
    ROTA_TAG(40, RoomHoldSet),
    ROTA_TAG(41, BindsWithheld),
    ROTA_TAG(42, GroupClockSet),
    ROTA_TAG(43, AppPlaced),
    ROTA_TAG(44, DevicePlanSet),
    ROTA_TAG(45, ClaimReleaseOrdered),
    ROTA_TAG(46, ClaimReleased),
    ROTA_TAG(47, BudgetMarked),
};
#undef ROTA_TAG

constexpr bool lists_every_event() {
  std::size_t count = 0;
  for (const std::size_t tag : kEventTags) {
    if (tag != ++count) return false;
  }
  return count == std::variant_size_v<Event>;
}
static_assert(kEventTags.size() == index_of(schema::Event::MAX), "the union has an event that kEventTags lacks");
static_assert(lists_every_event(), "a new event goes at the end of the variant, of the union and of kEventTags");

}  // namespace
}  // namespace rota
