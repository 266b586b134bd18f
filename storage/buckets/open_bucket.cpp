#include "storage/buckets/open_bucket.h"

#include <fmt/format.h>

#include <boost/algorithm/string/case_conv.hpp>
#include <boost/algorithm/string/predicate.hpp>
#include <cctype>
#include <sstream>

#include "storage/buckets/directory_bucket.h"
#include "storage/buckets/s3_bucket.h"
#include "storage/buckets/text.h"

namespace rota {
namespace {

using buckets::has_control_character;
using buckets::is_word_of;

constexpr std::string_view kAfterScheme = "://";

struct SplitUrl {
  std::string scheme;
  std::string_view rest;

  std::string_view authority() const { return rest.substr(0, rest.find('/')); }

  [[noreturn]] void refuse(std::string_view why) const {
    // A password may hold slashes, so there is no telling where it ends.
    const bool hide = rest.find_first_of(":@?#") != std::string_view::npos || has_control_character(rest);
    throw BadBucketUrl(fmt::format("{}://{} {}", scheme, hide ? "..." : rest, why));
  }

  // Without empty segments, so with no slash at either end.
  std::string path() const {
    std::vector<std::string> segments;
    std::istringstream stream{std::string(rest.substr(authority().size()))};
    for (std::string segment; std::getline(stream, segment, '/');) {
      if (segment == "." || segment == "..") refuse("must have no '.' or '..' in its path");
      if (!segment.empty()) segments.push_back(segment);
    }
    return fmt::format("{}", fmt::join(segments, "/"));
  }
};

BucketOpener open_file_url(const SplitUrl& url) {
  if (!url.rest.starts_with('/')) url.refuse("must be an absolute path with no host, as in file:///DIR");
  const std::string path = url.path();
  if (path.empty()) url.refuse("names no directory: write file:///DIR");
  return directory_bucket("/" + path);
}

BucketOpener open_s3_url(const SplitUrl& url) {
  const std::string bucket(url.authority());
  if (bucket.find_first_of(":@") != std::string::npos) {
    url.refuse(
        "must have no user, password or port: set AWS_ACCESS_KEY_ID, AWS_SECRET_ACCESS_KEY and AWS_ENDPOINT_URL");
  }
  if (bucket.empty()) url.refuse("names no bucket: write s3://BUCKET/PREFIX");
  if (!is_word_of(bucket, "-._") || !is_word_of(bucket.substr(0, 1), "")) {
    url.refuse("must name a bucket with letters, digits, dots and hyphens");
  }
  const std::string prefix = url.path();
  return buckets::s3_bucket(bucket, prefix, buckets::settings_from_environment(bucket));
}

}  // namespace

bool is_url(std::string_view text) {
  // A slash is easily lost, and no folder is meant to be called "s3:".
  if (boost::istarts_with(text, "s3:/") || boost::istarts_with(text, "file:/")) return true;
  const std::size_t end = text.find(kAfterScheme);
  return end != std::string_view::npos && std::isalpha(static_cast<unsigned char>(text.front())) != 0 &&
         is_word_of(text.substr(0, end), "+-.");
}

BucketOpener bucket_at(std::string_view url) {
  const std::size_t end = url.find(kAfterScheme);
  if (!is_url(url) || end != url.find(':')) throw BadBucketUrl("a bucket's URL is s3://BUCKET/PREFIX or file:///DIR");
  const SplitUrl split{boost::to_lower_copy(std::string(url.substr(0, end))), url.substr(end + kAfterScheme.size())};
  if (split.scheme != "s3" && split.scheme != "file")
    split.refuse("has an unknown scheme: write s3://BUCKET/PREFIX or file:///DIR");
  if (has_control_character(url)) split.refuse("must have no line break or other control character");
  if (url.find_first_of("?#") != std::string_view::npos) split.refuse("must have no query or fragment");
  return split.scheme == "s3" ? open_s3_url(split) : open_file_url(split);
}

}  // namespace rota
