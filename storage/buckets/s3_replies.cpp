#include "storage/buckets/s3_replies.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <ctime>
#include <pugixml.hpp>

#include "storage/buckets/text.h"

namespace rota::buckets {
namespace {

constexpr std::size_t kLongestServerText = 300;
// A server may echo only a part of a secret.
constexpr std::size_t kShortestHiddenPiece = 8;

void mark_pieces(std::string_view text, std::string_view secret, std::vector<bool>& hidden) {
  const std::size_t length = std::min(kShortestHiddenPiece, secret.size());
  for (std::size_t start = 0; start + length <= text.size(); ++start) {
    if (secret.find(text.substr(start, length)) == std::string_view::npos) continue;
    std::fill_n(hidden.begin() + static_cast<std::ptrdiff_t>(start), length, true);
  }
}

// With its signature, a request can be sent again by anyone.
void mark_signatures(std::string_view text, std::vector<bool>& hidden) {
  constexpr std::string_view kLabel = "Signature=";
  for (std::size_t at = text.find(kLabel); at != std::string_view::npos; at = text.find(kLabel, at)) {
    for (at += kLabel.size(); at < text.size() && is_word_of(text.substr(at, 1), ""); ++at) hidden[at] = true;
  }
}

}  // namespace

std::optional<Instant> parse_instant(const char* text) {
  std::tm fields{};
  const char* const rest = strptime(text, "%Y-%m-%dT%H:%M:%S", &fields);
  if (rest == nullptr) return std::nullopt;
  const double fraction = *rest == '.' ? std::strtod(rest, nullptr) : 0;
  return Instant(std::chrono::seconds(timegm(&fields)) + std::chrono::milliseconds(std::lround(fraction * 1000)));
}

ServerError error_in(const Reply& reply) {
  pugi::xml_document document;
  if (reply.status < 300) return {};
  document.load_buffer(reply.body.data(), reply.body.size());
  const pugi::xml_node wrapper = document.child("ErrorResponse");
  const pugi::xml_node error = (wrapper.empty() ? document.root() : wrapper).child("Error");
  const std::string region = reply.header("x-amz-bucket-region");
  return {error.child_value("Code"), error.child_value("Message"),
          region.empty() ? error.child_value("Region") : region};
}

std::string fit_to_show(std::string text, const std::vector<std::string>& secrets) {
  text.resize(std::min(text.size(), kLongestServerText + kShortestHiddenPiece));
  std::vector<bool> hidden(text.size());
  for (const std::string& secret : secrets) {
    mark_pieces(text, secret, hidden);
    mark_pieces(text, percent_encoded(secret), hidden);
  }
  mark_signatures(text, hidden);
  std::string shown;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (at == kLongestServerText || shown.size() >= kLongestServerText) return shown + "...";
    if (!hidden[at]) {
      shown += text[at] >= ' ' && text[at] <= '~' ? text[at] : ' ';
    } else if (at == 0 || !hidden[at - 1]) {
      shown += "[hidden]";
    }
  }
  return shown;
}

std::string explain(const Reply& reply, const std::vector<std::string>& secrets) {
  if (reply.status == 0) return fit_to_show(reply.failure, secrets);
  const ServerError error = error_in(reply);
  if (error.code.empty()) return fmt::format("HTTP {}, and not a reply that S3 would give", reply.status);
  const std::string words = error.message.empty() ? error.code : error.code + ": " + error.message;
  return fmt::format("HTTP {} {}", reply.status, fit_to_show(words, secrets));
}

}  // namespace rota::buckets
