#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "engine/journal/ports.h"
#include "engine/objects/decoder.h"
#include "tools/kubernetes/api_client.h"

namespace rota {

// Unset if the version is no number, which the API allows.
std::optional<std::uint64_t> version_number(std::string_view version);

// The objects of one kind on the server. Each call tries once. Whatever goes wrong, an ERROR event or a body that
// cannot be read included, comes back as a reply that is not ok.
class Collection {
 public:
  // Takes the events that have arrived, perhaps none, and never an Error. Returns how long to wait for more.
  using EventListener = std::function<Duration(std::vector<WatchEvent>)>;

  // The client must outlive it. Only a kind whose scope is Home is confined to `home_namespace`.
  Collection(Kind kind, std::string_view home_namespace, ApiClient& client);

  Kind kind() const { return kind_; }

  // Adds the page after `page.continue_token` to `page`, and moves the token on. A first page chooses the API
  // version: the first that is served.
  ApiReply list_more(ListPage& page);
  // The newest version of the whole cluster. Unset if it cannot be had.
  std::optional<std::uint64_t> present_version();
  // The server is asked to end it after `timeout`, and a few seconds later we do. A status of 410 means that only a
  // new list will help.
  ApiReply watch(const std::string& version, std::chrono::seconds timeout, const EventListener& listener);

 private:
  ApiReply get_page(const std::string& query, ListPage& page);
  ApiReply read_page(ApiReply reply, ListPage& page);

  Kind kind_;
  std::vector<std::string> paths_;  // One for each API version that Rota reads, the best first.
  std::string path_;
  ApiClient& client_;
  ObjectDecoder decoder_;
};

}  // namespace rota
