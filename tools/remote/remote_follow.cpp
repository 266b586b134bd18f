#include "tools/remote/remote_follow.h"

#include <fmt/core.h>

#include <algorithm>
#include <boost/json/parse.hpp>
#include <chrono>

#include "replay/audit/export.h"
#include "storage/bucket.h"

namespace rota {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::chrono::seconds kShortestPause(1);
constexpr std::chrono::seconds kLongestPause(60);
// Each request makes the daemon rebuild a state, so the pause is this many times as long as the last one took.
constexpr int kPauseFactor = 4;

// Returns whether to go on.
bool pause_for(Clock::duration length, Output& output) {
  for (const Clock::time_point end = Clock::now() + length; Clock::now() < end;) {
    if (!output.await_more()) return false;
  }
  return true;
}

bool has_replica(const RemoteDaemon& daemon) {
  StringOutput info;
  fetch_report(daemon, "info", {}, info);
  boost::json::error_code error;
  const boost::json::value json = boost::json::parse(info.text(), error);
  return json.is_object() && json.as_object().contains("replica");
}

// Returns whether there may be more up to `head`.
bool fetch_rows(const RemoteDaemon& daemon, const RemoteHead& head, ResumableExport& rows) {
  // A standby lags, and a successor has not yet leapt over what was lost. Neither will use those numbers again.
  if (rows.is_ahead_of(head.log_id, head.seq) && has_replica(daemon)) return false;
  ReportParameters parameters = rows.resume(daemon.url, head.log_id, head.seq);
  if (rows.cursor() && rows.cursor()->seq == head.seq) return false;
  const Point from = parameters.contains("from") ? parse_point(parameters["from"]) : Point();
  if (!audit::has_begun(from, head.time)) return false;
  // A `from` that is past the head is left for the daemon to refuse.
  const Seq* const first = std::get_if<Seq>(&from);
  parameters["to"] = std::to_string(std::max(head.seq + 1, first != nullptr ? *first : 0));
  parameters.erase("follow");
  const std::optional<ExportCursor> before = rows.cursor();
  fetch_report(daemon, "export", parameters, rows);
  // A proxy may end a stream that was cut as if it were whole. So only a reply without rows shows that none is left.
  if (rows.has_half_row()) throw DaemonAway(daemon.url + ": the report is incomplete");
  if (rows.cursor() != before) return true;
  rows.reached(head.seq);
  return false;
}

}  // namespace

RemoteHead head_of(const RemoteDaemon& daemon) {
  StringOutput counts;
  fetch_report(daemon, "counts", {}, counts);
  try {
    const boost::json::value json = boost::json::parse(counts.text());
    const boost::json::string* const time = json.at("time").if_string();
    return {json.at("seq").to_number<Seq>(), time != nullptr ? parse_time(*time) : std::nullopt,
            std::string(json.at("logId").as_string())};
  } catch (const std::exception&) {
    throw InputError(daemon.url + " does not answer as Rota does");
  }
}

void keep_looking(const std::string& source, Output& output, const std::function<void()>& look) {
  Clock::duration pause{};
  bool is_away = false;
  const auto note_absence = [&](const std::exception& cause) {
    if (!std::exchange(is_away, true)) output.remark(fmt::format("{}; trying again until it answers", cause.what()));
  };
  do {
    const Clock::time_point start = Clock::now();
    pause = kShortestPause;
    try {
      look();
      if (std::exchange(is_away, false)) output.remark(source + " answers again");
      pause = std::clamp<Clock::duration>((Clock::now() - start) * kPauseFactor, kShortestPause, kLongestPause);
    } catch (const DaemonAway& away) {
      note_absence(away);
    } catch (const BucketError& away) {
      note_absence(away);
    }
  } while (pause_for(pause, output));
}

void catch_up_export(const RemoteDaemon& daemon, ResumableExport& rows) {
  const RemoteHead head = head_of(daemon);
  while (fetch_rows(daemon, head, rows)) {
  }
}

void follow_export(RemoteDaemon daemon, ResumableExport& rows, std::chrono::seconds patience) {
  daemon.longest_silence = patience;
  keep_looking(daemon.url, rows, [&] {
    const Clock::time_point start = Clock::now();
    try {
      // What may be left comes with the next poll, which spares the daemon a second state.
      fetch_rows(daemon, head_of(daemon), rows);
    } catch (const DaemonAway& away) {
      // It may only need that long to find the first row.
      if (away.was_silent()) daemon.longest_silence *= 2;
      throw;
    }
    const Clock::duration busy = (Clock::now() - start) * kPauseFactor;
    daemon.longest_silence = std::max(patience, std::chrono::ceil<std::chrono::seconds>(busy));
  });
}

}  // namespace rota
