// The codec trusts that each struct and its table have the same fields in the same order. This holds them to it.

#include <gtest/gtest.h>

#include <boost/core/demangle.hpp>
#include <filesystem>
#include <fstream>
#include <sstream>

#include "engine/projector/meters.h"
#include "engine/projector/wire.h"
#include "schema/snapshot_generated.h"

namespace rota {
namespace {

using flatbuffers::TypeTable;

// Without its namespace.
std::string type_name(const std::type_info& type) {
  const std::string name = boost::core::demangle(type.name());
  return name.substr(name.rfind(':') + 1);
}

// C++20 cannot list the names of a struct's fields, so they are read from the headers.
std::vector<std::string> declared_fields(const std::string& name) {
  static const std::string kHeaders = [] {
    std::ostringstream text;
    for (const char* folder : {"engine/model", "engine/projector"}) {
      for (const auto& file : std::filesystem::directory_iterator(folder)) {
        if (file.path().extension() == ".h") text << std::ifstream(file.path()).rdbuf();
      }
    }
    return text.str();
  }();
  std::istringstream lines(kHeaders.substr(kHeaders.find("\nstruct " + name + " {\n") + 1));
  std::vector<std::string> fields;
  for (std::string line; std::getline(lines, line) && line != "};";) {
    line = line.substr(0, line.find("//"));
    if (line.find(';') == std::string::npos || line.find(") const") != std::string::npos) continue;
    line = line.substr(0, std::min(line.find(" = "), line.find_first_of("{;")));
    fields.push_back(line.substr(line.rfind(' ') + 1));
  }
  return fields;
}

std::vector<std::string> names_in(const TypeTable& type) { return {type.names, type.names + type.num_elems}; }

template <wire::Scalar T>
constexpr flatbuffers::ElementaryType elementary_type() {
  using Stored = wire::Stored<T>;
  if (std::same_as<T, bool>) return flatbuffers::ET_BOOL;
  if (std::same_as<Stored, std::uint8_t>) return flatbuffers::ET_UCHAR;
  if (std::same_as<Stored, std::int32_t>) return flatbuffers::ET_INT;
  if (std::same_as<Stored, std::int64_t>) return flatbuffers::ET_LONG;
  return std::same_as<Stored, std::uint64_t> ? flatbuffers::ET_ULONG : flatbuffers::ET_DOUBLE;
}

template <typename T>
void expect_table(const TypeTable& table);

template <typename T>
void expect_slot(const TypeTable& table, std::size_t slot, bool repeats = false) {
  const flatbuffers::TypeCode code = table.type_codes[slot];
  const auto holds = [&](flatbuffers::ElementaryType type, bool refers) {
    if (code.base_type == type && code.is_repeating == repeats && (code.sequence_ref >= 0) == refers) return true;
    ADD_FAILURE() << table.names[slot] << " has another type in the schema";
    return false;
  };
  if constexpr (wire::Nullable<T>) {
    expect_slot<std::remove_cvref_t<decltype(*T())>>(table, slot, repeats);
  } else if constexpr (wire::List<T> || wire::kIsCounts<T>) {
    expect_slot<std::remove_cvref_t<decltype(*T().begin())>>(table, slot, true);
  } else if constexpr (std::same_as<T, Resources>) {
    expect_slot<wire::PackedResources>(table, slot, repeats);
  } else if constexpr (std::same_as<T, std::string>) {
    holds(flatbuffers::ET_STRING, false);
  } else if constexpr (wire::NamedEnum<T>) {
    if (!holds(elementary_type<T>(), true)) return;
    EXPECT_EQ(names_in(*table.type_refs[code.sequence_ref]()),
              std::vector<std::string>(kNames<T>.begin(), kNames<T>.end()));
  } else if constexpr (wire::Scalar<T>) {
    holds(elementary_type<T>(), false);
  } else if (holds(flatbuffers::ET_SEQUENCE, true)) {
    expect_table<T>(*table.type_refs[code.sequence_ref]());
  }
}

bool has_same_fields(const std::type_info& type, std::size_t count, const TypeTable& table) {
  EXPECT_EQ(declared_fields(type_name(type)), names_in(table)) << type_name(type);
  EXPECT_EQ(count, table.num_elems) << type_name(type);
  return count == table.num_elems;
}

template <typename T>
void expect_table(const TypeTable& table) {
  if (!has_same_fields(typeid(T), boost::pfr::tuple_size_v<T>, table)) return;
  const T value{};
  boost::pfr::for_each_field(
      value, [&table]<typename Field>(const Field&, std::size_t slot) { expect_slot<Field>(table, slot); });
}

TEST(Schema, MirrorsEveryEvent) {
  const TypeTable& members = *schema::EventTypeTable();
  ASSERT_EQ(members.num_elems, 1 + std::variant_size_v<Event>);
  [&]<typename... Body>(const std::variant<Body...>&) {
    EXPECT_EQ(names_in(members), (std::vector<std::string>{"NONE", type_name(typeid(Body))...}));
    std::size_t slot = 0;
    (expect_slot<Body>(members, ++slot), ...);
  }(Event());
}

TEST(Schema, MirrorsEveryRecord) {
  const TypeTable& snapshot = *schema::SnapshotTypeTable();
  ASSERT_EQ(snapshot.num_elems, 11U);
  expect_slot<ClusterRecord>(snapshot, 0);
  expect_slot<std::vector<ShapeRecord>>(snapshot, 1);
  expect_slot<std::vector<NodeRecord>>(snapshot, 2);
  expect_slot<std::vector<QueueRecord>>(snapshot, 3);
  expect_slot<std::vector<AppRecord>>(snapshot, 4);
  expect_slot<std::vector<PodRecord>>(snapshot, 5);
  expect_slot<int>(snapshot, 6);
  expect_slot<std::vector<SampleRecord>>(snapshot, 7);
  expect_slot<std::vector<RetiredRecord>>(snapshot, 8);
  expect_slot<std::vector<PodGroupRecord>>(snapshot, 9);
  expect_slot<std::vector<MeterRecord>>(snapshot, 10);
  expect_slot<std::vector<AppRecord>>(*schema::AppPageTypeTable(), 0);
}

TEST(Schema, NamesItsRootsAsTheCodecDoes) {
  EXPECT_STREQ(schema::FrameIdentifier(), wire::kFrameIdentifier);
  EXPECT_STREQ(schema::SnapshotIdentifier(), wire::kSnapshotIdentifier);
}

}  // namespace
}  // namespace rota
