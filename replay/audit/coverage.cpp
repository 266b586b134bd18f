#include "replay/audit/coverage.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "replay/log/chronicle.h"

namespace rota::audit {
namespace {

constexpr auto kBlindWords = names("the log had not begun", "history is missing", "the log has no later event",
                                   "the daemon was away", "the observer was away");
constexpr std::size_t kMostSpansInWarning = 3;

std::string list_in_words(const std::vector<BlindSpan>& spans) {
  std::vector<std::string> parts;
  for (std::size_t index = 0; index < std::min(spans.size(), kMostSpansInWarning); ++index) {
    parts.push_back(in_words(spans[index]));
  }
  if (spans.size() > parts.size()) parts.push_back(fmt::format("and {} more", spans.size() - parts.size()));
  return fmt::to_string(fmt::join(parts, "; "));
}

// Rounded down, so that only a whole is 100%. As a double, 0.57 times 10,000 falls just short.
std::string as_percent(double fraction) { return fmt::format("{}%", std::floor(fraction * 10'000 + 1e-9) / 100); }

// Those that the frames from `first` to `last` end.
std::vector<BlindSpan> outages_between(const LogReader& log, Seq first, Seq last) {
  std::vector<BlindSpan> spans;
  chronicle::for_each_record<chronicle::Outage>(chronicle::read_passages(log, chronicle::kOutagesSection, first, last),
                                                [&](const chronicle::Outage& outage, std::string_view /*bytes*/) {
                                                  if (outage.seq >= first) spans.push_back(outage.span);
                                                });
  return spans;
}

}  // namespace

std::string in_words(const BlindSpan& span) {
  return fmt::format("from {} to {} {}", format_time(span.from), format_time(span.to),
                     kBlindWords.at(index_of(span.cause)));
}

void Calm::note(const Frame& frame) {
  if (frame.first_seq != last + 1) after = frame.first_seq - 1;
  last = last_seq(frame);
  const auto is_command = [](const Event& event) {
    return std::holds_alternative<CommandGiven>(event) || std::holds_alternative<CommandLapsed>(event);
  };
  if (chronicle::ends_an_outage(frame) || std::ranges::any_of(frame.events, is_command)) after = last;
}

Coverage::Coverage(const LogInfo& log, Time from, Time to, Time known_until) : from_(from), to_(to) {
  const Time first = log.first_time.value_or(to);
  const Time last = std::max(log.last_time.value_or(to), known_until);
  if (from < first) spans_.push_back({BlindSpan::Cause::BeforeLog, from, first});
  if (last < to) spans_.push_back({BlindSpan::Cause::AfterLog, last, to});
}

void Coverage::before_event(const State& state, Seq /*seq*/, const Event& event) { watch_.before_event(state, event); }

void Coverage::after_frame(const State& state) {
  if (const std::optional<chronicle::Outage> outage = watch_.after_frame(state)) spans_.push_back(outage->span);
}

void Coverage::look_up(const LogReader& log, Seq first, Calm calm) {
  Seq last = log.last_seq_before(to_);
  // The next frame tells of an outage in which the window ends.
  const std::optional<Frame> next = log.frames_from(last + 1).next();
  if (next && chronicle::ends_an_outage(*next)) last = last_seq(*next);
  // Where the index does not reach, the chronicle costs a fold.
  if (last <= calm.last) last = std::min(last, calm.after);
  if (first <= last) std::ranges::copy(outages_between(log, first, last), std::back_inserter(spans_));
}

std::vector<BlindSpan> Coverage::spans(bool away) const {
  std::vector<BlindSpan> cut;
  for (const BlindSpan& span : spans_) {
    const bool is_inside =
        span.from == span.to ? from_ <= span.from && span.to <= to_ : from_ < span.to && span.from < to_;
    if (!is_inside || (span.cause == BlindSpan::Cause::Away) != away) continue;
    cut.push_back({span.cause, std::max(span.from, from_), std::min(span.to, to_)});
  }
  std::ranges::stable_sort(cut, {}, &BlindSpan::from);
  return cut;
}

double Coverage::fraction() const {
  if (to_ <= from_) return 1;
  Duration covered = to_ - from_;
  for (const BlindSpan& span : uncovered()) covered -= span.to - span.from;
  return std::chrono::duration<double>(covered) / (to_ - from_);
}

void Coverage::warn(Output& output) const {
  if (const std::vector<BlindSpan> missing = uncovered(); !missing.empty()) {
    output.remark(
        fmt::format("warning: the log covers {} of this window: {}", as_percent(fraction()), list_in_words(missing)));
  }
  if (const std::vector<BlindSpan> absences = away(); !absences.empty()) {
    output.remark(fmt::format("{}; a pod that was deleted meanwhile counts until its return", list_in_words(absences)));
  }
}

void Coverage::add_to(Document& document) const {
  std::vector<BlindSpan> all = uncovered();
  std::ranges::copy(away(), std::back_inserter(all));
  if (all.empty()) return;
  document.add("coverage", Figure{fraction(), as_percent(fraction())});
  Table table{
      .key = "blindSpans", .title = "What the log did not see", .columns = {"from", "to", "lengthSeconds", "cause"}};
  for (const BlindSpan& span : all) {
    table.rows.push_back({span.from, span.to, span.to - span.from, kBlindWords.at(index_of(span.cause))});
  }
  document.add(std::move(table));
}

void Coverage::write(JsonWriter& json) const {
  json.begin_object().field("fraction", fraction());
  write_spans(json.key("uncovered"), uncovered());
  write_spans(json.key("away"), away());
  json.end_object();
}

void write_span(JsonWriter& json, const BlindSpan& span) {
  json.begin_object().field("from", format_time(span.from)).field("to", format_time(span.to));
  Cell(span.to - span.from).write(json.key("seconds"));
  json.field("cause", name_of(span.cause)).end_object();
}

void write_spans(JsonWriter& json, const std::vector<BlindSpan>& spans) {
  json.begin_array();
  for (const BlindSpan& span : spans) write_span(json, span);
  json.end_array();
}

void warn_if_blind(const LogReader& log, const Point& point, Output& output) {
  const Time* const time = std::get_if<Time>(&point);
  if (time == nullptr) return;
  const Seq seq = log.resolve(point);
  const LogInfo& info = log.info();
  if (seq == info.last_seq) {
    if (*time == info.last_time || log.has_writer()) return;
    return output.remark(
        fmt::format("the log's last event is at {}, so this shows what was known then", format_time(*info.last_time)));
  }
  try {
    const Frame next = log.frames_from(seq + 1).next().value();
    if (!chronicle::ends_an_outage(next)) return;
    for (const BlindSpan& span : outages_between(log, next.first_seq, last_seq(next))) {
      if (span.from < *time) output.remark(in_words(span) + ", so this shows what was known before");
    }
  } catch (const DamagedLog&) {
    output.remark("the next frame is damaged, so it is not known whether the daemon was running then");
  }
}

void warn_if_before_log(const LogInfo& log, const std::optional<Point>& from, Output& output) {
  const Time* const time = from ? std::get_if<Time>(&*from) : nullptr;
  if (time == nullptr || !log.first_time || *time >= *log.first_time) return;
  output.remark("warning: " + in_words({BlindSpan::Cause::BeforeLog, *time, *log.first_time}));
}

}  // namespace rota::audit
