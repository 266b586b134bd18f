#pragma once

#include <stop_token>
#include <thread>

#include "tests/simulation/seeded/replicas/memory_bucket.h"

namespace rota::replicas {

// Ends the message of every failure that the dice have caused.
inline constexpr std::string_view kByChance = "fails by chance";

// One client's handle on the bucket, which does all that the interface allows a store to do.
class FaultyBucket : public Bucket {
 public:
  // The first three must outlive it.
  FaultyBucket(MemoryBucket& store, Stage& stage, const Route& route, std::stop_token stop = {})
      : store_(store), stage_(stage), route_(route), stop_(std::move(stop)) {}

  const std::string& url() const override { return store_.url(); }
  std::optional<std::string> read(const std::string& key, std::uint64_t offset, std::uint64_t size) override;
  std::vector<ListedObject> list(const std::string& folder, const std::string& after, std::uint64_t most) override;
  bool create(const std::string& key, std::string_view bytes) override;
  void remove(const std::string& key) override;

 private:
  bool is_in_fixed_order(const std::string& key) const;
  void send(const std::string& key);
  void receive(const std::string& key);
  [[noreturn]] void fail(const std::string& key) const;

  MemoryBucket& store_;
  Stage& stage_;
  const Route& route_;
  std::stop_token stop_;
  std::thread::id thread_ = std::this_thread::get_id();
};

}  // namespace rota::replicas
