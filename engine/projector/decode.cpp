#include <fmt/core.h>

#include <any>
#include <cstring>
#include <limits>
#include <unordered_map>

#include "engine/model/check.h"
#include "engine/projector/app_block.h"
#include "engine/projector/codec.h"
#include "engine/projector/compression.h"
#include "engine/projector/metering.h"
#include "engine/projector/migration.h"
#include "engine/projector/relink.h"
#include "engine/projector/wire.h"
#include "schema/snapshot_generated.h"

namespace rota {
namespace {

using flatbuffers::Table;
using Elements = flatbuffers::Vector<flatbuffers::Offset<Table>>;

// A verified copy of the bytes, aligned as FlatBuffers needs.
class Buffer {
 public:
  explicit Buffer(std::string_view bytes) : bytes_(bytes.begin(), bytes.end()) {}

  template <typename Root>
  const Root& root(const char* identifier, std::string_view what) const {
    constexpr flatbuffers::uoffset_t kMaxDepth = 64;
    // The verifier counts a shared table once for each use, so the size sets no bound.
    constexpr flatbuffers::uoffset_t kMaxTables = std::numeric_limits<std::int32_t>::max();
    const auto* data = reinterpret_cast<const std::uint8_t*>(bytes_.data());
    if (bytes_.size() >= std::size_t{FLATBUFFERS_MAX_BUFFER_SIZE} ||
        !flatbuffers::Verifier(data, bytes_.size(), kMaxDepth, kMaxTables).VerifyBuffer<Root>(identifier)) {
      throw InputError(fmt::format("the bytes are not a valid {}", what));
    }
    return *flatbuffers::GetRoot<Root>(data);
  }

 private:
  std::vector<char> bytes_;
};

// Far beyond any real value, and small enough that the fold's sums and differences cannot overflow.
constexpr std::int64_t kFarthestTime = std::int64_t{1} << 52;
constexpr Amount kLargestAmount = Amount{1} << 120;

template <wire::Scalar T>
T from_stored(wire::Stored<T> value) {
  if constexpr (wire::NamedEnum<T>) {
    if (value >= kNames<T>.size()) {
      throw OtherRelease(
          fmt::format("a value of {} is past {}, the last that this release knows", value, kNames<T>.back()));
    }
  }
  if constexpr (std::same_as<T, Time>) {
    if (value < -kFarthestTime || value > kFarthestTime) throw InputError("a time is out of range");
    return Time(Duration(value));
  } else {
    return static_cast<T>(value);
  }
}

Resources unpack(const wire::PackedResources& packed) {
  Resources resources;
  if (packed.memory) resources.set(kMemory, *packed.memory);
  if (packed.pods) resources.set(kPods, *packed.pods);
  if (packed.vcore) resources.set(kVcore, *packed.vcore);
  for (const wire::NamedAmount& other : packed.others) {
    const Amount amount = Amount{other.high} << 64 | other.low;
    if (amount < -kLargestAmount || amount > kLargestAmount) throw InputError("an amount is out of range");
    resources.set(other.name, amount);
  }
  return resources;
}

// Reads from one verified buffer into default-constructed values.
class Decoder {
 public:
  // `stored` is a table, vector or string, or null for an absent one.
  template <typename T>
  void read(const void* stored, T& value) {
    if constexpr (std::same_as<T, std::string>) {
      const auto* text = static_cast<const flatbuffers::String*>(stored);
      if (text != nullptr) {
        value = text->string_view();
      } else {
        value.clear();
      }
    } else if constexpr (wire::Struct<T>) {
      // An absent table reads as one with no fields: zero for each, whatever the struct's own defaults are.
      static constexpr flatbuffers::soffset_t kEmptyTable = 0;
      const auto& table = *static_cast<const Table*>(stored != nullptr ? stored : &kEmptyTable);
      boost::pfr::for_each_field(value, [&](auto& field, std::size_t slot) { read_field(table, slot, field); });
    } else if (stored != nullptr) {
      read_present(stored, value);
    }
  }

  void append_event(schema::Event tag, const void* body, std::vector<Event>& events) {
    static constexpr auto kReaders = []<std::size_t... Index>(std::index_sequence<Index...>) {
      return std::array{&Decoder::append_alternative<Index>...};
    }(std::make_index_sequence<std::variant_size_v<Event>>());
    if (tag == schema::Event::NONE) throw InputError("an event is of no kind");
    if (index_of(tag) > kReaders.size()) {
      throw OtherRelease(fmt::format("an event is of kind {}, which this release does not know", index_of(tag)));
    }
    (this->*kReaders[index_of(tag) - 1])(body, events);
  }

