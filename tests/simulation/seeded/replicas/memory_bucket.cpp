#include "tests/simulation/seeded/replicas/memory_bucket.h"

namespace rota::replicas {
namespace {

bool is_shipped_piece(std::string_view key) { return key.starts_with("frames/"); }

}  // namespace

std::optional<std::string> MemoryBucket::read(const std::string& key, std::uint64_t offset, std::uint64_t size) {
  const auto found = objects_.find(key);
  if (found == objects_.end()) return std::nullopt;
  const std::string& bytes = found->second.bytes;
  return bytes.substr(std::min(offset, bytes.size()), size);
}

std::vector<ListedObject> MemoryBucket::list(const std::string& folder, const std::string& after, std::uint64_t most) {
  const std::string prefix = folder + '/';
  std::vector<ListedObject> listed;
  for (auto each = objects_.upper_bound(prefix + after);
       each != objects_.end() && each->first.starts_with(prefix) && listed.size() < most; ++each) {
    const auto& [key, object] = *each;
    if (key.find('/', prefix.size()) != std::string::npos) continue;
    listed.push_back({key.substr(prefix.size()), object.bytes.size(), object.created.time_since_epoch().count()});
  }
  return listed;
}

bool MemoryBucket::create(const std::string& key, std::string_view bytes) {
  if (objects_.contains(key)) return false;
  objects_[key] = {std::string(bytes), stage_.date};
  ++version_;
  stage_.tell("the bucket gets " + key);
  if (freed_.contains(key) && is_shipped_piece(key)) stage_.reach(RarePath::FreedKeyRetaken);
  return true;
}

void MemoryBucket::remove(const std::string& key) {
  if (objects_.erase(key) == 0) return;
  freed_.insert(key);
  ++version_;
  stage_.tell("the bucket frees " + key);
}

void MemoryBucket::create_later(const std::string& key, std::string_view bytes, Duration delay) {
  uploads_.push_back({key, std::string(bytes), stage_.now + delay});
}

void MemoryBucket::land_due_uploads() {
  std::erase_if(uploads_, [this](const Upload& upload) {
    if (stage_.is_stormy && upload.due > stage_.now) return false;
    if (create(upload.key, upload.bytes) && is_shipped_piece(upload.key) && !freed_.contains(upload.key)) {
      stage_.reach(RarePath::LateUploadLands);
    }
    return true;
  });
}

void MemoryBucket::land_uploads_to(const std::string& key) {
  for (Upload& upload : uploads_) {
    if (upload.key == key) upload.due = stage_.now;
  }
  land_due_uploads();
}

}  // namespace rota::replicas
