#include "replay/activity/activity_report.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>
#include <ranges>

#include "replay/activity/activity_item.h"
#include "replay/audit/coverage.h"

namespace rota::audit {
namespace {

using KindCounts = std::array<std::int64_t, kActivityKinds.size()>;

struct ActivityMark {
  const ActivityEntry* first = nullptr;
  KindCounts counts{};
};

struct Neighbours {
  const ActivityEntry* previous = nullptr;
  const ActivityEntry* next = nullptr;
  std::optional<BlindSpan> outage;  // That the point lies in.
};

void write_counts(JsonWriter& json, const KindCounts& counts, bool with_zeros) {
  json.begin_object("counts");
  for (std::size_t kind = 0; kind < counts.size(); ++kind) {
    if (with_zeros || counts.at(kind) > 0) json.field(kActivityKinds.at(kind), counts.at(kind));
  }
  json.end_object();
}

class ActivityReport {
 public:
  ActivityReport(const LogReader& log, const Window& window, const ActivityOptions& options, Output& output)
      : log_(log), window_(window), options_(options), activity_(log, window.last, options.filter, output) {
    for (const ActivityEntry& entry : activity_.entries()) {
      if (!touches_window(entry.from, entry.to)) continue;
      ++counts_.at(index_of(entry.kind));
      if (is_wanted(entry)) matches_.push_back(&entry);
    }
  }

  bool empty() const { return matches_.empty(); }

  void write(JsonWriter& json) const {
    json.field("logId", log_.info().id).field("seq", window_.last);
    json.field("from", format_time(window_.from)).field("to", format_time(window_.to));
    json.field("total", matches_.size()).field("offset", options_.offset);
    write_counts(json, counts_, true);
    json.key("activity").begin_array();
    for (const ActivityEntry* entry : page()) ActivityItem(activity_, *entry).write(json);
    json.end_array();
    if (options_.steps) write_marks(json);
    if (options_.around) write_neighbours(json);
  }

  Document document() const {
    Document document;
    if (options_.around) add_neighbours(document);
    if (options_.steps) document.add(marks_table());
    Table table = ActivityItem::empty_table();
    for (const ActivityEntry* entry : page()) table.rows.push_back(ActivityItem(activity_, *entry).row());
    const std::size_t passed = std::min(options_.offset, matches_.size()) + table.rows.size();
    table.left_out = static_cast<std::int64_t>(matches_.size() - passed);
    document.add(std::move(table));
    return document;
  }

 private:
  bool is_wanted(const ActivityEntry& entry) const { return options_.kinds.test(index_of(entry.kind)); }
  bool touches_window(Time from, Time to) const { return from <= window_.to && to >= window_.from; }

  std::vector<const ActivityEntry*> page() const {
    std::vector<const ActivityEntry*> newest;
    for (std::size_t index = options_.offset; index < matches_.size() && newest.size() < options_.limit; ++index) {
      newest.push_back(matches_[matches_.size() - 1 - index]);
    }
    return newest;
  }

  // Only the steps that have any.
  std::map<std::size_t, ActivityMark> marks(const Steps& steps) const {
    std::map<std::size_t, ActivityMark> marks;
    for (const ActivityEntry* entry : matches_) {
      ++marks.try_emplace(steps.index_of(entry->time), entry).first->second.counts.at(index_of(entry->kind));
    }
    return marks;
  }

  void write_marks(JsonWriter& json) const {
    const Steps steps(window_, *options_.steps);
    json.key("marks").begin_array();
    for (const auto& [step, mark] : marks(steps)) {
      json.begin_object().field("step", step);
      json.field("from", format_time(steps.start(step))).field("to", format_time(steps.end(step)));
      json.field("seq", mark.first->seq).field("time", format_time(mark.first->time));
      write_counts(json, mark.counts, false);
      json.end_object();
    }
    json.end_array().key("outages").begin_array();
    for (const BlindSpan& span : activity_.outages()) {
      if (touches_window(span.from, span.to)) write_span(json, span);
    }
    json.end_array();
  }

  Table marks_table() const {
    const Steps steps(window_, *options_.steps);
    Table table{"marks", "Counts", {"from"}};
    table.columns.insert(table.columns.end(), kActivityKinds.begin(), kActivityKinds.end());
    for (const auto& [step, mark] : marks(steps)) {
      std::vector<Cell>& row = table.rows.emplace_back(1, steps.start(step));
      row.insert(row.end(), mark.counts.begin(), mark.counts.end());
    }
    return table;
  }

  // What happened at the point itself is neither before it nor after.
  Neighbours neighbours() const {
    const std::vector<ActivityEntry>& entries = activity_.entries();
    std::ranges::subrange at_point(entries.begin(), entries.begin());
    Neighbours found;
    if (const Time* time = std::get_if<Time>(&*options_.around)) {
      at_point = std::ranges::equal_range(entries, *time, {}, &ActivityEntry::time);
      for (const BlindSpan& span : activity_.outages()) {
        if (span.from < *time && *time < span.to) found.outage = span;
      }
    } else if (const Seq last = log_.resolve(*options_.around); last > log_.info().base_seq) {
      const Seq first = log_.frames_from(last).next().value().first_seq;
      at_point = {std::ranges::lower_bound(entries, first, {}, &ActivityEntry::seq),
                  std::ranges::upper_bound(entries, last, {}, &ActivityEntry::seq)};
    }
    const auto wanted = [this](const ActivityEntry& entry) { return is_wanted(entry); };
    const auto previous = std::find_if(std::make_reverse_iterator(at_point.begin()), entries.rend(), wanted);
    const auto next = std::find_if(at_point.end(), entries.end(), wanted);
    if (previous != entries.rend()) found.previous = &*previous;
    if (next != entries.end()) found.next = &*next;
    return found;
  }

  void write_neighbours(JsonWriter& json) const {
    const Neighbours found = neighbours();
    for (const auto& [key, entry] : {std::pair("previous", found.previous), std::pair("next", found.next)}) {
      json.key(key);
      if (entry != nullptr) ActivityItem(activity_, *entry).write(json);
      if (entry == nullptr) json.null();
    }
    json.key("outage");
    if (found.outage) return write_span(json, *found.outage);
    json.null();
  }

  void add_neighbours(Document& document) const {
    const Neighbours found = neighbours();
    for (const auto& [key, entry] : {std::pair("previous", found.previous), std::pair("next", found.next)}) {
      if (entry == nullptr) continue;
      const std::string message = ActivityItem(activity_, *entry).message();
      document.add(key, fmt::format("{}, seq {}: {}", format_time(entry->time), entry->seq, message));
    }
    if (found.outage) document.add("outage", in_words(*found.outage));
  }

  const LogReader& log_;
  const Window& window_;
  const ActivityOptions& options_;
  Activity activity_;
  KindCounts counts_{};                        // In the window, whichever kinds are wanted.
  std::vector<const ActivityEntry*> matches_;  // In log order.
};

}  // namespace

void write_activity(const LogReader& log, const Window& window, const ActivityOptions& options, Output& output) {
  const ActivityReport report(log, window, options, output);
  if (options.rendering == Rendering::Json) {
    return output.write(json_object([&report](JsonWriter& json) { report.write(json); }) + '\n');
  }
  output.write(report.document().render(Rendering::Table, output.display()));
  if (report.empty()) {
    output.remark(fmt::format("no such activity from {} to {}", format_time(window.from), format_time(window.to)));
  }
}

}  // namespace rota::audit