 private:
  template <std::size_t Index>
  void append_alternative(const void* body, std::vector<Event>& events) {
    read(body, std::get<Index>(events.emplace_back(std::in_place_index<Index>)));
  }

  template <typename T>
  void read_field(const Table& table, std::size_t slot, T& value) {
    const auto field = flatbuffers::FieldIndexToOffset(static_cast<flatbuffers::voffset_t>(slot));
    if constexpr (wire::Scalar<T>) {
      value = from_stored<T>(table.GetField<wire::Stored<T>>(field, 0));
    } else if constexpr (wire::OptionalScalar<T>) {
      if (table.CheckField(field)) read_field(table, slot, value.emplace());
    } else {
      read(table.GetPointer<const void*>(field), value);
    }
  }

  template <typename T>
  void read_present(const void* stored, T& value) {
    if constexpr (std::same_as<T, Resources>) {
      value = unpack(make<wire::PackedResources>(stored));
    } else if constexpr (std::same_as<T, Labels>) {
      value = shared<Labels, std::vector<Label>>(stored);
    } else if constexpr (wire::kIsInstance<T, Shared>) {
      value = shared<T, std::remove_cvref_t<decltype(*value)>>(stored);
    } else if constexpr (wire::kIsInstance<T, std::optional>) {
      read(stored, value.emplace());
    } else if constexpr (wire::kIsCounts<T>) {
      // It is shorter if the enum has grown since.
      const auto& counts = *static_cast<const flatbuffers::Vector<std::int64_t>*>(stored);
      if (counts.size() > value.size()) {
        throw OtherRelease("there are counts for states that this release does not know");
      }
      // The verifier does not see to the alignment of a vector's elements.
      std::memcpy(value.data(), counts.Data(), counts.size() * sizeof(std::int64_t));
      for (std::int64_t& count : value) count = flatbuffers::EndianScalar(count);
    } else if constexpr (std::same_as<T, std::vector<PodId>>) {
      const auto& ids = *static_cast<const flatbuffers::Vector<Seq>*>(stored);
      value.resize(ids.size());
      if (!value.empty()) std::memcpy(value.data(), ids.Data(), ids.size() * sizeof(Seq));
      for (PodId& id : value) id = PodId{flatbuffers::EndianScalar(static_cast<Seq>(id))};
    } else {
      const auto& elements = *static_cast<const Elements*>(stored);
      value.resize(elements.size());
      for (flatbuffers::uoffset_t index = 0; index < elements.size(); ++index) read(elements[index], value[index]);
    }
  }

  template <typename T>
  T make(const void* stored) {
    T value;
    read(stored, value);
    return value;
  }

  // What is stored once is in memory once.
  template <typename Handle, typename Content>
  Handle shared(const void* stored) {
    std::any& earlier = shared_[stored];
    if (const auto* handle = std::any_cast<Handle>(&earlier)) return *handle;
    return earlier.emplace<Handle>(make<Content>(stored));
  }

