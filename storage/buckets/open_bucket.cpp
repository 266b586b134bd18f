#include "storage/buckets/open_bucket.h"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/case_conv.hpp>
#include <cctype>
#include <sstream>

#include "storage/buckets/directory_bucket.h"

namespace rota {
namespace {

constexpr std::string_view kAfterScheme = "://";

bool is_word_of(std::string_view text, std::string_view marks) {
  return std::ranges::all_of(text, [&](char byte) {
    return std::isalnum(static_cast<unsigned char>(byte)) != 0 || marks.find(byte) != std::string_view::npos;
  });
}

bool has_control_character(std::string_view text) {
  return std::ranges::any_of(text, [](unsigned char byte) { return std::iscntrl(byte) != 0; });
}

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

}  // namespace

bool is_url(std::string_view text) {
  const std::size_t end = text.find(kAfterScheme);
  return end != std::string_view::npos && std::isalpha(static_cast<unsigned char>(text.front())) != 0 &&
         is_word_of(text.substr(0, end), "+-.");
}

BucketOpener bucket_at(std::string_view url) {
  if (!is_url(url)) throw BadBucketUrl("a bucket's URL is s3://BUCKET/PREFIX or file:///DIR");
  const std::size_t end = url.find(kAfterScheme);
  const SplitUrl split{boost::to_lower_copy(std::string(url.substr(0, end))), url.substr(end + kAfterScheme.size())};
  if (split.scheme != "file") split.refuse("has an unknown scheme: write s3://BUCKET/PREFIX or file:///DIR");
  if (has_control_character(url)) split.refuse("must have no line break or other control character");
  if (url.find_first_of("?#") != std::string_view::npos) split.refuse("must have no query or fragment");
  return open_file_url(split);
}

}  // namespace rota
