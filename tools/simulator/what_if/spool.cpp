#include "tools/simulator/what_if/spool.h"

#include "tools/simulator/what_if/packing.h"

namespace rota::what_if {
namespace {

// Above the steps, and in the order in which they are read.
std::uint64_t object_key(PodIndex index) { return (std::uint64_t{1} << 63U) + 2 * index; }
std::uint64_t fate_key(PodIndex index) { return object_key(index) + 1; }

std::filesystem::path new_database_in(const ScratchDirectory& directory) {
  std::filesystem::path path = directory / "workload";
  Database::create(path);
  return path;
}

template <typename T>
std::string packed(const T& value) {
  std::string bytes;
  pack(value, bytes);
  return bytes;
}

template <typename T>
T unpacked(std::optional<std::string_view> bytes) {
  ROTA_CHECK(bytes, "a pod arrives that was not recorded");
  return unpack<T>(*bytes);
}

}  // namespace

Spool::Spool() : database_(new_database_in(directory_), Database::Access::Write, Database::Tolerance::CutRecord) {}

void Spool::append(const Step& step) { database_.put(steps_written_++, packed(step), /*sync=*/false); }

void Spool::put(PodIndex index, const PodObject& object) {
  database_.put(object_key(index), packed(object), /*sync=*/false);
}

void Spool::put(PodIndex index, const Fate& fate) { database_.put(fate_key(index), packed(fate), /*sync=*/false); }

std::optional<Step> Spool::Reader::next_step() {
  std::optional<std::string_view> bytes = steps_.at(steps_read_++);
  return bytes ? std::optional(unpack<Step>(*bytes)) : std::nullopt;
}

std::pair<PodObject, Fate> Spool::Reader::pod(PodIndex index) {
  return {unpacked<PodObject>(pods_.at(object_key(index))), unpacked<Fate>(pods_.at(fate_key(index)))};
}

}  // namespace rota::what_if
