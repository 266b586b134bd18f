#include "storage/buckets/s3_bucket.h"

#include <fmt/format.h>
#include <openssl/evp.h>

#include <algorithm>
#include <array>
#include <pugixml.hpp>
#include <utility>

#include "storage/buckets/s3_credentials.h"
#include "storage/buckets/s3_replies.h"
#include "storage/buckets/s3_retries.h"
#include "storage/buckets/text.h"

namespace rota::buckets {
namespace {

constexpr std::uint64_t kMostKeysInPage = 1000;
constexpr std::uint64_t kLongestPage = 8 << 20;
constexpr std::size_t kBytesHashedBetweenStops = 1 << 20;
constexpr std::array kCodesOfLapsedKeys{"ExpiredToken", "InvalidToken", "InvalidTokenId", "InvalidAccessKeyId"};

using Digest = std::vector<unsigned char>;

// Empty if OpenSSL lacks the algorithm, as it does MD5 in FIPS mode, or after a stop.
Digest digest_of(std::string_view bytes, const EVP_MD* algorithm, const std::stop_token& stop) {
  const std::unique_ptr<EVP_MD_CTX, decltype(&EVP_MD_CTX_free)> context(EVP_MD_CTX_new(), EVP_MD_CTX_free);
  if (!context || EVP_DigestInit_ex(context.get(), algorithm, nullptr) != 1) return {};
  for (std::size_t done = 0; done < bytes.size(); done += kBytesHashedBetweenStops) {
    if (stop.stop_requested()) return {};
    const std::string_view piece = bytes.substr(done, kBytesHashedBetweenStops);
    EVP_DigestUpdate(context.get(), piece.data(), piece.size());
  }
  Digest digest(static_cast<std::size_t>(EVP_MD_get_size(algorithm)));
  EVP_DigestFinal_ex(context.get(), digest.data(), nullptr);
  return digest;
}

std::string base64_of(const Digest& digest) {
  std::array<unsigned char, 2 * EVP_MAX_MD_SIZE> text{};
  return {text.begin(), text.begin() + EVP_EncodeBlock(text.data(), digest.data(), static_cast<int>(digest.size()))};
}

// What the handles of one opener share.
struct Store {
  Store(const std::string& bucket, const std::string& prefix, Settings settings)
      : url("s3://" + bucket + (prefix.empty() ? "" : "/" + prefix)),
        key_prefix(prefix.empty() ? "" : prefix + "/"),
        connections(std::move(settings)) {}

  const std::string url;
  const std::string key_prefix;
  Connections connections;
  Credentials credentials{connections};
};

class S3Bucket : public Bucket {
 public:
  S3Bucket(std::shared_ptr<Store> store, std::stop_token stop) : store_(std::move(store)), stop_(std::move(stop)) {}

  const std::string& url() const override { return store_->url; }

  std::optional<std::string> read(const std::string& key, std::uint64_t offset, std::uint64_t size) override {
    // No object is so long, and servers take a range's ends for signed numbers.
    constexpr std::uint64_t kBeyondAnyObject = std::uint64_t{1} << 62;
    offset = std::min(offset, kBeyondAnyObject);
    const bool to_the_end = size >= kBeyondAnyObject;
    const bool is_part = offset > 0 || !to_the_end;
    Call call{"read " + url_of(key), {.url = http_url_of(key), .longest_reply = to_the_end ? kAll : offset + size}};
    if (is_part) {
      call.request.headers["range"] =
          fmt::format("bytes={}-{}", offset, to_the_end ? "" : std::to_string(offset + size - 1));
    }
    Reply reply = send(call);
    if (is_missing_key(reply)) return std::nullopt;
    if (is_part && reply.status == 416) return "";
    if (reply.status == 200) {
      // A store may ignore the range.
      reply.body.erase(0, offset);
    } else if (!is_part || reply.status != 206 ||
               !reply.header("content-range").starts_with(fmt::format("bytes {}-", offset))) {
      fail(call, reply);
    }
    if (reply.body.size() > size) reply.body.resize(size);
    return std::move(reply.body);
  }

  std::vector<ListedObject> list(const std::string& folder, const std::string& after, std::uint64_t most) override {
    Listing listing{store_->key_prefix + (folder.empty() ? "" : folder + "/"), after, most};
    while (listing.objects.size() < most) {
      Call call{"list " + url_of(folder), {.url = http_url_of_page(listing), .longest_reply = kLongestPage}};
      if (!take_page(call, send(call), listing)) break;
    }
    return std::move(listing.objects);
  }

  bool create(const std::string& key, std::string_view bytes) override {
    Call call{"create " + url_of(key),
              {.method = "PUT",
               .url = http_url_of(key),
               .headers = {{"if-none-match", "*"}, {"content-type", "application/octet-stream"}},
               .body = bytes}};
    // A bucket under object lock takes nothing without it.
    if (const Digest md5 = digest_of(bytes, EVP_md5(), stop_); !md5.empty()) {
      call.request.headers["content-md5"] = base64_of(md5);
    }
    const Reply reply = send(call);
    if (reply.status == 412) return false;
    // Some other web server may say 200 to anything.
    if (reply.status != 200 || reply.header("etag").empty()) fail(call, reply);
    return true;
  }

  void remove(const std::string& key) override {
    Call call{"remove " + url_of(key), {.method = "DELETE", .url = http_url_of(key)}};
    const Reply reply = send(call);
    if (reply.status / 100 != 2 && !is_missing_key(reply)) fail(call, reply);
  }

