#include <flatbuffers/flatbuffer_builder.h>

#include <algorithm>
#include <bit>
#include <boost/container_hash/hash.hpp>
#include <span>
#include <unordered_map>

#include "engine/projector/app_block.h"
#include "engine/projector/codec.h"
#include "engine/projector/meters.h"
#include "engine/projector/migration.h"
#include "engine/projector/wire.h"

namespace rota {
namespace {

using Offset = flatbuffers::Offset<void>;

constexpr std::size_t kUsualEventBytes = 160;
constexpr std::size_t kUsualRecordBytes = 256;
constexpr std::size_t kUsualFinishedAppBytes = 768;

template <typename T>
void hash_into(std::size_t& seed, const T& value) {
  if constexpr (wire::Scalar<T>) {
    boost::hash_combine(seed, wire::stored(value));
  } else if constexpr (std::same_as<T, std::string>) {
    boost::hash_combine(seed, std::hash<std::string>()(value));
  } else if constexpr (std::same_as<T, Resources>) {
    value.for_each([&seed](std::string_view, Amount amount) { hash_into(seed, static_cast<std::int64_t>(amount)); });
  } else if constexpr (wire::Nullable<T>) {
    if (value) hash_into(seed, *value);
  } else if constexpr (wire::Struct<T>) {
    boost::pfr::for_each_field(value, [&seed](const auto& field) { hash_into(seed, field); });
  } else {
    for (const auto& element : value) hash_into(seed, element);
  }
}

wire::PackedResources pack(const Resources& resources) {
  wire::PackedResources packed;
  resources.for_each([&packed](std::string_view name, Amount amount) {
    auto* field = name == kMemory  ? &packed.memory
                  : name == kPods  ? &packed.pods
                  : name == kVcore ? &packed.vcore
                                   : nullptr;
    if (field != nullptr && amount == static_cast<std::int64_t>(amount)) {
      *field = static_cast<std::int64_t>(amount);
    } else {
      packed.others.push_back(
          {std::string(name), static_cast<std::uint64_t>(amount), static_cast<std::int64_t>(amount >> 64)});
    }
  });
  return packed;
}

// What one slot of a table is to hold.
struct Slot {
  enum class Type : std::uint8_t { Absent, Wide, Reference, Word, Byte };

  Slot() = default;
  explicit Slot(Offset offset) : type(offset.IsNull() ? Type::Absent : Type::Reference), bits(offset.o) {}
  explicit Slot(std::uint64_t value) : type(Type::Wide), bits(value) {}
  explicit Slot(std::int64_t value) : Slot(static_cast<std::uint64_t>(value)) {}
  explicit Slot(double value) : Slot(std::bit_cast<std::uint64_t>(value)) {}
  explicit Slot(std::int32_t value) : type(Type::Word), bits(static_cast<std::uint32_t>(value)) {}
  explicit Slot(std::uint8_t value) : type(Type::Byte), bits(value) {}

  Type type = Type::Absent;
  std::uint64_t bits = 0;
};

// Everything that it is given must outlive it.
class Encoder {
 public:
  explicit Encoder(std::size_t expected_bytes) : builder_(expected_bytes) {}
  template <typename T>
  Slot slot(const T& value) {
    if constexpr (wire::Scalar<T>) {
      return value == T{} ? Slot() : Slot(wire::stored(value));
    } else if constexpr (wire::OptionalScalar<T>) {
      return value ? Slot(wire::stored(*value)) : Slot();
    } else if constexpr (wire::Nullable<T>) {
      return value ? Slot(write(value)) : Slot();
    } else if constexpr (wire::Struct<T>) {
      return Slot(write(value));
    } else {
      return value.empty() ? Slot() : Slot(write(value));
    }
  }

