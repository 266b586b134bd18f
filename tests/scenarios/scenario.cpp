#include "tests/scenarios/scenario.h"

#include <fmt/format.h>

#include <algorithm>
#include <limits>

#include "engine/model/check.h"
#include "engine/objects/text.h"
#include "tests/harness/shorthand.h"
#include "tests/harness/transcript.h"
#include "tests/scenarios/device_facts.h"
#include "tests/scenarios/estimate_facts.h"
#include "tests/scenarios/facts.h"
#include "tests/scenarios/share_facts.h"
#include "tools/files/read_file.h"

namespace rota {
namespace {

constexpr std::size_t kLargestFile = 1 << 20;

Duration duration_of(const std::string& text) {
  const std::optional<Duration> duration = parse_duration(text);
  if (!duration) throw InputError(fmt::format("'{}' is no duration", text));
  return *duration;
}

template <typename Enum>
Enum named(const std::string& name) {
  const std::optional<Enum> value = enum_named<Enum>(name);
  if (!value) throw InputError(fmt::format("'{}' is unknown", name));
  return *value;
}

Absence absence_named(const std::string& name) {
  if (name == "served") return Absence::None;
  if (name == "not-served") return Absence::NotServed;
  if (name == "forbidden") return Absence::Forbidden;
  throw InputError(fmt::format("'{}' is unknown", name));
}

// "~TEXT" is contained, "<N" is less, ">N" is more, and anything else is equal.
bool meets(const std::string& value, const std::string& expected) {
  if (expected.starts_with('~')) return value.find(expected.substr(1)) != std::string::npos;
  if (expected.starts_with('<')) return std::stoll(value) < std::stoll(expected.substr(1));
  if (expected.starts_with('>')) return std::stoll(value) > std::stoll(expected.substr(1));
  return value == expected;
}

const PodSpec& oldest_placeholder(const State& state) {
  for (const Pod* pod : state.pods_in_log_order()) {
    if (pod->spec.placeholder && is_live(pod->state)) return pod->spec;
  }
  throw InputError("there is no placeholder");
}

class Scenario {
 public:
  ScenarioResult play(const std::string& path) {
    for (const Statement& statement : parse_statements(read_file(path, kLargestFile))) {
      place_ = fmt::format("{}:{}", path, statement.line);
      try {
        obey(statement);
      } catch (const std::exception& error) {
        failures_.push_back(fmt::format("{}: {}", place_, error.what()));
        return {transcript_.text(), failures_};
      }
    }
    transcript_.add_line("");
    show("counts", "", {"apps", "running", "pending", "cumulative", "placeholders", "preempted"});
    std::vector<Frame> frames = std::move(dropped_frames_);
    std::ranges::copy(world().frames(), std::back_inserter(frames));
    return {transcript_.text(), failures_, std::move(frames)};
  }

 private:
  struct Rule {
    std::string write;
    std::string target;
    Mishap mishap;
    int skip = 0;
    int times = 0;
  };

  void obey(const Statement& statement) {
    const std::string& verb = statement.words[0];
    if (describes_object(statement)) {
      manifests_ += manifest_of(statement);
    } else if (verb == "include") {
      manifests_ += "---\n" + read_file(statement.word(1), kLargestFile);
    } else if (verb == "options" && !world_) {
      options_.seed = std::stoull(statement.setting("seed", "0"));
      options_.allow_overcommit = statement.setting("overcommit") == "yes";
      options_.allow_leaks = statement.setting("leaks") == "yes";
      if (const std::string name = statement.setting("also-serve"); !name.empty()) options_.loop.also_served = {name};
      options_.loop.observe = statement.setting("observe") == "yes";
    } else if (verb == "expect") {
      expect(statement);
    } else if (verb == "dry-run") {
      const std::string manifests = from_shorthand(statement.body);
      dry_run_ = dry_run_facts(world(), manifests, statement.setting("member"));
    } else if (verb == "quiet" || verb == "loud") {
      transcript_.set_quiet(verb == "quiet");
    } else {
      World& started = world();
      transcript_.add_line("> " + statement.text);
      if (!act(started, statement) && !disturb(started.connection(), statement)) {
        throw InputError(fmt::format("there is no command '{}'", verb));
      }
    }
  }

