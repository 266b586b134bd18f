// `rota queue` and `rota app`, which ask the daemon to carry a command out.

#include <fmt/format.h>

#include <boost/json/parse.hpp>
#include <iostream>

#include "engine/objects/json_writer.h"
#include "replay/report_io/text.h"
#include "tools/cli/daemon_flags.h"
#include "tools/cli/local_time.h"

namespace rota {
namespace {

// What the commands of one subcommand are about.
struct Noun {
  std::string_view command;
  std::string_view field;  // In the request.
  std::string_view wanted;
  std::vector<std::string> verbs;
};

Noun queue_noun() { return {"queue", "queue", "one queue's path", {"pause", "resume"}}; }
Noun app_noun() { return {"app", "application", "one application's id", {"hold", "release", "top", "move", "cancel"}}; }

std::string request_for(const Noun& noun, const std::string& verb, const Arguments& arguments) {
  const std::vector<std::string>& words = arguments.operands();
  const bool is_move = verb == "move";
  if (words.size() != (is_move ? 3 : 2) || std::ranges::count(words, "") > 0) {
    throw UsageError(fmt::format("{} takes {}{}", verb, noun.wanted, is_move ? ", and a queue's path" : ""));
  }
  for (const char* flag : {"for", "new-only"}) {
    if (arguments.has(flag) && verb != noun.verbs.front()) {
      throw UsageError(fmt::format("--{} goes only with {}", flag, noun.verbs.front()));
    }
  }
  return json_object([&](JsonWriter& json) {
    json.field(noun.field, words[1]).field_if_set("newOnly", arguments.has("new-only"));
    if (is_move) json.field("to", words[2]);
    if (arguments.has("for")) json.field("for", format_duration(arguments.positive_duration("for")));
    if (arguments.has("reason")) json.field("reason", arguments.text("reason"));
  });
}

struct CommandReply {
  std::string message;
  std::vector<std::string> warnings;
};

CommandReply reply_in(const std::string& json, const RemoteDaemon& daemon) {
  const auto shown = [](const boost::json::value& text) {
    return audit::printable(local_zone().in_text(text.as_string()));
  };
  try {
    const boost::json::value body = boost::json::parse(json);
    CommandReply reply{shown(body.at("message"))};
    std::ranges::transform(body.at("warnings").as_array(), std::back_inserter(reply.warnings), shown);
    return reply;
  } catch (const std::exception&) {
    throw InputError(daemon.url + " does not answer as Rota does");
  }
}

int give_command(const Noun& noun, const Arguments& arguments) {
  const std::string verb = subject_in(arguments, noun.verbs);
  const std::string request = request_for(noun, verb, arguments);
  const bool is_json = wants_json(arguments);
  check_daemon_flags(arguments);
  const RemoteDaemon daemon = daemon_of(arguments);
  try {
    const std::string json = send_command(daemon, verb, request);
    const CommandReply reply = reply_in(json, daemon);
    std::cout << (is_json ? trimmed(json) : reply.message) << '\n' << std::flush;
    for (const std::string& warning : reply.warnings) {
      std::cerr << fmt::format("rota {}: warning: {}\n", noun.command, warning);
    }
  } catch (const BadParameter& error) {
    throw UsageError(error.what());
  }
  return 0;
}

// Adds what the two have in common.
Command command_about(const Noun& noun, Command command) {
  command.name = noun.command;
  command.flags.insert(command.flags.begin(), {"reason", "TEXT", "Why, for the log and for those who wait"});
  command.flags.push_back(output_flag());
  std::ranges::move(daemon_flags(), std::back_inserter(command.flags));
  command.details += fmt::format(
      "\n\nIt returns once the command is in the log. Repeating one changes nothing, and is no failure.\n"
      "Without --server it asks {}, and 'kubectl rota' asks the cluster's.",
      kDefaultServer);
  command.takes_operands = true;
  command.subjects = noun.verbs;
  command.run = [noun](const Arguments& arguments) { return give_command(noun, arguments); };
  return command;
}

Command queue_command() {
  return command_about(
      queue_noun(),
      {.summary = "Pause or resume a queue",
       .usage = "(pause | resume) PATH [--reason TEXT] [--for D] [--new-only]",
       .details = "Nothing more is allocated in a paused queue or below it. What runs goes on.\n\n"
                  "  rota queue pause root.etl --reason 'runaway retries' --for 2h\n"
                  "  rota queue resume root.etl",
       .flags = {{"for", "D", "With pause: resume by itself after so long, such as 30m"},
                 {"new-only", "", "With pause: let applications that have started grow", "", Flag::Takes::Nothing}}});
}

Command app_command() {
  return command_about(
      app_noun(),
      {.summary = "Hold, release, put first, move or cancel an application",
       .usage = "(hold | release | top | cancel) ID [--reason TEXT] [--for D]\n"
                "       rota app move ID PATH [--reason TEXT]",
       .details = "A held application gets nothing more, and keeps its place in line. 'top' puts it first in its\n"
                  "queue. It can move while none of its pods holds a node. 'cancel' deletes its pods.\n"
                  "'rota get apps NAME' finds the id.\n\n"
                  "  rota app top spark-d5f6 --reason 'month-end close'\n"
                  "  rota app move spark-d5f6 root.urgent",
       .flags = {{"for", "D", "With hold: release by itself after so long, such as 30m"}}});
}

const CommandRegistration kQueueRegistration(queue_command);
const CommandRegistration kAppRegistration(app_command);

}  // namespace
}  // namespace rota