  template <typename T>
  Offset write(const T& value) {
    if constexpr (std::same_as<T, std::string>) {
      return builder_.CreateString(value).Union();
    } else if constexpr (std::same_as<T, Resources>) {
      return write(pack(value));
    } else if constexpr (std::same_as<T, Labels>) {
      // Pods come in runs that share their labels.
      if (value.identity() == nullptr || value.identity() != last_labels_.first) {
        last_labels_ = {value.identity(), once(value, [&] { return list(value); })};
      }
      return last_labels_.second;
    } else if constexpr (wire::kIsInstance<T, Shared>) {
      return once(*value, [&] { return write(*value); });
    } else if constexpr (wire::kIsInstance<T, std::optional> || std::is_pointer_v<T>) {
      return write(*value);
    } else if constexpr (wire::kIsInstance<T, std::variant>) {
      return std::visit([this](const auto& member) { return this->write(member); }, value);
    } else if constexpr (wire::kIsCounts<T> || std::same_as<T, std::vector<std::uint8_t>>) {
      return builder_.CreateVector(value.data(), value.size()).Union();
    } else if constexpr (std::same_as<T, std::vector<PodId>>) {
      return builder_.template CreateVectorScalarCast<Seq>(value.data(), value.size()).Union();
    } else if constexpr (wire::List<T>) {
      return list(value);
    } else {
      std::array<Slot, boost::pfr::tuple_size_v<T>> slots;
      static_assert(boost::pfr::tuple_size_v<T> <= 64, "table() keeps a bit for each slot");
      boost::pfr::for_each_field(value, [&](const auto& field, std::size_t index) { slots[index] = slot(field); });
      return table(slots);
    }
  }

  std::string finish(std::initializer_list<Slot> root, const char* identifier) {
    builder_.Finish(table(root), identifier);
    return {reinterpret_cast<const char*>(builder_.GetBufferPointer()), builder_.GetSize()};
  }

 private:
  struct Written {
    const std::type_info* type;
    const void* value;
    Offset offset;
  };

  // Equal values are stored once, whether or not they share memory, so the bytes depend on values alone.
  template <typename T, typename Write>
  Offset once(const T& value, Write write_value) {
    std::size_t hash = 0;
    hash_into(hash, value);
    for (auto [match, end] = written_.equal_range(hash); match != end; ++match) {
      const Written& earlier = match->second;
      if (*earlier.type == typeid(T) && *static_cast<const T*>(earlier.value) == value) return earlier.offset;
    }
    const Offset offset = write_value();
    written_.emplace(hash, Written{&typeid(T), &value, offset});
    return offset;
  }

  template <typename Elements>
  Offset list(const Elements& elements) {
    const std::size_t start = open_elements_.size();
    for (const auto& element : elements) open_elements_.push_back(write(element));
    const Offset offset = builder_.CreateVector(open_elements_.data() + start, elements.size()).Union();
    open_elements_.resize(start);
    return offset;
  }

  Offset table(std::span<const Slot> slots) {
    std::array<std::uint64_t, index_of(Slot::Type::Byte) + 1> by_type{};
    for (std::size_t index = 0; index < slots.size(); ++index) by_type[index_of(slots[index].type)] |= 1ULL << index;
    const flatbuffers::uoffset_t start = builder_.StartTable();
    // Widest first, which needs the least padding.
    add<std::uint64_t>(slots, by_type[index_of(Slot::Type::Wide)]);
    add<Offset>(slots, by_type[index_of(Slot::Type::Reference)]);
    add<std::uint32_t>(slots, by_type[index_of(Slot::Type::Word)]);
    add<std::uint8_t>(slots, by_type[index_of(Slot::Type::Byte)]);
    return {builder_.EndTable(start)};
  }

  // `chosen` has a bit for each slot to add.
  template <typename T>
  void add(std::span<const Slot> slots, std::uint64_t chosen) {
    for (; chosen != 0; chosen &= chosen - 1) {
      const auto index = static_cast<std::size_t>(std::countr_zero(chosen));
      const auto field = flatbuffers::FieldIndexToOffset(static_cast<flatbuffers::voffset_t>(index));
      if constexpr (std::same_as<T, Offset>) {
        builder_.AddOffset(field, Offset(static_cast<flatbuffers::uoffset_t>(slots[index].bits)));
      } else {
        builder_.AddElement(field, static_cast<T>(slots[index].bits));
      }
    }
  }

