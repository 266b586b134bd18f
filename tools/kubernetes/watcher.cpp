#include "tools/kubernetes/watcher.h"

#include <fmt/core.h>

#include <utility>

namespace rota {
namespace {

using namespace std::chrono_literals;

// A connection that has gone silent is noticed only when its watch should have ended.
constexpr Duration kLongestWatch = 50s;
// A watch that ends sooner than this, with nothing said, counts as a failure.
constexpr Duration kShortestWatch = 1s;
constexpr int kFailuresBeforeNewList = 5;
constexpr Duration kMissingKindRetry = 30s;

// A start waits no longer for an optional kind that the server fails to list, as when its conversion webhook is dead.
constexpr int kMostFailedFirstLists = 7;
constexpr Duration kMostTimeLost = 10s;

constexpr std::chrono::seconds kCatchUpDeadline = 5s;
constexpr Duration kCatchUpSilence = 2s;
// A server sends its backlog at once, so this is enough to hear of pods that came and went.
constexpr Duration kCatchUpLinger = 25ms;

}  // namespace

Watcher::Watcher(Kind kind, std::string_view home_namespace, ApiClient& client, Outlets outlets, WatchPosition position)
    : client_(client),
      collection_(kind, home_namespace, client),
      outlets_(std::move(outlets)),
      position_(std::move(position)) {}

void Watcher::run() {
  while (!stopped_) {
    std::optional<ListPage> listed = list();
    if (!listed) continue;
    if (collection_.kind() == Kind::Pod && !std::exchange(expired_, false)) catch_up_to(*listed);
    deliver_list(std::move(*listed));
    follow();
  }
}

std::optional<ListPage> Watcher::list() {
  ListPage page;
  for (int failures = 0; failures < kFailuresBeforeNewList;) {
    const Monotonic::time_point started = Monotonic::now();
    const ApiReply reply = collection_.list_more(page);
    if (reply.ok()) {
      outlets_.troubles.request_worked();
      if (page.continue_token.empty()) return page;
      continue;
    }
    if (const Absence absence = absence_after(reply, Monotonic::now() - started); absence != Absence::None) {
      note_absence(absence, reply);
      pause(kMissingKindRetry);
      break;
    }
    if (can_do_without(reply)) {
      outlets_.troubles.warn(fmt::format("scheduling as if there were no new {} objects, which cannot be listed: {}",
                                         name_of(collection_.kind()), reply.message()));
      if (!has_listed_) deliver_list({});
      pause(kMissingKindRetry);
      break;
    }
    ++failures;
    report("list", reply);
    // Overload is no reason to throw the pages so far away.
    if (!pause(back_off_.next(reply.retry_after)) || reply.status != 429) break;
  }
  return std::nullopt;
}

bool Watcher::can_do_without(const ApiReply& refusal) const {
  using enum KindTraits::Need;
  const KindTraits::Need need = traits_of(collection_.kind()).need;
  return (refusal.status == 404 && need != Always) || (refusal.status == 403 && need == IfAllowed);
}

bool Watcher::is_optional() const { return traits_of(collection_.kind()).need == KindTraits::Need::Optional; }

Absence Watcher::absence_after(const ApiReply& failure, Monotonic::duration lasted) {
  if (!is_optional()) return Absence::None;
  if (failure.status == 403) return Absence::Forbidden;
  if (failure.status == 404) return Absence::NotServed;
  // The first two are no fault of this kind, and keep all others away too.
  if (failure.status == 0 || failure.status == 401 || has_listed_) return Absence::None;
  time_lost_ += lasted;
  return ++failed_first_lists_ >= kMostFailedFirstLists || time_lost_ >= kMostTimeLost ? Absence::NotServed
                                                                                       : Absence::None;
}

void Watcher::note_absence(Absence absence, const ApiReply& reply) {
  if (absence == absence_) return;
  // Most clusters lack most of these kinds, and a pod that needs one is told.
  const bool is_failure = reply.status != 403 && reply.status != 404;
  if (is_failure || (has_listed_ && absence_ == Absence::None)) {
    log_line(is_failure ? Severity::Warning : Severity::Info,
             fmt::format("{} objects cannot be listed, so pods that need one wait: {}", name_of(collection_.kind()),
                         reply.message()));
  }
  absence_ = absence;
  has_listed_ = true;
  position_ = {};
  outlets_.deliver({Listed{.kind = collection_.kind(), .absence = absence}});
}

void Watcher::catch_up_to(const ListPage& list) {
  CatchUp goal(position_, list);
  const Monotonic::time_point deadline = Monotonic::now() + kCatchUpDeadline;
  const auto listener = [&](std::vector<WatchEvent> events) {
    std::vector<WatchEvent> missed;
    for (WatchEvent& event : events) {
      if (goal.admit(event)) missed.push_back(std::move(event));
    }
    deliver_events(std::move(missed), true);
    if (goal.is_complete()) return Duration::zero();
    return goal.explains_list() ? kCatchUpLinger : kCatchUpSilence;
  };
  for (int failures = 0; !goal.is_complete() && failures < kFailuresBeforeNewList && Monotonic::now() < deadline;) {
    const std::string from = position_.version;
    const ApiReply reply = collection_.watch(from, kCatchUpDeadline, listener);
    if (reply.hung_up || reply.status == 410) return;
    // The server ends a watch whose backlog is long, and then it carries on from where it got to.
    if (reply.ok() && position_.version != from) continue;
    ++failures;
    if (!reply.ok()) report("watch", reply);
    if (!pause(back_off_.next(reply.retry_after)) || goal.explains_list()) return;
  }
}

void Watcher::deliver_list(ListPage list) {
  const std::optional<std::uint64_t> ours = version_number(position_.version);
  const std::optional<std::uint64_t> theirs = version_number(list.version);
  const bool rewound = ours && theirs && *theirs < *ours;
  if (rewound && collection_.kind() == Kind::Pod) {
    outlets_.troubles.warn(
        fmt::format("the cluster is at version {}, but had reached {}: it was restored from a backup", *theirs, *ours));
  }
  position_ = {.version = list.version};
  if (collection_.kind() == Kind::Pod) {
    for (const Object& pod : list.objects) position_.existing.set(metadata_of(pod).uid, true);
  }
  has_listed_ = true;
  if (std::exchange(absence_, Absence::None) != Absence::None) {
    log_line(Severity::Info, fmt::format("{} objects can be listed now", name_of(collection_.kind())));
  }
  std::vector<Input> inputs;
  inputs.emplace_back(Listed{collection_.kind(), std::move(list.objects), std::move(list.version), rewound});
  outlets_.deliver(std::move(inputs));
}

void Watcher::follow() {
  for (int failures = 0; failures < kFailuresBeforeNewList;) {
    const std::string from = position_.version;
    const auto timeout = std::chrono::ceil<std::chrono::seconds>(jittered(kLongestWatch));
    const Monotonic::time_point started = Monotonic::now();
    const ApiReply reply = collection_.watch(from, timeout, [&](std::vector<WatchEvent> events) {
      deliver_events(std::move(events), false);
      return 2 * kLongestWatch;
    });
    const Monotonic::duration lasted = Monotonic::now() - started;
    const bool heard = position_.version != from;
    const bool worked = heard || (reply.status == 200 && lasted >= kShortestWatch);
    if (worked) {
      back_off_.reset();
      failures = 0;
    }
    if (worked && reply.ok()) {
      outlets_.troubles.request_worked();
      // A server that is behind our version accepts the watch, and says nothing.
      if (!heard && lasted >= timeout && !server_has_our_version()) return;
      continue;
    }
    // Its CRD or the right to it has gone, and a list will say so. If only the watch is refused, lists stand in for it.
    if (is_optional() && (reply.status == 403 || reply.status == 404)) {
      if (collection_.present_version()) {
        report("watch", reply);
        pause(kMissingKindRetry);
      }
      return;
    }
    ++failures;
    expired_ = reply.status == 410;
    if (!reply.ok() && !expired_) report("watch", reply);
    if (!pause(back_off_.next(reply.retry_after)) || expired_) return;
    if (!reply.ok() && reply.status != 429 && !server_has_our_version()) return;
  }
}

void Watcher::deliver_events(std::vector<WatchEvent> events, bool late) {
  std::vector<Input> inputs;
  inputs.reserve(events.size());
  for (WatchEvent& event : events) {
    if (!event.version.empty()) position_.version = std::move(event.version);
    if (!event.object) continue;
    const bool gone = event.type == WatchEvent::Type::Deleted;
    if (collection_.kind() == Kind::Pod) position_.existing.set(metadata_of(*event.object).uid, !gone);
    inputs.emplace_back(Observed{std::move(*event.object), gone, late});
  }
  if (!inputs.empty()) outlets_.deliver(std::move(inputs));
}

// False also if there is no answer: during an outage the cluster may be restored, and then move past our version.
bool Watcher::server_has_our_version() {
  const std::optional<std::uint64_t> theirs = collection_.present_version();
  if (theirs) outlets_.troubles.request_worked();
  return theirs && theirs >= version_number(position_.version);
}

void Watcher::report(std::string_view verb, const ApiReply& reply) {
  if (!pause(Duration::zero())) return;
  ++outlets_.statistics.watch_errors;
  // Whatever cuts one stream cuts them all, and one line tells that.
  if (reply.status == 200) return outlets_.troubles.warn(fmt::format("a {} broke off: {}", verb, reply.failure));
  outlets_.troubles.request_failed(fmt::format("{} {} objects", verb, name_of(collection_.kind())), reply);
}

bool Watcher::pause(Duration duration) {
  stopped_ = !client_.pause(duration);
  return !stopped_;
}

}  // namespace rota
