#include "engine/nodes/diagnosis.h"

#include <fmt/core.h>

#include <limits>

namespace rota {
namespace {

constexpr std::size_t kMostCauses = 6;
constexpr std::size_t kLongestCause = 120;
constexpr std::size_t kLongestSentence = 700;

// Cuts between characters, so that the text stays valid UTF-8.
std::string shortened(std::string_view text, std::size_t most) {
  if (text.size() <= most) return std::string(text);
  while (most > 0 && (static_cast<unsigned char>(text[most]) & 0xc0U) == 0x80U) --most;
  return std::string(text.substr(0, most)) + "...";
}

// What the nodes that meet a class's node rules fail on.
class Survey {
 public:
  explicit Survey(const Probe& probe)
      : probe_(probe),
        table_(probe.indexes().table),
        request_(probe.fit().shape->request),
        lack_extended_(request_.extended().size()) {
    request_.for_each([this](std::string_view, Amount asked) { ranges_.push_back({asked}); });
  }

  void visit(Slot slot) {
    std::string_view cause = probe_.check_ports_and_disks(slot);
    const bool has_amounts = request_.fits_in(table_.free(slot));
    if (cause.empty() && !has_amounts && could_have_devices(slot)) return count_shortfall(slot);
    const std::string lack = cause.empty() && probe_.device_terms() != nullptr
                                 ? probe_.indexes().devices.lack(*probe_.device_terms(), slot)
                                 : "";
    if (cause.empty()) cause = lack;
    if (cause.empty()) cause = probe_.check_volumes(slot);
    if (cause.empty()) cause = Probe::check(probe_.rules().tests(), slot);
    if (cause.empty() && !probe_.has_room(slot)) cause = "are reserved for other pods";
    ++(cause.empty() ? fitting_ : others_[std::string(cause)]);
  }

  void add_to(CauseCounts& counts) const {
    for (const auto& [cause, nodes] : others_) counts[cause] += nodes;
    counts["lack cpu"] += lack_cpu_;
    counts["lack memory"] += lack_memory_;
    counts["are at their pod limit"] += lack_pods_;
    for (std::size_t index = 0; index < lack_extended_.size(); ++index) {
      counts["lack " + request_.extended()[index].first] += lack_extended_[index];
    }
    std::erase_if(counts, [](const auto& entry) { return entry.second == 0; });
  }

  std::size_t fitting() const { return fitting_; }
  // The nodes that would have room if their terminating pods were gone.
  std::size_t emptying() const { return emptying_; }

  // The least and the most requests for which all counts would be the same. Unset unless every node lacks room.
  std::optional<std::pair<Resources, Resources>> range() const {
    if (fitting_ > 0 || !others_.empty()) return std::nullopt;
    std::pair<Resources, Resources> range;
    auto each = ranges_.begin();
    request_.for_each([&](std::string_view resource, Amount) {
      range.first.set(resource, each->least);
      range.second.set(resource, each++->most);
    });
    return range.first.fits_in(request_) ? std::optional(std::move(range)) : std::nullopt;
  }

 private:
  struct Range {
    Amount asked = 0;
    Amount least = 1;
    Amount most = std::numeric_limits<std::int64_t>::max();

    void note(Amount has) {
      if (asked > has) {
        least = std::max(least, has + 1);
      } else {
        most = std::min(most, has);
      }
    }
  };

  // If not, that says more than which amounts it lacks.
  bool could_have_devices(Slot slot) const {
    const DeviceFitter::Terms* terms = probe_.device_terms();
    return terms == nullptr || terms->ask == nullptr || probe_.indexes().devices.suits(*terms->pod, slot);
  }

  void narrow_ranges(const Resources& room) {
    auto each = ranges_.begin();
    request_.for_each([&](std::string_view resource, Amount) { each++->note(room.get(resource)); });
  }

  void count_shortfall(Slot slot) {
    const Resources& free = table_.free(slot);
    const auto lacks = [](Amount asked, Amount has) { return asked > 0 && asked > has ? 1U : 0U; };
    lack_cpu_ += lacks(request_.vcore(), free.vcore());
    lack_memory_ += lacks(request_.memory(), free.memory());
    lack_pods_ += lacks(request_.pods(), free.pods());
    for (std::size_t index = 0; index < lack_extended_.size(); ++index) {
      const auto& [name, amount] = request_.extended()[index];
      const bool lacks_any_model = is_model_name(name) && amount > free.get(without_model(name));
      if (!lacks_any_model) lack_extended_[index] += lacks(amount, free.get(name));
    }
    narrow_ranges(free);
    if (table_.leaving(slot).empty()) return;
    const Resources later = free + table_.leaving(slot);
    narrow_ranges(later);
    if (request_.fits_in(later)) ++emptying_;
  }

