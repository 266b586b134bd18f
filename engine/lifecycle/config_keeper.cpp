#include "engine/lifecycle/config_keeper.h"

#include <algorithm>

#include "engine/config/attribution.h"
#include "engine/config/configuration_reader.h"
#include "engine/model/check.h"
#include "engine/queues/limits.h"
#include "engine/queues/placement.h"

namespace rota {
namespace {

Shared<ConfigOrigin> unless_empty(ConfigOrigin origin) {
  return origin == ConfigOrigin() ? Shared<ConfigOrigin>() : Shared(std::move(origin));
}

}  // namespace

bool ConfigKeeper::reads(std::string_view key) const {
  return key == Catalog::key(home_namespace_, kDefaultsConfigMap) ||
         key == Catalog::key(home_namespace_, kConfigsConfigMap);
}

bool ConfigKeeper::reload(bool starting) {
  const State& state = journal_.state();
  const ConfigSources sources{
      .defaults = catalog_.find<ConfigMapObject>(Catalog::key(home_namespace_, kDefaultsConfigMap)),
      .configs = catalog_.find<ConfigMapObject>(Catalog::key(home_namespace_, kConfigsConfigMap)),
      .file_name = file_ ? &file_->name : nullptr,
      .file_text = file_ ? &file_->text : nullptr,
      .file_needs_queues = file_ && file_->is_reload};
  const std::vector<ConfigMapMark>& before = starting ? state.config_origin->maps : seen_;
  ConfigOrigin origin = attribute_change(before, sources);
  // Without hot refresh the log's marks stay behind on purpose, and so say nothing at a start.
  const bool was_edited =
      !std::ranges::equal(before, origin.maps, {}, &ConfigMapMark::digest, &ConfigMapMark::digest) &&
      (!starting || state.config->settings.hot_refresh);
  seen_ = origin.maps;
  ConfigReading reading;
  try {
    reading = read_configuration(sources);
  } catch (const InputError& error) {
    refuse(error.what(), file_ && file_->text != accepted_file_ ? ConfigOrigin{.maps = seen_} : std::move(origin),
           starting, was_edited);
    return false;
  }
  // Nobody knows who wrote the file.
  if (file_ && reading.config.text != state.config->text) origin = {.maps = seen_};
  if (file_) accepted_file_ = file_->text;

  const bool differs = !state.config || *state.config != reading.config;
  const bool frozen = differs && !starting && state.config && !state.config->settings.hot_refresh;
  if (frozen) {
    journal_.perform(Notice{Severity::Warning,
                            "the configuration has changed, but service.enableConfigHotRefresh is false: it waits for "
                            "a restart"});
  } else if (differs || starting) {
    for (std::string& warning : reading.warnings) journal_.perform(Notice{Severity::Warning, std::move(warning)});
  }
  if (differs && !frozen) {
    accept(std::move(reading.config), std::move(origin));
    return true;
  }
  if (!state.config_refusal.empty()) record_refusal("", std::move(origin));
  return false;
}

void ConfigKeeper::accept(Configuration config, ConfigOrigin origin) {
  const Seq seq = journal_.record(ConfigAccepted{Shared(std::move(config)), unless_empty(std::move(origin))});
  journal_.perform(Notice{Severity::Info, "a new configuration is in force from event " + std::to_string(seq)});
  for (const auto& [path, queue] : journal_.state().queues) {
    if (queue.managed || queue.config->parent || path == kRecoveryQueue) continue;
    QueueConfig leaf = with_present_shares(queue);
    if (leaf.policy != queue.policy()) journal_.record(QueueDefined{Shared(std::move(leaf))});
  }
  for (const auto& [id, app] : journal_.state().apps) {
    if (app.queue == nullptr) continue;
    std::string group = choose_group(*app.queue, app.spec->groups);
    if (group != app.group) journal_.record(AppRegrouped{id, std::move(group)});
  }
}

void ConfigKeeper::refuse(const std::string& cause, ConfigOrigin origin, bool starting, bool was_edited) {
  const State& state = journal_.state();
  const bool is_news = cause != state.config_refusal;
  // An edit that leaves the fault in place still has an author, and comes into force when another mends that.
  if (is_news || was_edited) record_refusal(cause, std::move(origin));
  if (!is_news && !starting) return;
  const char* consequence =
      state.config ? "the last good one stays in force" : "nothing is scheduled until it is mended";
  journal_.perform(
      Notice{Severity::Error, "the configuration is invalid, so " + std::string(consequence) + ": " + cause});
}

void ConfigKeeper::record_refusal(const std::string& cause, ConfigOrigin origin) {
  const State& state = journal_.state();
  // Changes that wait for a restart must not all be put down to whoever makes the last.
  if (!state.config->settings.hot_refresh) origin.maps = state.config_origin->maps;
  journal_.record(ConfigRefused{cause, unless_empty(std::move(origin))});
}

}  // namespace rota
