#pragma once

#include <map>
#include <string>
#include <unordered_map>
#include <vector>

#include "engine/objects/json_writer.h"
#include "engine/queues/scope.h"
#include "replay/views/waits.h"

namespace rota {

// Why pods wait, with the amounts and the place in line as they stand. It remembers what it has worked out, so use
// one for a whole reply. The state and the scope must outlive it and must not change.
class WaitingView {
 public:
  struct Entry {
    const Waiting* waiting = nullptr;
    std::string message;
    std::string json;  // The `waiting` object.
  };

  explicit WaitingView(const State& state, const Scope& scope = Scope::everything()) : state_(state), scope_(scope) {}

  const State& state() const { return state_; }
  const Scope& scope() const { return scope_; }

  // Null unless it is Pending and something is known to hold it. Valid until a call about another application.
  const Entry* of(const Pod& pod);
  // Likewise, for its main_wait().
  const Entry* of(const App& app);

  // The `waiting` object, with how many pods wait and since when.
  void write(JsonWriter& json, const App& app, const ShapeWait& wait);

 private:
  using Line = std::unordered_map<AppId, std::size_t>;

  const Entry& entry(const App& app, const Waiting& waiting);
  void write_cause(JsonWriter& json, const App& app, const Waiting& waiting, std::string_view message);
  void write_place(JsonWriter& json, const App& app);

  const State& state_;
  const Scope& scope_;
  std::unordered_map<const Queue*, Line> lines_;
  const App* app_ = nullptr;
  std::map<ShapeId, Entry> entries_;  // Of `app_`.
};

// The longest of an application's waits that has a cause; null if none has.
const ShapeWait* main_wait(const std::vector<ShapeWait>& waits);

// The cause as a sentence, which names nothing outside the scope.
std::string waiting_message(const State& state, const Scope& scope, const App& app, const Waiting& waiting);

// The leaf's applications that have pending pods, in the order in which it serves them. It serves none that is held or
// paused.
std::vector<const App*> line_in(const State& state, const Queue& queue);

}  // namespace rota
