#include "tools/cli/json_log.h"

#include <fmt/core.h>
#include <spdlog/formatter.h>
#include <spdlog/spdlog.h>

#include <iterator>
#include <memory>

#include "engine/model/time.h"
#include "engine/objects/json_writer.h"

namespace rota {
namespace {

class JsonLogFormatter : public spdlog::formatter {
 public:
  void format(const spdlog::details::log_msg& message, spdlog::memory_buf_t& out) override {
    const spdlog::string_view_t level = spdlog::level::to_string_view(message.level);
    const std::string line = json_object([&](JsonWriter& json) {
      json.field("time", format_time(std::chrono::floor<Duration>(message.time)));
      json.field("level", std::string_view(level.data(), level.size()));
      json.field("message", std::string_view(message.payload.data(), message.payload.size()));
    });
    fmt::format_to(std::back_inserter(out), "{}\n", line);
  }

  std::unique_ptr<spdlog::formatter> clone() const override { return std::make_unique<JsonLogFormatter>(); }
};

}  // namespace

void log_as_json() { spdlog::set_formatter(std::make_unique<JsonLogFormatter>()); }

}  // namespace rota
