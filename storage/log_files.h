#pragma once

#include <atomic>
#include <filesystem>
#include <future>
#include <optional>
#include <string>
#include <thread>
#include <vector>

#include "storage/log_view.h"
#include "storage/sealed_file.h"

// What a log has beside its frames, whether it lies in a directory or a bucket. Paths are those of `log.directory`.

namespace rota {

// Unset if there is no such file.
std::optional<std::string> read_log_file(const LogView& log, const std::filesystem::path& path);
bool has_log_file(const LogView& log, const std::filesystem::path& path);
// For a message.
std::string name_log_file(const LogView& log, const std::filesystem::path& path);
// Like numbered_files().
std::vector<std::uint64_t> numbered_log_files(const LogView& log, const std::filesystem::path& folder,
                                              std::string_view extension);

// Those after the log's base, and up to its head.
std::vector<std::uint64_t> within(const LogView& log, std::vector<std::uint64_t> seqs);

// For a log that has one. Throws StorageError.
SealedFile read_base(const LogView& log);
std::string name_base(const LogView& log);

// In a bucket, without the pieces that wait to be deleted.
std::uint64_t size_of(const LogView& log);

// What `read` gives or throws for each item. A bucket is slow to answer, so it is asked for several at once.
template <typename Item, typename Read>
auto read_each(const LogView& log, const std::vector<Item>& items, const Read& read) {
  constexpr std::size_t kRequestsAtOnce = 16;
  std::vector<std::promise<std::invoke_result_t<Read, Item>>> promises(items.size());
  std::vector<std::future<std::invoke_result_t<Read, Item>>> results;
  results.reserve(items.size());
  for (auto& promise : promises) results.push_back(promise.get_future());
  std::atomic<std::size_t> next = 0;
  const auto work = [&] {
    for (std::size_t index = next++; index < items.size(); index = next++) {
      try {
        promises[index].set_value(read(items[index]));
      } catch (const StorageError&) {
        promises[index].set_exception(std::current_exception());
      } catch (const std::exception&) {
        // Nobody will look past this one, and the rest would wait as long.
        promises[index].set_exception(std::current_exception());
        next = items.size();
      }
    }
  };
  std::vector<std::jthread> helpers;
  while (log.bucket && helpers.size() + 1 < std::min(items.size(), kRequestsAtOnce)) helpers.emplace_back(work);
  work();
  helpers.clear();
  return results;
}

}  // namespace rota
