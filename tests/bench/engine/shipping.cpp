#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <random>

#include "storage/buckets/open_bucket.h"
#include "tests/bench/engine/cases.h"
#include "tests/bench/engine/rig.h"
#include "tools/daemon/shipping_threads.h"
#include "tools/kubernetes/back_off.h"

namespace rota::bench {
namespace {

// Long enough for several uploads.
const Burst kLongBurst{.nodes = 30'000, .pods = 450'000, .apps = 50, .queues = 10};
constexpr int kShippingRuns = 7;

// Takes an upload of frames, and never answers.
class HangingBucket : public Bucket {
 public:
  HangingBucket(std::shared_ptr<Bucket> real, std::stop_token stop) : real_(std::move(real)), stop_(std::move(stop)) {}

  const std::string& url() const override { return real_->url(); }
  std::optional<std::string> read(const std::string& key, std::uint64_t offset, std::uint64_t size) override {
    return real_->read(key, offset, size);
  }
  std::vector<ListedObject> list(const std::string& folder, const std::string& after, std::uint64_t most) override {
    return real_->list(folder, after, most);
  }
  bool create(const std::string& key, std::string_view bytes) override {
    if (!key.starts_with("frames/")) return real_->create(key, bytes);
    sleep_for(std::chrono::hours(1), stop_);
    throw BucketError("it hung");
  }
  void remove(const std::string& key) override { real_->remove(key); }

 private:
  std::shared_ptr<Bucket> real_;
  std::stop_token stop_;
};

enum class Store : std::uint8_t { None, Sound, Hanging };

double time_burst_with(Store store) {
  const ScratchDirectory scratch;
  Rig rig({.nodes = kLongBurst.nodes});
  if (store == Store::None) return time_burst(rig, kLongBurst);

  const char* const given = std::getenv("ROTA_BENCH_BUCKET");
  const std::string url =
      fmt::format("{}/{}", given != nullptr ? given : "file://" + scratch.path(), std::random_device()());
  const BucketOpener sound = bucket_at(url);
  const BucketOpener hanging = [&](const std::stop_token& stop) {
    return std::make_shared<HangingBucket>(sound(stop), stop);
  };
  ReplicaStatus status(url);
  Replica replica(rig.writer(), store == Store::Sound ? sound : hanging, status);
  Ending ending({});
  const ShippingThreads shipping(replica, [] { return true; }, ending);
  const Seq before = rig.state().seq;
  const double seconds = time_burst(rig, kLongBurst);
  require((status.read().shipped > before) == (store == Store::Sound), "the bucket did not play its part");
  return seconds;
}

}  // namespace

std::string place_while_shipping() {
  std::array<std::vector<double>, 3> runs;
  for (int run = 0; run < kShippingRuns; ++run) {
    for (std::size_t store = 0; store < runs.size(); ++store) {
      runs.at(store).push_back(time_burst_with(static_cast<Store>(store)));
    }
  }
  const auto median = [&runs](Store store) {
    std::vector<double>& seconds = runs.at(static_cast<std::size_t>(store));
    std::ranges::sort(seconds);
    return seconds[seconds.size() / 2];
  };
  const double alone = median(Store::None);
  return fmt::format("{:.0f} pods/s alone; {:+.1f}% time with a replica, {:+.1f}% while it hangs",
                     kLongBurst.pods / alone, (median(Store::Sound) / alone - 1) * 100,
                     (median(Store::Hanging) / alone - 1) * 100);
}

}  // namespace rota::bench
