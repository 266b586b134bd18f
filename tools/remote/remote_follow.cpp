#include "tools/remote/remote_follow.h"

#include <fmt/core.h>

#include <boost/json/parse.hpp>
#include <chrono>

namespace rota {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::chrono::seconds kShortestPause(1);
// Each request makes the daemon rebuild a state, so the pause is this many times as long as the last one took.
constexpr int kPauseFactor = 4;

struct Head {
  Seq seq = 0;
  std::optional<Time> time;
  std::string log_id;
};

Head head_of(const RemoteDaemon& daemon) {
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

// Every reply in CSV starts with the header.
class WithoutFirstLine : public Output {
 public:
  explicit WithoutFirstLine(Output& output) : output_(output) {}

  void write(std::string_view text) override {
    if (!std::exchange(has_skipped_, true)) text.remove_prefix(text.find('\n') + 1);
    output_.write(text);
  }
  void progress(Seq done, Seq total) override { output_.progress(done, total); }

 private:
  Output& output_;
  bool has_skipped_ = false;
};

bool has_reached(const Head& head, const Point& from) {
  const Time* const time = std::get_if<Time>(&from);
  return time == nullptr || head.time >= *time;
}

}  // namespace

void follow_export(const RemoteDaemon& daemon, ReportParameters parameters, Output& output) {
  if (parameters.contains("to")) throw BadParameter("--to cannot go with both --follow and --server");
  parameters.erase("follow");
  const Point from = parameters.contains("from") ? parse_point(parameters["from"]) : Point();
  if (const Time* time = std::get_if<Time>(&from)) parameters["from"] = format_time(*time);
  const bool is_csv = parameters.contains("format") && parameters["format"] == "csv";

  for (std::optional<Head> written;;) {
    const Clock::time_point start = Clock::now();
    const Head head = head_of(daemon);
    if (written && head.log_id != written->log_id) {
      throw InputError(fmt::format("{} has another log now; the rows so far end at sequence number {} of the log {}",
                                   daemon.url, written->seq, written->log_id));
    }
    if (written ? head.seq > written->seq : has_reached(head, from)) {
      // A `from` that is past the head is left for the daemon to refuse.
      const Seq* const first = std::get_if<Seq>(&from);
      parameters["to"] = std::to_string(std::max(head.seq + 1, first != nullptr ? *first : 0));
      WithoutFirstLine rows_only(output);
      fetch_report(daemon, "export", parameters, written && is_csv ? rows_only : output);
      parameters["from"] = parameters["to"];
      written = head;
    }
    const auto next = Clock::now() + std::max<Clock::duration>(kShortestPause, (Clock::now() - start) * kPauseFactor);
    while (Clock::now() < next) {
      if (!output.await_more()) return;
    }
  }
}

}  // namespace rota
