#include "engine/projector/app_block.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <map>
#include <numeric>

#include "engine/projector/codec.h"
#include "engine/projector/compression.h"
#include "schema/snapshot_generated.h"

namespace rota {
namespace {

// Reading one record decompresses its page.
constexpr std::size_t kAppsPerPage = 128;
constexpr const char* kMisfit = "the parts of a block of applications do not fit together";

std::string bytes_of(const flatbuffers::FlatBufferBuilder& builder) {
  return {reinterpret_cast<const char*>(builder.GetBufferPointer()), builder.GetSize()};
}

// A string that is long enough for a table lies on the heap, and so is aligned.
template <typename Root>
const Root& verified_root(const std::string& bytes) {
  const auto* data = reinterpret_cast<const std::uint8_t*>(bytes.data());
  if (bytes.size() >= std::size_t{FLATBUFFERS_MAX_BUFFER_SIZE} ||
      !flatbuffers::Verifier(data, bytes.size()).VerifyBuffer<Root>(nullptr)) {
    throw InputError("the bytes are not a valid block of applications");
  }
  return *flatbuffers::GetRoot<Root>(data);
}

// The verifier does not see to the alignment of a vector's elements.
template <typename T, typename Stored>
std::vector<T> column(const flatbuffers::Vector<Stored>& stored) {
  std::vector<T> values;
  values.reserve(stored.size());
  for (std::size_t index = 0; index < stored.size(); ++index) {
    Stored value{};
    std::memcpy(&value, stored.Data() + index * sizeof value, sizeof value);
    if constexpr (std::same_as<T, Time>) {
      values.emplace_back(Duration(flatbuffers::EndianScalar(value)));
    } else {
      values.push_back(static_cast<T>(flatbuffers::EndianScalar(value)));
    }
  }
  return values;
}

std::string encode_briefs(std::span<const AppRecord* const> apps) {
  std::string texts;
  std::vector<std::uint32_t> lengths;
  const auto add_text = [&](std::string_view text) {
    texts += text;
    lengths.push_back(static_cast<std::uint32_t>(text.size()));
  };
  for (const AppRecord* app : apps) add_text(app->spec->id);

  std::map<std::string_view, std::uint16_t> known;
  const auto number_of = [&](std::string_view text) {
    const auto [entry, is_new] = known.try_emplace(text, static_cast<std::uint16_t>(lengths.size()));
    if (is_new) add_text(text);
    return entry->second;
  };
  std::vector<std::uint64_t> ids;
  std::vector<std::int64_t> expiries;
  std::vector<std::uint8_t> states;
  std::vector<std::uint16_t> queues;
  std::vector<std::uint16_t> users;
  std::vector<std::uint16_t> known_as;
  std::vector<std::uint8_t> outcomes;
  std::vector<std::uint8_t> vouched;
  for (const AppRecord* app : apps) {
    ids.push_back(static_cast<Seq>(app->id));
    expiries.push_back(expiry_of(*app).time_since_epoch().count());
    states.push_back(static_cast<std::uint8_t>(app->state));
    queues.push_back(number_of(app->queue_path));
    users.push_back(number_of(app->spec->user));
    known_as.push_back(number_of(app->spec->known_as));
    outcomes.push_back(static_cast<std::uint8_t>(app->outcome.value_or(Outcome::Unknown)));
    vouched.push_back(app->spec->is_vouched ? 1 : 0);
  }
  flatbuffers::FlatBufferBuilder builder;
  const auto stored_texts = builder.CreateString(texts);
  const auto stored_lengths = builder.CreateVector(lengths);
  const auto stored_ids = builder.CreateVector(ids);
  const auto stored_expiries = builder.CreateVector(expiries);
  const auto stored_states = builder.CreateVector(states);
  const auto stored_queues = builder.CreateVector(queues);
  const auto stored_users = builder.CreateVector(users);
  const auto stored_known_as = builder.CreateVector(known_as);
  const auto stored_outcomes = builder.CreateVector(outcomes);
  const auto stored_vouched = builder.CreateVector(vouched);
  builder.Finish(schema::CreateAppBriefs(builder, stored_ids, stored_expiries, stored_states, stored_texts,
                                         stored_lengths, stored_queues, stored_users, stored_known_as, stored_outcomes,
                                         stored_vouched));
  return bytes_of(builder);
}

std::vector<const AppRecord*> addresses_of(const std::vector<AppRecord>& records) {
  std::vector<const AppRecord*> apps;
  apps.reserve(records.size());
  for (const AppRecord& record : records) apps.push_back(&record);
  return apps;
}

std::vector<std::size_t> first_slots(std::size_t count) {
  std::vector<std::size_t> slots(count);
  std::iota(slots.begin(), slots.end(), 0);
  return slots;
}

std::vector<AppRecord> decode_slots(const schema::AppBlock& block, std::span<const std::size_t> slots) {
  std::vector<AppRecord> records;
  records.reserve(slots.size());
  for (auto slot = slots.begin(); slot != slots.end();) {
    const auto page = static_cast<flatbuffers::uoffset_t>(*slot / kAppsPerPage);
    if (page >= block.pages()->size()) throw InputError(kMisfit);
    std::vector<std::size_t> lines;
    for (; slot != slots.end() && *slot / kAppsPerPage == page; ++slot) lines.push_back(*slot % kAppsPerPage);
    decode_app_page(decompress_bytes(block.pages()->Get(page)->string_view()), lines, records);
  }
  return records;
}

const schema::AppBlock& stored_block(const std::string& bytes) {
  return *flatbuffers::GetRoot<schema::AppBlock>(bytes.data());
}

}  // namespace

std::uint32_t key_of_app_name(std::string_view name) {
  return static_cast<std::uint32_t>(std::hash<std::string_view>()(name));
}

std::string AppBlock::seal(Seq seq, std::span<const AppRecord* const> apps) {
  flatbuffers::FlatBufferBuilder builder;
  std::vector<flatbuffers::Offset<flatbuffers::String>> pages;
  for (std::size_t first = 0; first < apps.size(); first += kAppsPerPage) {
    const auto page = apps.subspan(first, std::min(kAppsPerPage, apps.size() - first));
    pages.push_back(builder.CreateString(compress_bytes(encode_app_page(page))));
  }
  const auto stored_pages = builder.CreateVector(pages);
  const auto briefs = builder.CreateString(compress_bytes(encode_briefs(apps)));
  builder.Finish(schema::CreateAppBlock(builder, seq, briefs, stored_pages));
  return bytes_of(builder);
}

AppBlock::AppBlock(std::string bytes) : bytes_(std::move(bytes)) {
  const auto& block = verified_root<schema::AppBlock>(bytes_);
  std::string plain = decompress_bytes(block.briefs()->string_view());
  if (const auto& stored = verified_root<schema::AppBriefs>(plain); stored.outcomes() == nullptr) {
    plain = encode_briefs(addresses_of(decode_slots(block, first_slots(stored.ids()->size()))));
  }
  const auto& briefs = verified_root<schema::AppBriefs>(plain);
  if (briefs.known_as() == nullptr || briefs.vouched() == nullptr) throw InputError(kMisfit);
  known_as_ = column<std::uint16_t>(*briefs.known_as());
  outcomes_ = column<Outcome>(*briefs.outcomes());
  vouched_ = column<std::uint8_t>(*briefs.vouched());
  ids_ = column<AppId>(*briefs.ids());
  expiries_ = column<Time>(*briefs.expiries());
  states_ = column<AppState>(*briefs.states());
  queues_ = column<std::uint16_t>(*briefs.queues());
  users_ = column<std::uint16_t>(*briefs.users());
  texts_ = briefs.texts()->string_view();
  const auto lengths = column<std::uint32_t>(*briefs.text_lengths());

  const auto are_texts = [&](const std::vector<std::uint16_t>& numbers) {
    return numbers.size() == size() && std::ranges::max(numbers) < lengths.size();
  };
  const auto can_expire = [](AppState state) { return is_legal(state, AppState::Expired); };
  const bool fits = size() > 0 && expiries_.size() == size() && states_.size() == size() && lengths.size() >= size() &&
                    are_texts(queues_) && are_texts(users_) && are_texts(known_as_) && vouched_.size() == size() &&
                    outcomes_.size() == size() && index_of(std::ranges::max(outcomes_)) < kNames<Outcome>.size() &&
                    std::ranges::is_sorted(expiries_) && std::ranges::all_of(states_, can_expire) &&
                    std::accumulate(lengths.begin(), lengths.end(), std::uint64_t{0}) == texts_.size() &&
                    block.pages()->size() == (size() + kAppsPerPage - 1) / kAppsPerPage;
  if (!fits) throw InputError(kMisfit);

  text_starts_.resize(lengths.size() + 1);
  std::partial_sum(lengths.begin(), lengths.end(), text_starts_.begin() + 1);
  name_keys_.reserve(size());
  for (std::size_t slot = 0; slot < size(); ++slot) name_keys_.push_back(key_of_app_name(text(slot)));
}

Seq AppBlock::sealed_at() const { return stored_block(bytes_).sealed_at(); }

std::string_view AppBlock::text(std::size_t index) const {
  return std::string_view(texts_).substr(text_starts_[index], text_starts_[index + 1] - text_starts_[index]);
}

AppBrief AppBlock::brief(std::size_t slot) const {
  return {ids_[slot],         text(slot), text(queues_[slot]),   text(users_[slot]),
          states_[slot],      nullptr,    text(known_as_[slot]), outcomes_[slot],
          vouched_[slot] != 0};
}

std::vector<AppRecord> AppBlock::read(std::span<const std::size_t> slots) const {
  try {
    return decode_slots(stored_block(bytes_), slots);
  } catch (const InputError& error) {
    fail_invariant(fmt::format("the applications that retired at event {} are damaged: {}", sealed_at(), error.what()));
  }
}

std::vector<AppRecord> AppBlock::read_all() const { return read(first_slots(size())); }

std::string AppBlock::sealed_again() const { return seal(sealed_at(), addresses_of(read_all())); }

bool AppBlock::holds_the_same_as(const AppBlock& other) const {
  if (bytes_ == other.bytes_) return true;
  if (expiries_ != other.expiries_) return false;
  for (std::size_t slot = 0; slot < size(); ++slot) {
    if (brief(slot) != other.brief(slot)) return false;
  }
  return sealed_again() == other.sealed_again();
}

}  // namespace rota
