#include "storage/directory.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <spdlog/spdlog.h>
#include <sys/file.h>

#include <algorithm>
#include <charconv>
#include <random>
#include <thread>

#include "storage/sealed_file.h"

namespace rota {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kFormatLabel = "rota log format ";
constexpr std::string_view kIdLabel = "\nid ";
constexpr std::size_t kCheckDigits = 8;
constexpr int kLockAttempts = 10;
constexpr std::chrono::milliseconds kLockPause{20};

std::string identity_text(const LogIdentity& log) {
  return fmt::format("{}{}{}{}\ncheck {}\n", kFormatLabel, log.format, kIdLabel, log.id,
                     to_hex(sha256(log.id)).substr(0, kCheckDigits));
}

int format_of(std::string_view text) {
  int format = 0;
  if (text.starts_with(kFormatLabel)) std::from_chars(text.data() + kFormatLabel.size(), text.end(), format);
  return format;
}

}  // namespace

std::string make_log_id(std::string_view seed) {
  if (!seed.empty()) return to_hex(sha256(seed)).substr(0, kLogIdSize);
  std::random_device random;
  return fmt::format("{:08x}{:08x}{:08x}{:08x}", random(), random(), random(), random());
}

std::vector<fs::path> DataDirectory::parts() const {
  return {identity(), head(), base(), frames(), snapshots(), index(), event_ids(), presence(), writer()};
}

std::uint64_t DataDirectory::size() const {
  std::uint64_t total = 0;
  for (const fs::path& part : parts()) total += bytes_under(part);
  return total;
}

File DataDirectory::lock() const {
  File directory(root_, O_RDONLY | O_DIRECTORY);
  // is_locked() holds the lock for an instant.
  for (int attempt = 0; attempt < kLockAttempts; ++attempt) {
    if (directory.try_lock(LOCK_EX)) return directory;
    std::this_thread::sleep_for(kLockPause);
  }
  throw StorageError(fmt::format("the data directory {} is locked: another rota is writing to it", root_.string()));
}

File DataDirectory::create_and_lock() const {
  make_directory(root_, 0700);
  return lock();
}

bool DataDirectory::is_locked() const { return !File(root_, O_RDONLY | O_DIRECTORY).try_lock(LOCK_SH); }

bool DataDirectory::is_unused() const {
  return std::ranges::all_of(fs::directory_iterator(root_), [&](const fs::directory_entry& entry) {
    const std::string name = entry.path().filename();
    const std::string_view kind = std::string_view(name).substr(0, name.rfind('-'));
    return name == "lost+found" || entry.path() == draft_of(identity()) || kind == kSetAsideName ||
           kind == kDamagedName;
  });
}

void DataDirectory::write_identity(const LogIdentity& log) const { replace_durably(identity(), identity_text(log)); }

LogIdentity DataDirectory::read_identity() const {
  const File must_be_a_directory(root_, O_RDONLY | O_DIRECTORY);
  if (fs::exists(repaired())) {
    throw StorageError(fmt::format("a repair of {} has not finished: run 'rota repair' again", root_.string()));
  }
  const bool being_created = fs::exists(draft_of(identity()));
  const std::optional<std::string> text = read_if_present(identity());
  if (!text && being_created && !fs::exists(head())) return {};
  if (!text && fs::exists(head()) && fs::exists(frames())) throw DamagedLog(root_, 1, "its file 'identity' is missing");
  if (!text) {
    throw StorageError(fmt::format("{} is not a Rota data directory: {}", root_.string(),
                                   is_unused() ? "it is empty" : "it holds other files"));
  }
  if (!fs::exists(head()) && SealedFile::is_one(*text)) {
    throw StorageError(fmt::format("{} holds a replica, not a data directory: name it as file://{}", root_.string(),
                                   fs::absolute(root_).string()));
  }
  const int format = format_of(*text);
  if (format > kLogFormat) {
    throw NewerLog(root_, fmt::format("has format {}, and this release reads format {}", format, kLogFormat));
  }
  const std::size_t label = text->find(kIdLabel);
  LogIdentity log{label == std::string::npos ? "" : text->substr(label + kIdLabel.size(), kLogIdSize), format};
  if (format < 1 || *text != identity_text(log)) {
    throw DamagedLog(root_, 1, "its file 'identity' does not match its checksum");
  }
  return log;
}

void DataDirectory::announce_format(int from, int to) const {
  spdlog::warn(
      "the log in {} is raised from format {} to {}, which older releases refuse. There is no way back, except to a "
      "backup from before",
      root_.string(), from, to);
}

bool lies_in(const DataDirectory& directory, const fs::path& path) {
  const fs::path root = (fs::weakly_canonical(fs::absolute(directory.root())) / "").parent_path();
  const fs::path place = fs::weakly_canonical(fs::absolute(path));
  return std::ranges::mismatch(root, place).in1 == root.end();
}

void require_outside(const DataDirectory& directory, const fs::path& to) {
  if (lies_in(directory, to)) {
    throw StorageError(
        fmt::format("{} must lie outside the data directory {}", to.string(), directory.root().string()));
  }
}

}  // namespace rota
