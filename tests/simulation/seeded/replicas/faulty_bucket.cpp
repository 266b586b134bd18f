#include "tests/simulation/seeded/replicas/faulty_bucket.h"

namespace rota::replicas {

using namespace std::chrono_literals;

std::optional<std::string> FaultyBucket::read(const std::string& key, std::uint64_t offset, std::uint64_t size) {
  if (!is_in_fixed_order(key)) return store_.read(key, offset, size);
  send(key);
  std::optional<std::string> bytes = store_.read(key, offset, size);
  receive(key);
  return bytes;
}

std::vector<ListedObject> FaultyBucket::list(const std::string& folder, const std::string& after, std::uint64_t most) {
  if (!is_in_fixed_order(folder)) return store_.list(folder, after, most);
  send(folder);
  std::vector<ListedObject> listed = store_.list(folder, after, most);
  receive(folder);
  if (listed.size() < 2 || !stage_.strikes(10)) return listed;
  // It comes in pages, which show the bucket at different moments.
  listed.resize(listed.size() / 2);
  std::ranges::move(list(folder, listed.back().name, most - listed.size()), std::back_inserter(listed));
  return listed;
}

bool FaultyBucket::create(const std::string& key, std::string_view bytes) {
  send(key);
  if (stage_.strikes(12)) {
    stage_.tell("an upload to " + key + " is delayed");
    store_.create_later(key, bytes, stage_.dice.up_to(stage_.dice.one_in(3) ? 2s : 60s));
    route_.in_transit();
    fail(key);
  }
  // The worst moment for a delayed one.
  if (stage_.dice.one_in(2)) store_.land_uploads_to(key);
  const bool is_new = store_.create(key, bytes);
  receive(key);
  // A client that repeats a request whose reply was lost finds its own object.
  return is_new && !stage_.strikes(20);
}

void FaultyBucket::remove(const std::string& key) {
  send(key);
  if (stage_.strikes(30)) fail(key);
  store_.remove(key);
  receive(key);
}

// Readers fetch a snapshot's parts, and the frames of a long log, on several threads. Those must not roll the dice.
bool FaultyBucket::is_in_fixed_order(const std::string& key) const {
  return std::this_thread::get_id() == thread_ && !key.starts_with("snapshots/parts/");
}

void FaultyBucket::send(const std::string& key) {
  if (stop_.stop_requested() || route_.is_away() || stage_.strikes(100)) fail(key);
  route_.in_transit();
}

void FaultyBucket::receive(const std::string& key) {
  route_.in_transit();
  if (stage_.strikes(100)) fail(key);
}

void FaultyBucket::fail(const std::string& key) const {
  throw BucketError(fmt::format("{} {}", url_of(key), kByChance));
}

}  // namespace rota::replicas