  bool act(World& world, const Statement& statement) {
    const std::string& verb = statement.words[0];
    const std::string operand = statement.word(1);
    if (verb == "run") {
      operand.empty() ? world.run() : world.run_for(duration_of(operand));
    } else if (verb == "delete" && operand == "placeholder") {
      const PodSpec& oldest = oldest_placeholder(world.state());
      world.cluster().remove(Kind::Pod, oldest.name_space, oldest.name);
    } else if (verb == "delete") {
      const Kind kind = operand == "pod" ? Kind::Pod : operand == "node" ? Kind::Node : named<Kind>(operand);
      world.cluster().remove(kind, statement.setting("ns", has_namespace(kind) ? "default" : ""), statement.word(2));
    } else if (verb == "evict" && operand == "pod") {
      world.cluster().evict(statement.setting("ns", "default"), statement.word(2));
    } else if (verb == "command") {
      command(world, statement);
    } else if (verb == "stop") {
      world.stop();
    } else if (verb == "restart" && (operand.empty() || operand == "without-log")) {
      operand.empty() ? world.restart() : world.restart_without_log();
    } else if (verb == "restart" && operand == "after-retention") {
      std::ranges::copy(world.frames(), std::back_inserter(dropped_frames_));
      world.restart_on(world.state());
    } else if (verb == "clock") {
      world.set_clock_offset(duration_of(operand));
    } else if (verb == "show") {
      show(operand, statement.word(2), {});
    } else {
      return false;
    }
    return true;
  }

  void command(World& world, const Statement& statement) {
    const std::optional<CommandKind> kind = named_in_any_case<CommandKind>(statement.word(1));
    if (!kind) throw InputError(fmt::format("there is no command '{}'", statement.word(1)));
    const std::string member = statement.setting("member");
    CommandRequest request{.kind = *kind,
                           .subject = statement.word(2),
                           .destination = statement.word(3),
                           .new_only = statement.setting("new-only") == "yes",
                           .reason = statement.setting("reason"),
                           .caller = {member.empty() ? "olga" : member, {statement.setting("group")}, member.empty()}};
    if (const std::string length = statement.setting("for"); !length.empty()) request.length = duration_of(length);
    const auto wanted = named<CommandVerdict>(statement.setting("result", "Done"));
    answer_.reset();
    world.cluster().ask(std::move(request), [this](const CommandResult& result) { answer_ = result; });
    world.run_for({});
    if (!answer_ || answer_->verdict != wanted) {
      throw InputError(answer_ ? fmt::format("it is {}: {}", name_of(answer_->verdict), answer_->message)
                               : "there is no answer");
    }
  }

  bool disturb(FaultyConnection& connection, const Statement& statement) {
    const std::string& verb = statement.words[0];
    if (verb == "fault") {
      if (std::ranges::count(kWrites, statement.word(2)) == 0) throw InputError("there is no such write");
      const std::string times = statement.setting("times", "1");
      rules_.push_back({statement.word(2),
                        statement.word(3),
                        {named<Fault>(statement.word(1)), duration_of(statement.setting("for", "0"))},
                        std::stoi(statement.setting("skip", "0")),
                        times == "all" ? std::numeric_limits<int>::max() : std::stoi(times)});
    } else if (verb == "heal") {
      rules_.clear();
      connection.repeats = {};
    } else if (verb == "repeat-events") {
      connection.repeats = [](const Observed&) { return true; };
    } else if (verb == "lag") {
      connection.set_lag(named<Kind>(statement.word(1)), duration_of(statement.word(2)));
    } else if (verb == "kind") {
      connection.cluster().set_absence(named<Kind>(statement.word(1)), absence_named(statement.word(2)));
    } else if (verb == "controller") {
      connection.cluster().delay_claim_controller(duration_of(statement.word(1)));
    } else if (verb == "mute") {
      connection.mute();
    } else if (verb == "relist") {
      connection.relist();
    } else if (verb == "expire") {
      connection.expire_history();
    } else if (verb == "back-up") {
      connection.cluster().back_up();
    } else if (verb == "restore") {
      connection.restore();
    } else {
      return false;
    }
    return true;
  }