 private:
  struct Call {
    std::string purpose;  // Follows "cannot".
    Request request;
  };

  struct Listing {
    std::string prefix;
    std::string after;
    std::uint64_t most;
    std::string next_page;
    std::vector<ListedObject> objects;
  };

  // Any other 404 is about the bucket, or from some other server.
  static bool is_missing_key(const Reply& reply) { return reply.status == 404 && error_in(reply).code == "NoSuchKey"; }

  const Settings& settings() const { return store_->connections.settings(); }

  std::string http_url_of(const std::string& key) const {
    return settings().bucket_url + "/" + percent_encoded(store_->key_prefix + key, "/");
  }

  std::string http_url_of_page(const Listing& listing) const {
    // In the order of their names, as a signature needs them.
    const std::map<std::string, std::string> parameters{
        {"continuation-token", listing.next_page},
        {"delimiter", "/"},
        {"list-type", "2"},
        // Subfolders and deleted keys use up a page too, so a page that fell short is followed by a full one.
        {"max-keys",
         std::to_string(listing.next_page.empty() ? std::min(listing.most, kMostKeysInPage) : kMostKeysInPage)},
        {"prefix", listing.prefix},
        {"start-after", listing.after.empty() ? "" : listing.prefix + listing.after}};
    std::string url = settings().bucket_url + "/";
    char separator = '?';
    for (const auto& [name, value] : parameters) {
      if (!value.empty()) url += fmt::format("{}{}={}", std::exchange(separator, '&'), name, percent_encoded(value));
    }
    return url;
  }

  // Whether another page follows.
  bool take_page(const Call& call, const Reply& reply, Listing& listing) const {
    pugi::xml_document document;
    const bool is_whole = document.load_buffer(reply.body.data(), reply.body.size());
    const pugi::xml_node page = document.child("ListBucketResult");
    if (reply.status != 200 || !is_whole || page.empty()) fail(call, reply);
    for (const pugi::xml_node entry : page.children("Contents")) {
      const std::string_view key = entry.child_value("Key");
      const std::optional<Instant> created = parse_instant(entry.child_value("LastModified"));
      if (!key.starts_with(listing.prefix) || !created || entry.child("Size").empty()) fail(call, reply);
      const std::string name(key.substr(listing.prefix.size()));
      // A console makes a folder as an object with an empty name, which sorts after nothing.
      if (name <= listing.after || name.find('/') != std::string::npos) continue;
      if (!listing.objects.empty() && name <= listing.objects.back().name) {
        fail(call, "the store does not list its keys in order");
      }
      listing.objects.push_back({name, entry.child("Size").text().as_ullong(), created->time_since_epoch().count()});
    }
    if (listing.objects.size() > listing.most) listing.objects.resize(listing.most);
    if (!page.child("IsTruncated").text().as_bool()) return false;
    const std::string this_page = std::exchange(listing.next_page, page.child_value("NextContinuationToken"));
    if (listing.next_page.empty() || listing.next_page == this_page) fail(call, "the store names no next page");
    return true;
  }

  Reply send(Call& call) const {
    const Digest hash = digest_of(call.request.body, EVP_sha256(), stop_);
    call.request.headers["x-amz-content-sha256"] = fmt::format("{:02x}", fmt::join(hash, ""));
    Reply reply = sign_and_send(call);
    const bool have_lapsed = std::count(kCodesOfLapsedKeys.begin(), kCodesOfLapsedKeys.end(), error_in(reply).code) > 0;
    if (have_lapsed && store_->credentials.replace(call.request.keys)) return sign_and_send(call);
    return reply;
  }

  Reply sign_and_send(Call& call) const {
    try {
      call.request.keys = store_->credentials.current(stop_);
    } catch (const BucketError& error) {
      fail(call, error.what());
    }
    return send_with_retries(store_->connections, call.request, stop_);
  }

  [[noreturn]] static void fail(const Call& call, std::string_view cause) {
    throw BucketError(fmt::format("cannot {}: {}", call.purpose, cause));
  }

  [[noreturn]] void fail(const Call& call, const Reply& reply) const {
    const Keys& keys = call.request.keys;
    const std::vector<std::string> secrets{keys.id, keys.secret, keys.session_token};
    std::string cause = explain(reply, secrets);
    const ServerError error = error_in(reply);
    if (!error.region.empty() && error.region != settings().region) {
      cause += fmt::format(" (the bucket is in the region {}, not {}: set AWS_REGION)",
                           fit_to_show(error.region, secrets), settings().region);
    } else if (keys.id.empty() && (reply.status == 401 || reply.status == 403)) {
      cause +=
          " (there are no credentials: set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or "
          "AWS_WEB_IDENTITY_TOKEN_FILE and AWS_ROLE_ARN)";
    } else if (error.code.empty() && !stop_.stop_requested()) {
      cause += fmt::format(" (at {})", settings().bucket_url);
    }
    fail(call, cause);
  }

  std::shared_ptr<Store> store_;
  std::stop_token stop_;
};

}  // namespace

BucketOpener s3_bucket(const std::string& bucket, const std::string& prefix, Settings settings) {
  const auto store = std::make_shared<Store>(bucket, prefix, std::move(settings));
  return [store](std::stop_token stop) { return std::make_shared<S3Bucket>(store, std::move(stop)); };
}

}  // namespace rota::buckets
