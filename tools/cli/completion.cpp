// Scripts for shells, written from the table of commands.

#include <fmt/format.h>

#include <iostream>

#include "engine/objects/text.h"
#include "tools/cli/command.h"

namespace rota {
namespace {

bool takes_directory(const Flag& flag) { return flag.value_name.starts_with("DIR"); }
bool takes_file(const Flag& flag) { return flag.value_name == "FILE"; }
bool takes_files(const Command& command) { return command.takes_operands && command.subjects.empty(); }

std::vector<std::string> offers_for(const Flag& flag) {
  return takes_time(flag) ? std::vector<std::string>{"today", "yesterday"} : flag.choices;
}

// Its `takes` has what is offered after each flag with a value: FILE, DIR, some words, or nothing.
std::string bash_case_for(const Command& command) {
  std::vector<std::string> flags{"--help"};
  std::vector<std::string> takes;
  for (const Flag& flag : command.flags) {
    flags.push_back("--" + flag.name);
    if (flag.takes == Flag::Takes::Nothing) continue;
    std::string offer = fmt::to_string(fmt::join(offers_for(flag), " "));
    if (takes_file(flag) || takes_directory(flag)) offer = takes_file(flag) ? "FILE" : "DIR";
    for (const std::string& spelling : spellings_of(flag)) takes.push_back(fmt::format("[{}]='{}'", spelling, offer));
  }
  return fmt::format(
      "    {})\n      flags='{}'\n      operands='{}'\n      takes=({}) ;;\n", command.name, fmt::join(flags, " "),
      takes_files(command) ? "FILE" : fmt::to_string(fmt::join(command.subjects, " ")), fmt::join(takes, " "));
}

std::string bash_script(std::span<const Command> commands) {
  std::string names;
  std::string cases;
  for (const Command& command : commands) {
    names += (names.empty() ? "" : " ") + command.name;
    cases += bash_case_for(command);
  }
  return fmt::format(R"(# Completion of rota for bash, as 'rota completion bash' prints it.
_rota() {{
  local word=${{COMP_WORDS[COMP_CWORD]}} flags operands offer flag index
  local -A takes=()
  case ${{COMP_WORDS[1]}} in
{}  esac
  # Bash makes three words of --flag=value.
  for ((index = 2; index < COMP_CWORD; index++)); do
    if [[ $flag ]]; then
      [[ ${{COMP_WORDS[index]}} == = ]] || flag=
    elif [[ ${{COMP_WORDS[index]}} == -* ]]; then
      [[ ${{takes[${{COMP_WORDS[index]}}]+yes}} ]] && flag=${{COMP_WORDS[index]}}
    elif [[ $operands != FILE ]]; then
      operands=
    fi
  done
  [[ $word == = ]] && word=
  if ((COMP_CWORD == 1)); then offer='{}'
  elif [[ $flag ]]; then offer=${{takes[$flag]}}
  elif [[ $word == -* ]]; then offer=$flags
  else offer=$operands
  fi
  case $offer in
    FILE) compopt -o filenames 2>/dev/null; mapfile -t COMPREPLY < <(compgen -f -- "$word") ;;
    DIR) compopt -o filenames 2>/dev/null; mapfile -t COMPREPLY < <(compgen -d -- "$word") ;;
    *) mapfile -t COMPREPLY < <(compgen -W "$offer" -- "$word") ;;
  esac
}}
complete -F _rota rota kubectl-rota
)",
                     cases, names);
}

// For a description within single quotes.
std::string zsh_escaped(std::string_view text) {
  std::string escaped;
  for (const char letter : text) {
    if (std::string_view("[]:\\").find(letter) != std::string_view::npos) escaped += '\\';
    escaped += letter == '\'' ? R"('\'')" : std::string(1, letter);
  }
  return escaped;
}

std::string zsh_action_for(const Flag& flag) {
  if (takes_file(flag) || takes_directory(flag)) return takes_file(flag) ? "_files" : "_files -/";
  const std::vector<std::string> offers = offers_for(flag);
  return offers.empty() ? " " : fmt::format("({})", fmt::join(offers, " "));
}

std::string zsh_case_for(const Command& command) {
  std::vector<std::string> specs{"--help[Show this help]"};
  for (const Flag& flag : command.flags) {
    for (const std::string& spelling : spellings_of(flag)) {
      const std::string help = zsh_escaped(flag.help);
      specs.push_back(flag.takes == Flag::Takes::Nothing
                          ? fmt::format("{}[{}]", spelling, help)
                          : fmt::format("{}{}{}[{}]:{}:{}", flag.takes == Flag::Takes::Values ? "*" : "", spelling,
                                        spelling.starts_with("--") ? '=' : '+', help, zsh_escaped(flag.value_name),
                                        zsh_action_for(flag)));
    }
  }
  if (!command.subjects.empty()) specs.push_back(fmt::format("1:what:({})", fmt::join(command.subjects, " ")));
  if (command.takes_operands) specs.emplace_back(takes_files(command) ? "*:file:_files" : "*:name:()");
  return fmt::format("    {})\n      _arguments \\\n        '{}' ;;\n", command.name,
                     fmt::join(specs, "' \\\n        '"));
}

std::string zsh_script(std::span<const Command> commands) {
  std::string names;
  std::string cases;
  for (const Command& command : commands) {
    names += fmt::format("      '{}:{}'\n", command.name, zsh_escaped(command.summary));
    cases += zsh_case_for(command);
  }
  return fmt::format(R"(#compdef rota kubectl-rota
# Completion of rota for zsh, as 'rota completion zsh' prints it.
_rota() {{
  if ((CURRENT == 2)); then
    local -a names=(
{}    )
    _describe command names
    return
  fi
  shift words
  ((CURRENT--))
  case $words[1] in
{}  esac
}}
# It is either loaded from $fpath for a first completion, or sourced.
if [[ $funcstack[1] == _rota ]]; then _rota "$@"; else compdef _rota rota kubectl-rota; fi
)",
                     names, cases);
}

const std::vector<std::string>& shells() {
  static const std::vector<std::string> kShells{"bash", "zsh"};
  return kShells;
}

int print_completion(const Arguments& arguments) {
  const std::string shell = subject_in(arguments, shells());
  if (arguments.operands().size() > 1) throw UsageError("name one shell");
  const std::vector<Command> commands = registered_commands();
  print_text(arguments, "script", shell == "bash" ? bash_script(commands) : zsh_script(commands));
  return 0;
}

Command completion_command() {
  return {.name = "completion",
          .summary = "Print a script that completes commands and flags in a shell",
          .usage = "(bash | zsh)",
          .details =
              "The package installs both. Without it, put this in ~/.bashrc, or its like in ~/.zshrc:\n\n"
              "  source <(rota completion bash)",
          .flags = {output_flag()},
          .takes_operands = true,
          .subjects = shells(),
          .run = print_completion};
}

const CommandRegistration kCompletionRegistration(completion_command);

}  // namespace
}  // namespace rota