  flatbuffers::FlatBufferBuilder builder_;
  std::vector<Offset> open_elements_;  // Of every list that is being written, the innermost last.
  std::unordered_multimap<std::size_t, Written> written_;
  std::pair<const void*, Offset> last_labels_;
};

template <typename Record, typename Entities>
std::vector<const Record*> sorted_records(const Entities& entities) {
  std::vector<std::pair<std::uint64_t, const Record*>> keyed;
  keyed.reserve(entities.size());
  for (const auto& [id, entity] : entities) keyed.emplace_back(wire::stored(id), &entity);
  std::sort(keyed.begin(), keyed.end());
  std::vector<const Record*> records;
  records.reserve(keyed.size());
  for (const auto& entry : keyed) records.push_back(entry.second);
  return records;
}

std::string encode_state(const State& state, bool with_blocks) {
  std::vector<const QueueRecord*> queues;
  queues.reserve(state.queues.size());
  for (const auto& [path, queue] : state.queues) queues.push_back(&queue);
  std::vector<RetiredRecord> retired;
  for (const RetiredApps::Shelf& shelf : state.retired.shelves()) {
    retired.push_back({.gone = shelf.gone});
    if (with_blocks) retired.back().block.assign(shelf.block->bytes().begin(), shelf.block->bytes().end());
  }
  std::vector<const MeterRecord*> meters;
  for_each_meter(state, [&meters](const MeterRecord& meter) { meters.push_back(&meter); });
  Encoder encoder(kUsualRecordBytes * (state.pods.size() + state.apps.size() + state.nodes.size() + 4));
  return encoder.finish(
      {encoder.slot<ClusterRecord>(state), encoder.slot(sorted_records<ShapeRecord>(state.shapes)),
       encoder.slot(sorted_records<NodeRecord>(state.nodes)), encoder.slot(queues),
       encoder.slot(sorted_records<AppRecord>(state.apps)), encoder.slot(sorted_records<PodRecord>(state.pods)),
       encoder.slot(kFold), encoder.slot(state.samples.records()), encoder.slot(retired),
       encoder.slot(sorted_records<PodGroupRecord>(state.groups)), encoder.slot(meters)},
      wire::kSnapshotIdentifier);
}

}  // namespace

std::string encode_frame(const Frame& frame) {
  std::vector<std::uint8_t> tags;
  tags.reserve(frame.events.size());
  for (const Event& event : frame.events) tags.push_back(static_cast<std::uint8_t>(event.index() + 1));
  Encoder encoder(kUsualEventBytes * (frame.events.size() + 4));
  return encoder.finish({encoder.slot(frame.first_seq), encoder.slot(frame.time), encoder.slot(frame.pod_watch_version),
                         encoder.slot(tags), encoder.slot(frame.events)},
                        wire::kFrameIdentifier);
}

std::string encode_snapshot(const State& state) { return encode_state(state, /*with_blocks=*/true); }

SplitSnapshot split_snapshot(const State& state) {
  SplitSnapshot split{encode_state(state, /*with_blocks=*/false)};
  for (const RetiredApps::Shelf& shelf : state.retired.shelves()) split.blocks.emplace_back(shelf.block->bytes());
  return split;
}

bool have_equal_records(const State& one, const State& other) {
  const auto hold_the_same = [](const RetiredApps::Shelf& left, const RetiredApps::Shelf& right) {
    return left.block->holds_the_same_as(*right.block);
  };
  return split_snapshot(one).rest == split_snapshot(other).rest &&
         std::ranges::equal(one.retired.shelves(), other.retired.shelves(), hold_the_same);
}

std::string encode_app_page(std::span<const AppRecord* const> apps) {
  Encoder encoder(kUsualFinishedAppBytes * apps.size());
  return encoder.finish({encoder.slot(std::vector(apps.begin(), apps.end()))}, nullptr);
}

}  // namespace rota
