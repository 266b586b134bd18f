#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "tools/http/statistics.h"
#include "tools/kubernetes/back_off.h"
#include "tools/kubernetes/catch_up.h"
#include "tools/kubernetes/collection.h"
#include "tools/kubernetes/operator_log.h"

namespace rota {

// Where inputs for the engine go, and trouble. Everything in it is safe on any thread.
struct Outlets {
  std::function<void(std::vector<Input>)> deliver;
  TroubleLog& troubles;
  DaemonStatistics& statistics;
};

// Tells the engine about one kind: lists it, watches on from there, and lists again whenever the watch cannot be
// trusted. For pods, what the watch missed comes before each list, in its true order, if the server still has it.
class Watcher {
 public:
  // The client must outlive it.
  Watcher(Kind kind, std::string_view home_namespace, ApiClient& client, Outlets outlets, WatchPosition position = {});

  // Until the client is told to stop.
  void run();

 private:
  // Unset if there is none to be had; it has then paused before the next try.
  std::optional<ListPage> list();
  bool can_do_without(const ApiReply& refusal) const;
  bool is_optional() const;
  // For an optional kind: why the engine must go on without it after this reply, if it must.
  Absence absence_after(const ApiReply& failure, Monotonic::duration lasted);
  void note_absence(Absence absence, const ApiReply& reply);
  void catch_up_to(const ListPage& list);
  void deliver_list(ListPage list);
  // Returns when it takes a new list to go on.
  void follow();
  void deliver_events(std::vector<WatchEvent> events, bool late);
  bool server_has_our_version();
  void report(std::string_view verb, const ApiReply& reply);
  bool pause(Duration duration);

  ApiClient& client_;
  Collection collection_;
  Outlets outlets_;
  WatchPosition position_;
  BackOff back_off_;
  bool has_listed_ = false;
  Absence absence_ = Absence::None;  // As the engine knows it.
  // What the failures of an optional kind have cost, while the engine waits for its first list.
  int failed_first_lists_ = 0;
  Monotonic::duration time_lost_{};
  bool expired_ = false;  // The server has said that it cannot resume from our version.
  bool stopped_ = false;
};

}  // namespace rota
