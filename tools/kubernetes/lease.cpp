#include "tools/kubernetes/lease.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "engine/objects/text.h"
#include "replay/log/point.h"
#include "replay/log/terms.h"
#include "replay/replica/last_writer.h"

namespace rota {
namespace {

constexpr std::string_view kLogId = "rota/log-id";
constexpr std::string_view kLogHead = "rota/log-head";
// Stays "true" until the holder's Gap is durable, so that a crash before that does not lose it.
constexpr std::string_view kGapOwed = "rota/gap-owed";
// Only with a replica: the first sequence number of the newest term that followed a gap, or 0.
constexpr std::string_view kLogStart = "rota/log-start";

constexpr int kRenewalsPerDuration = 5;
constexpr Duration kLongestLook = std::chrono::milliseconds(500);
constexpr Duration kLongestRequest = std::chrono::seconds(5);

YamlNode text(std::string value) { return {.type = YamlNode::Type::String, .text = std::move(value)}; }
YamlNode number(std::int64_t value) { return {.type = YamlNode::Type::Integer, .text = std::to_string(value)}; }

// The map under `key`, made if there is none.
YamlNode& part(YamlNode& map, std::string_view key) { return map.set(key, map[key]); }

const std::string& holder_of(const YamlNode& record) { return record["spec"]["holderIdentity"].text; }
const YamlNode& annotations_of(const YamlNode& record) { return record["metadata"]["annotations"]; }

// Above this, the next term's numbers would not be exact in JSON.
constexpr Seq kHighestBelieved = Seq{1} << 52U;

Seq seq_in(const YamlNode& record, std::string_view key) {
  const Seq seq = parse_integer<Seq>(annotations_of(record)[key].text).value_or(0);
  return seq <= kHighestBelieved ? seq : 0;
}

}  // namespace

Lease::Lease(LeaseOptions options, TroubleLog& troubles) : options_(std::move(options)), troubles_(troubles) {}

bool Lease::acquire(ApiClient& client, const Candidacy& candidacy) {
  const Duration interval = std::min(options_.duration / kRenewalsPerDuration, kLongestLook);
  while (!try_to_acquire(client, candidacy.prepare)) {
    if (candidacy.stand_by) candidacy.stand_by();
    if (!client.pause(std::max(interval, std::exchange(retry_after_, {})))) return false;
  }
  stands_by_ = false;
  return true;
}

void Lease::keep(ApiClient& client) {
  const Duration interval = options_.duration / kRenewalsPerDuration;
  for (Duration delay = interval; client.pause(delay) && is_held();) {
    const Attempt attempt = renew(client);
    if (attempt == Attempt::Taken) {
      const std::lock_guard lock(mutex_);
      deadline_ = {};
      return;
    }
    delay = attempt == Attempt::Held ? interval : std::max(interval / 4, std::exchange(retry_after_, {}));
  }
}

void Lease::release(ApiClient& client) {
  if (!is_held()) return;
  {
    const std::lock_guard lock(mutex_);
    deadline_ = {};
  }
  YamlNode record = parse_reply(send(client, "GET").body);
  if (holder_of(record) != options_.identity) return;
  sign(record);
  part(record, "spec").set("holderIdentity", text(""));
  if (const ApiReply reply = send(client, "PUT", to_json(record)); !reply.ok()) failed(client, "release", reply);
}

std::optional<std::string> Lease::named_log(ApiClient& client) {
  const std::optional<YamlNode> record = read(client);
  return record ? std::optional(annotations_of(*record)[kLogId].text) : std::nullopt;
}

Monotonic::time_point Lease::deadline() const {
  const std::lock_guard lock(mutex_);
  return deadline_;
}

std::string Lease::other_holder() const {
  const std::lock_guard lock(mutex_);
  return seen_holder_;
}

bool Lease::is_held() const {
  const std::lock_guard lock(mutex_);
  return options_.now() < deadline_;
}

std::optional<YamlNode> Lease::read(ApiClient& client) {
  const ApiReply reply = send(client, "GET");
  if (!reply.ok() && reply.status != 404) {
    failed(client, "read", reply);
    return std::nullopt;
  }
  troubles_.request_worked();
  YamlNode record = reply.ok() ? parse_reply(reply.body) : YamlNode{};
  term_start_ = std::max<Seq>(term_start_, seq_in(record, kLogStart));
  return record;
}

bool Lease::try_to_acquire(ApiClient& client, const std::function<bool()>& prepare) {
  std::optional<YamlNode> record = read(client);
  if (!record) return false;
  if (!is_free(*record)) {
    stands_by_ = true;
    return false;
  }
  // The write fails if the record changes meanwhile.
  if (prepare && !prepare()) return false;
  const LeasedLog log = options_.log();
  const bool lacks_history = shows_unlogged_history(*record, log) || annotations_of(*record)[kGapOwed].text == "true";
  owes_gap_ = lacks_history || may_hide_unshipped_history(*record, log);
  // A record of our own is from a try whose reply was lost, or from a term that has noted its own end.
  if (holder_of(*record) != options_.identity) {
    log_whole_until_ = lacks_history ? Time() : parse_time((*record)["spec"]["renewTime"].text).value_or(Time());
  }
  const Seq last_start = term_start_;
  if (owes_gap_ && log.has_replica) {
    term_start_ = next_term_start(last_start, std::max(log.head, seq_in(*record, kLogHead)));
  }
  if (write(client, std::move(*record), true) == Attempt::Held) return is_held();
  term_start_ = last_start;
  return false;
}

Lease::Attempt Lease::renew(ApiClient& client) {
  std::optional<YamlNode> record = read(client);
  if (!record) return Attempt::Failed;
  if (!is_free(*record) || shows_unlogged_history(*record, options_.log())) return Attempt::Taken;
  // Another has held it and let go, which a clock that stood still has hidden from us.
  if (options_.log().has_replica && !record->is_null() && holder_of(*record).empty()) return Attempt::Taken;
  return write(client, std::move(*record), false);
}

Lease::Attempt Lease::write(ApiClient& client, YamlNode record, bool first) {
  const char* const method = record.is_null() ? "POST" : "PUT";
  sign(record);
  // Others count the duration from when they see the write, which is later than this.
  const Monotonic::time_point until = options_.now() + options_.duration * 2 / 3;
  const ApiReply written = send(client, method, to_json(record));
  if (written.status == 409) return Attempt::Failed;
  if (!written.ok()) return failed(client, "write", written);
  const std::lock_guard lock(mutex_);
  seen_holder_.clear();
  if (first || options_.now() < deadline_) deadline_ = until;
  return Attempt::Held;
}

bool Lease::is_free(const YamlNode& record) {
  // Someone who deletes the Lease does not stop its holder, whose time must still run out.
  if (record.is_null()) return seen_holder_.empty() || options_.now() >= free_at_;
  const std::string& holder = holder_of(record);
  if (holder.empty() || holder == options_.identity) return true;
  const std::string& version = record["metadata"]["resourceVersion"].text;
  if (version != seen_version_ || holder != seen_holder_) {
    const std::optional<std::int64_t> seconds = record["spec"]["leaseDurationSeconds"].integer();
    free_at_ = options_.now() + (seconds ? std::chrono::seconds(*seconds) : options_.duration);
    seen_version_ = version;
  }
  if (seen_holder_ != holder) {
    log_line(Severity::Info, fmt::format("standing by: {} holds the Lease", holder));
    const std::lock_guard lock(mutex_);
    seen_holder_ = holder;
  }
  return options_.now() >= free_at_;
}

bool Lease::shows_unlogged_history(const YamlNode& record, const LeasedLog& log) const {
  if (record.is_null()) return !seen_holder_.empty();
  const YamlNode& annotations = annotations_of(record);
  if (annotations.find(kLogId) == nullptr) return !holder_of(record).empty() && holder_of(record) != options_.identity;
  return annotations[kLogId].text != log.id || seq_in(record, kLogHead) > log.head;
}

// The head in the record is that of the last renewal. What came after it is only in the holder's own directory.
bool Lease::may_hide_unshipped_history(const YamlNode& record, const LeasedLog& log) const {
  const std::string& holder = holder_of(record);
  if (!log.has_replica || holder == options_.identity) return false;
  if (holder.empty()) return log.last_writer == kWrittenElsewhere && log.head > seq_in(record, kLogHead);
  return log.last_writer ? *log.last_writer != holder : annotations_of(record).find(kLogStart) != nullptr;
}

void Lease::sign(YamlNode& record) const {
  const bool is_new = record.is_null();
  const bool was_ours = holder_of(record) == options_.identity;
  record.set("apiVersion", text("coordination.k8s.io/v1"));
  record.set("kind", text("Lease"));

  YamlNode& metadata = part(record, "metadata");
  metadata.set("name", text(options_.name));
  YamlNode& annotations = part(metadata, "annotations");
  const LeasedLog log = options_.log();
  annotations.set(kLogId, text(log.id));
  annotations.set(kLogHead, text(std::to_string(log.head)));
  if (log.has_replica) annotations.set(kLogStart, text(std::to_string(term_start_)));
  annotations.set(kGapOwed, text(owes_gap_ ? "true" : "false"));

  YamlNode& spec = part(record, "spec");
  const std::string now = format_micro_time(wall_clock());
  spec.set("holderIdentity", text(options_.identity));
  spec.set("leaseDurationSeconds", number(std::chrono::ceil<std::chrono::seconds>(options_.duration).count()));
  spec.set("renewTime", text(now));
  if (was_ours) return;
  spec.set("acquireTime", text(now));
  spec.set("leaseTransitions", number(is_new ? 0 : spec["leaseTransitions"].integer().value_or(0) + 1));
}

Lease::Attempt Lease::failed(ApiClient& client, std::string_view doing, const ApiReply& reply) {
  retry_after_ = reply.retry_after;
  if (client.pause(Duration::zero())) {
    troubles_.request_failed(fmt::format("{} the Lease {}/{}", doing, options_.name_space, options_.name), reply);
  }
  return Attempt::Failed;
}

ApiReply Lease::send(ApiClient& client, const char* method, std::string body) const {
  std::string path = fmt::format("/apis/coordination.k8s.io/v1/namespaces/{}/leases", url_escaped(options_.name_space));
  if (std::string_view(method) != "POST") path += '/' + url_escaped(options_.name);
  return client.send({.method = method,
                      .path = path,
                      .body = std::move(body),
                      .timeout = std::min(options_.duration / 3, kLongestRequest)});
}

}  // namespace rota