  std::optional<Mishap> mishap_of(const Action& action) {
    const std::string target = target_of(action);
    for (Rule& rule : rules_) {
      if (rule.times == 0 || rule.write != write_name(action)) continue;
      if ((!rule.target.empty() && rule.target != target) || rule.skip-- > 0) continue;
      --rule.times;
      transcript_.add(world_->elapsed(), "fault",
                      fmt::format("{} {} {}", name_of(rule.mishap.fault), rule.write, target));
      return rule.mishap;
    }
    return std::nullopt;
  }

  void count(const Action& action) {
    ++writes_[std::string(write_name(action))];
    ++writes_[target_of(action) + ' ' + std::string(write_name(action))];
    const auto* notice = std::get_if<Notice>(&action);
    if (notice != nullptr && notice->text.starts_with("YK_APP_SUMMARY")) ++writes_["summary"];
  }

  Facts facts(const std::string& kind, const std::string& name) {
    if (kind == "answer" && answer_) {
      return {{"message", answer_->message}, {"warnings", fmt::to_string(fmt::join(answer_->warnings, "; "))}};
    }
    if (kind == "claim") return claim_facts(world(), name);
    if (kind == "share") return share_facts(world(), name);
    if (kind == "dry-run") return dry_run_;
    if (kind == "estimate") return estimate_facts(world(), name);
    if (kind != "writes") return facts_of(world(), kind, name);
    Facts facts{{"summary", std::to_string(writes_["summary"])}};
    for (const std::string_view write : kWrites) {
      facts[std::string(write)] = std::to_string(writes_[(name.empty() ? "" : name + ' ') + std::string(write)]);
    }
    return facts;
  }

  void expect(const Statement& statement) {
    if (statement.settings.empty()) throw InputError("it expects nothing");
    for (std::size_t index = 2; index < std::max<std::size_t>(statement.words.size(), 3); ++index) {
      Facts found = facts(statement.word(1), statement.word(index));
      for (const auto& [key, expected] : statement.settings) {
        if (auto fact = device_fact(world(), statement.word(1), statement.word(index), key)) found[key] = *fact;
        const auto fact = found.find(key);
        if (fact != found.end() && meets(fact->second, expected)) continue;
        failures_.push_back(fmt::format("{}: {} {}: {} is '{}', not '{}'", place_, statement.word(1),
                                        statement.word(index), key, fact == found.end() ? "unknown" : fact->second,
                                        expected));
      }
    }
  }

  void show(const std::string& kind, const std::string& name, const std::vector<std::string>& keys) {
    std::string line = name.empty() ? kind : kind + ' ' + name;
    for (const auto& [key, value] : facts(kind, name)) {
      if (keys.empty() || std::ranges::count(keys, key) > 0) line += fmt::format(" {}={}", key, value);
    }
    transcript_.add_line(line);
  }

  // Gives the cluster what has been described so far.
  World& world() {
    if (world_) {
      if (!manifests_.empty()) world_->apply(manifests_);
    } else {
      world_.emplace(manifests_, options_);
      world_->after_commit = [this](const Frame& frame) { transcript_.add(world_->elapsed(), frame); };
      world_->on_effect = [this](const Action& action) {
        count(action);
        transcript_.add(world_->elapsed(), action);
      };
      world_->connection().mishap_of = [this](const Action& action) { return mishap_of(action); };
    }
    manifests_.clear();
    return *world_;
  }

  WorldOptions options_;
  std::optional<World> world_;
  std::vector<Frame> dropped_frames_;  // By retention.
  std::string manifests_;
  std::vector<Rule> rules_;
  std::map<std::string, int> writes_;
  std::optional<CommandResult> answer_;  // To the last command.
  Facts dry_run_;
  Transcript transcript_;
  std::string place_;
  std::vector<std::string> failures_;
};

}  // namespace

ScenarioResult play_scenario(const std::string& path) { return Scenario().play(path); }

}  // namespace rota
