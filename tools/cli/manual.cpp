// The man page, written from the table of commands.

#include <fmt/format.h>

#include "engine/objects/text.h"
#include "tools/cli/command.h"
#include "tools/http/scene_views.h"

namespace rota {
namespace {

// One line, in which nothing is a request and each character can be pasted into a shell.
std::string roff_line(std::string_view text) {
  std::string line = "\\&";
  for (const char letter : text) {
    switch (letter) {
      case '\\':
        line += "\\e";
        break;
      case '-':
        line += "\\-";
        break;
      case '\'':
        line += "\\(aq";
        break;
      case '~':
        line += "\\(ti";
        break;
      default:
        line += letter;
    }
  }
  return line + '\n';
}

// An indented line is an example, and is not filled.
std::string roff_paragraphs(std::string_view text) {
  std::string roff = ".PP\n";
  for (const std::string_view line : split(text, '\n')) {
    if (line.empty()) {
      roff += ".PP\n";
    } else {
      roff += line.starts_with(' ') ? ".EX\n" + roff_line(line) + ".EE\n" : roff_line(line);
    }
  }
  return roff;
}

std::string section_for(const Command& command) {
  std::string roff = fmt::format(".SS {}", roff_line("rota " + command.name));
  roff += roff_line(command.summary + '.') + ".PP\n";
  const std::string usage = fmt::format("rota {} {}", command.name, command.usage);
  for (const std::string_view form : split(usage, '\n')) roff += ".B " + roff_line(trimmed(form)) + ".br\n";
  if (!command.details.empty()) roff += roff_paragraphs(command.details);
  for (const Flag& flag : command.flags) {
    const std::optional<char> letter = letter_of(flag);
    const std::string names =
        fmt::format("{}--{} {}", letter ? fmt::format("-{}, ", *letter) : "", flag.name, flag.value_name);
    roff += ".TP\n.B " + roff_line(trimmed(names)) + roff_line(help_of(flag));
  }
  return roff;
}

int print_manual(const Arguments& arguments) {
  std::string page = fmt::format(R"(.TH ROTA 1 "" "Rota {}" "User Commands"
.nh
.ad l
.SH NAME
rota, kubectl\-rota \- a Kubernetes batch scheduler whose state is a log
.SH SYNOPSIS
.B rota
.I COMMAND
.RI [ FLAGS ]
.br
.B kubectl rota
.I COMMAND
.RI [ FLAGS ]
.SH DESCRIPTION
As a plugin of kubectl, it finds the daemon through your kubeconfig, forwards a port to it, and sends your token.
{}.SH COMMANDS
)",
                                 rota_version(), roff_paragraphs(kTypedTimesHelp));
  for (const Command& command : registered_commands()) page += section_for(command);
  page += R"(.SH ENVIRONMENT
.TP
.B TZ
The zone of tables, and of times that are typed without one. JSON and CSV are in UTC.
.TP
.B COLUMNS
The width that tables fit, if the output is no terminal.
.TP
.B NO_COLOR
Turns colour off.
.TP
.B KUBECONFIG
As for kubectl.
.SH EXIT STATUS
0 for success, 2 for a wrong command line, and 1 for any other failure.
.SH SEE ALSO
.BR kubectl (1),
and /usr/share/doc/rota/docs/day\-to\-day.md
)";
  print_text(arguments, "page", page);
  return 0;
}

Command manual_command() {
  return {.name = "manual",
          .summary = "Print the man page",
          .details = "The package installs it. Without it:\n\n  rota manual | man -l -",
          .flags = {output_flag()},
          .run = print_manual};
}

const CommandRegistration kManualRegistration(manual_command);

}  // namespace
}  // namespace rota
