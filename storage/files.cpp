#include "storage/files.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <utility>

#include "storage/errors.h"

namespace rota {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kDraftExtension = ".new";
constexpr mode_t kFileMode = 0640;

[[noreturn]] void fail(std::string_view verb, const fs::path& path, int code = errno) {
  throw StorageError(fmt::format("cannot {} {}: {}", verb, path.string(), std::generic_category().message(code)));
}

bool is_absent(const fs::path& path) { return access(path.c_str(), F_OK) != 0 && errno == ENOENT; }

void sync_directory(const fs::path& path) { File(path, O_RDONLY | O_DIRECTORY).sync(); }

}  // namespace

File::File(fs::path path, int flags)
    : path_(std::move(path)), descriptor_(open(path_.c_str(), flags | O_CLOEXEC, kFileMode)) {
  if (descriptor_ < 0) fail("open", path_);
}

File::File(const File& other) : path_(other.path_), descriptor_(fcntl(other.descriptor_, F_DUPFD_CLOEXEC, 0)) {
  if (descriptor_ < 0) fail("open", path_);
}

File::File(File&& other) noexcept : path_(std::move(other.path_)), descriptor_(std::exchange(other.descriptor_, -1)) {}

File::~File() {
  if (descriptor_ >= 0) close(descriptor_);
}

bool File::is_replaced() const {
  struct stat held{};
  struct stat named{};
  if (fstat(descriptor_, &held) != 0) fail("read", path_);
  return stat(path_.c_str(), &named) != 0 || named.st_ino != held.st_ino;
}

std::size_t File::size() const {
  struct stat status{};
  if (fstat(descriptor_, &status) != 0) fail("read", path_);
  return static_cast<std::size_t>(status.st_size);
}

std::string File::read_at(std::size_t offset, std::size_t size) const {
  std::string bytes(size, '\0');
  for (std::size_t done = 0; done < bytes.size();) {
    const ssize_t count = pread(descriptor_, &bytes[done], bytes.size() - done, static_cast<off_t>(offset + done));
    if (count < 0) fail("read", path_);
    if (count == 0) bytes.resize(done);
    done += static_cast<std::size_t>(count);
  }
  return bytes;
}

void File::write_at(std::size_t offset, std::string_view bytes) const {
  for (std::size_t done = 0; done < bytes.size();) {
    const ssize_t count = pwrite(descriptor_, &bytes[done], bytes.size() - done, static_cast<off_t>(offset + done));
    if (count < 0) fail("write", path_);
    done += static_cast<std::size_t>(count);
  }
}

void File::write_synced(std::string_view bytes, std::size_t step, const std::function<void()>& before_step) const {
  std::size_t done = 0;
  do {
    if (before_step) before_step();
    write_at(done, bytes.substr(done, step));
    sync();
    done += step;
  } while (done < bytes.size());
}

void File::sync() const {
  if (fsync(descriptor_) != 0) fail("sync", path_);
}

bool File::try_lock(int kind) const {
  if (flock(descriptor_, kind | LOCK_NB) == 0) return true;
  if (errno != EWOULDBLOCK) fail("lock", path_);
  return false;
}

std::optional<File> open_if_present(const fs::path& path) {
  if (is_absent(path)) return std::nullopt;
  try {
    return File(path, O_RDONLY);
  } catch (const StorageError&) {
    // A live writer removes old files.
    if (is_absent(path)) return std::nullopt;
    throw;
  }
}

std::optional<std::string> read_if_present(const fs::path& path) {
  const std::optional<File> file = open_if_present(path);
  return file ? std::optional(file->read_all()) : std::nullopt;
}

fs::path draft_of(const fs::path& path) { return fs::path(path).concat(kDraftExtension); }

void replace_durably(const fs::path& path, std::string_view bytes) {
  const fs::path draft = draft_of(path);
  try {
    // A commit's sync waits behind one of ours, so each must be short.
    constexpr std::size_t kBytesPerSync = 1 << 20;
    File(draft, O_WRONLY | O_CREAT | O_TRUNC).write_synced(bytes, kBytesPerSync);
  } catch (const StorageError&) {
    // On a full disk, the log needs the room.
    unlink(draft.c_str());
    throw;
  }
  rename_durably(draft, path);
}

void rename_durably(const fs::path& from, const fs::path& to) {
  if (rename(from.c_str(), to.c_str()) != 0) fail("rename", from);
  sync_directory(fs::absolute(to).parent_path());
}

void make_directory(const fs::path& path, unsigned mode) {
  if (!is_absent(path)) return;
  fs::path plain = fs::absolute(path).lexically_normal();
  if (!plain.has_filename()) plain = plain.parent_path();
  make_directory(plain.parent_path(), 0777);
  if (mkdir(plain.c_str(), mode) != 0 && errno != EEXIST) fail("create", path);
  sync_directory(plain.parent_path());
}

fs::path numbered_file(const fs::path& folder, std::uint64_t number, std::string_view extension) {
  return folder / fmt::format("{:020}.{}", number, extension);
}

std::uint64_t leading_number(std::string_view name) {
  std::uint64_t number = 0;
  std::from_chars(name.data(), name.data() + name.size(), number);
  return number;
}

std::optional<std::uint64_t> number_of_file(std::string_view name, std::string_view extension) {
  const std::uint64_t number = leading_number(name);
  return numbered_file({}, number, extension) == name ? std::optional(number) : std::nullopt;
}

std::vector<std::uint64_t> numbered_files(const fs::path& folder, std::string_view extension) {
  std::vector<std::uint64_t> numbers;
  std::error_code missing;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, missing)) {
    if (const auto number = number_of_file(entry.path().filename().native(), extension)) numbers.push_back(*number);
  }
  std::ranges::sort(numbers);
  return numbers;
}

void remove_drafts(const fs::path& folder) {
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    if (entry.path().extension() == kDraftExtension) fs::remove(entry.path());
  }
}

std::uint64_t bytes_under(const fs::path& path) {
  std::error_code error;
  if (const std::uintmax_t size = fs::file_size(path, error); !error) return size;
  std::uint64_t total = 0;
  for (const fs::directory_entry& entry : fs::directory_iterator(path, error)) total += bytes_under(entry.path());
  return total;
}

}  // namespace rota