  std::unordered_map<const void*, std::any> shared_;
};

// `key_of` gives a record's key in `entities`.
template <typename Record, typename Stored, typename Entities, typename KeyOf>
void read_records(Decoder& decoder, const Stored* records, Entities& entities, KeyOf key_of) {
  if (records == nullptr) return;
  if constexpr (requires { entities.reserve(0); }) entities.reserve(records->size());
  for (const auto* stored : *records) {
    Record record;
    decoder.read(stored, record);
    const auto [entry, is_new] = entities.try_emplace(key_of(record));
    if (!is_new) throw InputError("the snapshot holds one record twice");
    static_cast<Record&>(entry->second) = std::move(record);
  }
}

void read_samples(Decoder& decoder, const schema::Snapshot& stored, Samples& samples) {
  std::vector<SampleRecord> records;
  decoder.read(stored.samples(), records);
  for (SampleRecord& record : records) {
    if (!samples.restore(std::move(record))) throw InputError("the snapshot holds one record twice");
  }
}

void read_meters(Decoder& decoder, const schema::Snapshot& stored, State& state) {
  std::vector<MeterRecord> records;
  decoder.read(stored.meters(), records);
  for (MeterRecord& record : records) {
    if (!metering::restore(state, std::move(record))) throw InputError("the snapshot holds one record twice");
  }
}

std::string_view view_of(const flatbuffers::Vector<std::uint8_t>* bytes) {
  return bytes == nullptr ? std::string_view()
                          : std::string_view(reinterpret_cast<const char*>(bytes->data()), bytes->size());
}

void read_blocks(const schema::Snapshot& stored, std::vector<std::string> apart, RetiredApps& retired) {
  if (stored.retired() == nullptr) return;
  auto next = apart.begin();
  for (const schema::RetiredRecord* record : *stored.retired()) {
    std::string block(view_of(record->block()));
    if (block.empty() && next != apart.end()) block = std::move(*next++);
    const std::string_view gone = view_of(record->gone());
    retired.add(std::make_shared<const AppBlock>(std::move(block)), {gone.begin(), gone.end()});
  }
}

State read_state(std::string_view bytes, std::vector<std::string> blocks, int oldest_fold) {
  const Buffer buffer = is_compressed(bytes) ? Buffer(decompress_bytes(bytes)) : Buffer(bytes);
  const auto& stored = buffer.root<schema::Snapshot>(wire::kSnapshotIdentifier, "snapshot");
  const int fold = stored.fold();
  if (fold < 0) throw InputError("the snapshot names no fold");
  if (fold < oldest_fold || fold > kFold) {
    throw OtherRelease(fmt::format("it was made by fold {}, and this release has fold {}", fold, kFold));
  }
  const auto id = [](const auto& record) { return record.id; };
  Decoder decoder;
  State state;
  decoder.read<ClusterRecord>(stored.cluster(), state);
  read_records<ShapeRecord>(decoder, stored.shapes(), state.shapes, id);
  read_records<NodeRecord>(decoder, stored.nodes(), state.nodes, id);
  read_records<QueueRecord>(decoder, stored.queues(), state.queues,
                            [](const QueueRecord& queue) { return queue.config->path; });
  read_records<AppRecord>(decoder, stored.apps(), state.apps, id);
  read_records<PodRecord>(decoder, stored.pods(), state.pods, id);
  read_records<PodGroupRecord>(decoder, stored.groups(), state.groups, id);
  read_samples(decoder, stored, state.samples);
  read_meters(decoder, stored, state);
  try {
    read_blocks(stored, std::move(blocks), state.retired);
    migrate(state, fold);
    relink(state);
  } catch (const InvariantViolation& violation) {
    throw InputError(fmt::format("the snapshot's records do not fit together: {}", violation.what()));
  }
  return state;
}

}  // namespace

Frame decode_frame(std::string_view bytes) {
  const Buffer buffer(bytes);
  const auto& stored = buffer.root<schema::Frame>(wire::kFrameIdentifier, "frame");
  if (stored.events() == nullptr || stored.events()->size() == 0) throw InputError("the frame has no events");
  Decoder decoder;
  Frame frame{stored.first_seq(), from_stored<Time>(stored.time())};
  decoder.read(stored.pod_watch_version(), frame.pod_watch_version);
  frame.events.reserve(stored.events()->size());
  // The verifier has seen that each tag has a body, but it passes tags that it does not know.
  for (flatbuffers::uoffset_t index = 0; index < stored.events()->size(); ++index) {
    decoder.append_event(stored.events_type()->GetEnum<schema::Event>(index), stored.events()->Get(index),
                         frame.events);
  }
  return frame;
}

State decode_snapshot(std::string_view bytes, std::vector<std::string> blocks) {
  return read_state(bytes, std::move(blocks), kFold);
}

State decode_base(std::string_view bytes) { return read_state(bytes, {}, 0); }

void decode_app_page(std::string_view bytes, std::span<const std::size_t> indexes, std::vector<AppRecord>& apps) {
  const Buffer buffer(bytes);
  const auto* stored = buffer.root<schema::AppPage>(nullptr, "page of applications").apps();
  Decoder decoder;
  for (const std::size_t index : indexes) {
    if (stored == nullptr || index >= stored->size()) throw InputError("a page lacks an application");
    decoder.read(stored->Get(static_cast<flatbuffers::uoffset_t>(index)), apps.emplace_back());
  }
}

}  // namespace rota
