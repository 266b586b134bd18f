#pragma once

#include <boost/unordered/unordered_flat_set.hpp>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "replay/chronicle/packing.h"
#include "replay/chronicle/party.h"

// The section that has every name by which work can be found.

namespace rota::chronicle {

// An application when it is submitted, moved or finished, and before the first of its names in a chapter.
struct WorkRecord {
  Seq seq = 0;
  Party app;
  std::string_view name_space;
  Time submitted;
  std::optional<Time> finished;
  AppState state{};
  std::optional<Outcome> outcome;

  static auto fields(auto& self) {
    return std::tie(self.seq, self.app, self.name_space, self.submitted, self.finished, self.state, self.outcome);
  }
};

// A pod's NAMESPACE/NAME, or a name that a pod gives its application by a label or an owner.
struct NameRecord {
  Seq seq = 0;
  AppId app{};
  PodId pod{};  // None for the latter.
  std::string_view name;
  std::string_view owner;  // Of the pod.

  static auto fields(auto& self) { return std::tie(self.seq, self.app, self.pod, self.name, self.owner); }
};

struct ExpiryRecord {
  Seq seq = 0;
  AppId app{};

  static auto fields(auto& self) { return std::tie(self.seq, self.app); }
};

enum class NamesTag : std::uint8_t { Work, Name, Expiry };

class NameRecorder {
 public:
  // All that the state knows, for a log that starts with it.
  void note_all(const State& state);
  void after_event(const State& state, const Event& event);

  const std::string& section() const { return section_; }

 private:
  void note_work(Seq seq, const AppRecord& app);
  void note_pod(Seq seq, const AppRecord& app, const Pod& pod);
  void note_work_names(Seq seq, const AppRecord& app, const PodSpec& pod);
  void add(NamesTag tag, const Record auto& record);

  std::string section_;
  boost::unordered_flat_set<AppId> described_;
  boost::unordered_flat_set<std::string> work_names_;  // Each with its application and owner, packed.
};

// Calls `visit(record)` for each up to `last`, but `visit(record, bytes)` for a WorkRecord, which can be unpacked from
// those again.
template <typename Visit>
void read_names(std::string_view section, Seq last, const Visit& visit) {
  const auto offer = [&](const auto& record, auto... bytes) {
    if (record.seq <= last) visit(record, bytes...);
  };
  for (Unpacker records(section); !records.rest().empty();) {
    const auto tag = records.take<NamesTag>();
    const std::string_view bytes = records.rest();
    if (tag == NamesTag::Work) offer(records.take<WorkRecord>(), bytes);
    if (tag == NamesTag::Name) offer(records.take<NameRecord>());
    if (tag == NamesTag::Expiry) offer(records.take<ExpiryRecord>());
  }
}

}  // namespace rota::chronicle