  const Probe& probe_;
  const NodeTable& table_;
  const Resources& request_;
  std::size_t lack_cpu_ = 0;
  std::size_t lack_memory_ = 0;
  std::size_t lack_pods_ = 0;
  std::vector<std::size_t> lack_extended_;
  std::vector<Range> ranges_;  // In the order of the request.
  std::map<std::string, std::size_t> others_;
  std::size_t fitting_ = 0;
  std::size_t emptying_ = 0;
};

Diagnosis in_one_sentence(WaitReason reason, std::string_view sentence, const NodeTable& table) {
  const std::string cause = shortened(sentence, kLongestSentence);
  return {reason, reason == WaitReason::NoNodeFits ? fmt::format("0/{} nodes fit: {}", table.size(), cause) : cause,
          cause};
}

Diagnosis put_in_words(const CauseCounts& counts, const Survey& survey, const NodeTable& table) {
  std::vector<std::pair<std::string, std::size_t>> causes(counts.begin(), counts.end());
  std::ranges::stable_sort(causes, std::greater(), [](const auto& entry) { return entry.second; });
  causes.resize(std::min(causes.size(), kMostCauses));

  Diagnosis diagnosis{.message = fmt::format("{}/{} nodes fit", survey.fitting(), table.size())};
  std::string_view separator = ": ";
  for (auto& [cause, nodes] : causes) {
    cause = shortened(cause, kLongestCause);
    diagnosis.message += fmt::format("{}{} {}", std::exchange(separator, ", "), nodes, cause);
  }
  if (counts.size() > causes.size()) diagnosis.message += ", and more fail for other causes";

  std::ranges::sort(causes);
  for (const auto& [cause, nodes] : causes) diagnosis.causes += (diagnosis.causes.empty() ? "" : ", ") + cause;
  if (survey.emptying() > 0) {
    diagnosis.message += fmt::format("; terminating pods still hold the room on {}", survey.emptying());
    diagnosis.causes += "; terminating pods still hold the room";
  }
  return diagnosis;
}

WaitReason why_hopeless(const Probe& probe) {
  const PodShape& shape = *probe.fit().shape;
  if (!shape.unsupported.empty() || shape.devices->is_unsupported) return WaitReason::Unsupported;
  if (!shape.devices->problem.empty()) return WaitReason::Device;
  return probe.volumes()->is_unsupported() ? WaitReason::Unsupported : WaitReason::Volume;
}

bool fails_on_room_alone(const FitClass& fit) {
  return fit.required_node.empty() && fit.shape->host_ports.empty() && fit.shape->disks.empty() && !fit.shape->devices;
}

}  // namespace

bool Diagnoses::is_like_the_last(const Probe& probe) const {
  return last_ && last_->version == probe.indexes().table.version() && fails_on_room_alone(probe.fit()) &&
         last_->nodes.lock() == probe.rules().shared_node_set() && last_->least.fits_in(probe.request()) &&
         probe.request().fits_in(last_->most);
}

Diagnosis Diagnoses::of(const Probe& probe) {
  const NodeTable& table = probe.indexes().table;
  const FitClass& fit = probe.fit();
  if (const std::string_view sentence = probe.hopeless_because(); !sentence.empty()) {
    return in_one_sentence(why_hopeless(probe), sentence, table);
  }
  if (table.size() == 0) return in_one_sentence(WaitReason::NoNodeFits, "the cluster has no nodes", table);

  if (is_like_the_last(probe)) return last_->diagnosis;

  NodeSet& set = probe.rules().node_set();
  Survey survey(probe);
  CauseCounts counts;
  if (fit.required_node.empty()) {
    counts = set.refusals(table);
    set.nodes().for_each([&survey](Slot slot) { survey.visit(slot); });
  } else if (const Slot slot = table.slot_named(fit.required_node); slot == kNoSlot) {
    return in_one_sentence(WaitReason::NoNodeFits, "its node " + fit.required_node + " does not exist", table);
  } else {
    counts["are not the node that it is pinned to"] = table.size() - 1;
    if (set.nodes().contains(slot)) {
      survey.visit(slot);
    } else {
      counts[set.cause_of_refusal(table.spec(slot))] = 1;
    }
  }
  survey.add_to(counts);
  Diagnosis diagnosis = put_in_words(counts, survey, table);
  diagnosis.suitable_nodes = &set;
  if (auto range = fails_on_room_alone(fit) ? survey.range() : std::nullopt) {
    last_ = {probe.rules().shared_node_set(), table.version(), std::move(range->first), std::move(range->second),
             diagnosis};
  }
  diagnosis.nodes_read = fit.required_node.empty() ? set.nodes().size() : 1;
  return diagnosis;
}

}  // namespace rota
