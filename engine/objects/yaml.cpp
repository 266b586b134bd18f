#include "engine/objects/yaml.h"

#include <fmt/core.h>
#include <yaml.h>

#include <algorithm>
#include <map>
#include <new>
#include <unordered_map>

#include "engine/model/check.h"
#include "engine/objects/text.h"
#include "engine/objects/yaml_scalars.h"
#include "engine/objects/yaml_spaces.h"

namespace rota {
namespace {

using Type = YamlNode::Type;

constexpr std::size_t kBytesOfAValue = 100;
constexpr int kLatinNoBreakSpace = 0xA0;

std::string_view view_of(const yaml_char_t* text) { return text == nullptr ? "" : reinterpret_cast<const char*>(text); }

// The UTF-16 code unit of the "\uXXXX" that the text starts with, or 0.
unsigned escaped_unit(std::string_view text) {
  if (text.size() < 6 || !text.starts_with("\\u")) return 0;
  unsigned unit = 0;
  return std::from_chars(text.begin() + 2, text.begin() + 6, unit, 16).ptr == text.begin() + 6 ? unit : 0;
}

// JSON is YAML but for surrogate pairs, and for objects that simply follow each other. Lines keep their numbers.
std::string json_as_yaml(std::string_view json) {
  std::string yaml;
  yaml.reserve(json.size());
  char last_visible = 0;
  for (std::size_t at = 0; at < json.size(); ++at) {
    const char each = json[at];
    if (each == '{' && last_visible == '}' && json[at - 1] == '\n') yaml += "--- ";
    if (each > ' ') last_visible = each;
    if (each != '\\') {
      yaml += each;
      continue;
    }
    const unsigned high = escaped_unit(json.substr(at));
    const unsigned low = high >> 10U == 0x36 ? escaped_unit(json.substr(at + 6)) : 0;
    if (low >> 10U == 0x37) {
      yaml += fmt::format("\\U{:08x}", 0x10000 + ((high & 0x3FFU) << 10U) + (low & 0x3FFU));
      at += 11;
    } else {
      yaml += json.substr(at++, 2);
    }
  }
  return yaml;
}

struct Extent {
  std::size_t bytes = 0;
  std::size_t depth = 0;
};

Extent extent_of(const YamlNode& node) {
  Extent extent{kBytesOfAValue + node.key.size() + node.text.size(), 0};
  for (const YamlNode& child : node.children) {
    const Extent inner = extent_of(child);
    extent = {extent.bytes + inner.bytes, std::max(extent.depth, inner.depth + 1)};
  }
  return extent;
}

class Reader {
 public:
  Reader(std::string_view text, std::string_view name, const YamlOptions& options)
      : text_(text), name_(name), options_(options) {
    if (yaml_parser_initialize(&parser_) == 0) throw std::bad_alloc();
    yaml_parser_set_input_string(&parser_, reinterpret_cast<const yaml_char_t*>(text.data()), text.size());
  }
  Reader(const Reader&) = delete;
  Reader& operator=(const Reader&) = delete;
  ~Reader() {
    yaml_event_delete(&event_);
    yaml_parser_delete(&parser_);
  }

  std::vector<YamlNode> read_documents() {
    std::vector<YamlNode> documents;
    advance();
    while (advance() == YAML_DOCUMENT_START_EVENT) {
      anchors_.clear();
      advance();
      if (YamlNode root = read_value(0); !root.is_null()) documents.push_back(std::move(root));
      advance();
    }
    return documents;
  }

 private:
  yaml_event_type_t advance() {
    yaml_event_delete(&event_);
    if (yaml_parser_parse(&parser_, &event_) == 0) report_syntax_error();
    return event_.type;
  }

  [[noreturn]] void report_syntax_error() const {
    if (parser_.problem == nullptr) throw std::bad_alloc();
    if (parser_.error == YAML_READER_ERROR) {
      const auto breaks = std::ranges::count(text_.substr(0, parser_.problem_offset), '\n');
      const char* hint = parser_.problem_value == kLatinNoBreakSpace ? "; it is a no-break space of Latin-1" : "";
      fail_at(name_, static_cast<int>(breaks) + 1, fmt::format("not text: {}{}", parser_.problem, hint));
    }
    std::string cause = fmt::format("not valid YAML: {}", parser_.problem);
    if (parser_.context != nullptr) {
      cause += fmt::format(" {} that starts on line {}", parser_.context, parser_.context_mark.line + 1);
    }
    fail_at(name_, static_cast<int>(parser_.problem_mark.line) + 1, cause + hint_about_spaces());
  }

  std::string hint_about_spaces() const {
    const int problem = static_cast<int>(parser_.problem_mark.line) + 1;
    const int context = parser_.context != nullptr ? static_cast<int>(parser_.context_mark.line) + 1 : problem;
    if (is_indented_with_a_tab(text_, problem)) return "; indent with spaces, not tabs";
    // One that hides a colon is noticed only on the next line.
    for (const int line : {problem, context, std::max(problem - 1, 1)}) {
      if (const std::optional<std::string> hint = false_space_on(text_, line)) return "; " + *hint;
    }
    return "";
  }

  int line() const { return static_cast<int>(event_.start_mark.line) + 1; }

  void check_depth(std::size_t depth) const {
    if (depth > options_.max_depth) {
      fail_at(name_, line(), fmt::format("nested deeper than the limit of {} levels", options_.max_depth));
    }
  }

  // Every copy, whether kept for an anchor or made for an alias, draws on one allowance.
  YamlNode copy_of(const YamlNode& node, std::size_t depth) {
    const Extent extent = extent_of(node);
    check_depth(depth + extent.depth);
    copied_bytes_ += extent.bytes;
    if (copied_bytes_ > options_.max_alias_bytes) {
      fail_at(name_, line(), fmt::format("aliases expand past the limit of {} bytes", options_.max_alias_bytes));
    }
    return node;
  }

  // Reads from the current event to the value's last.
  YamlNode read_value(std::size_t depth) {
    check_depth(depth);
    if (event_.type == YAML_ALIAS_EVENT) return read_alias(depth);
    YamlNode node{.line = line()};
    std::string anchor;
    if (event_.type == YAML_SCALAR_EVENT) {
      anchor = view_of(event_.data.scalar.anchor);
      read_scalar(node);
    } else if (event_.type == YAML_SEQUENCE_START_EVENT) {
      anchor = view_of(event_.data.sequence_start.anchor);
      node.type = Type::List;
      while (advance() != YAML_SEQUENCE_END_EVENT) node.children.push_back(read_value(depth + 1));
    } else {
      anchor = view_of(event_.data.mapping_start.anchor);
      read_map(node, depth);
    }
    if (!anchor.empty()) anchors_[anchor] = copy_of(node, depth);
    return node;
  }

  YamlNode read_alias(std::size_t depth) {
    const std::string_view anchor = view_of(event_.data.alias.anchor);
    const auto found = anchors_.find(anchor);
    if (found == anchors_.end()) {
      fail_at(name_, line(), fmt::format("the alias {} has no complete anchor before it", in_quotes(anchor)));
    }
    YamlNode node = copy_of(found->second, depth);
    node.line = line();
    return node;
  }

  void read_scalar(YamlNode& node) const {
    const auto& scalar = event_.data.scalar;
    node.text.assign(reinterpret_cast<const char*>(scalar.value), scalar.length);
    const bool typed = scalar.tag == nullptr ? scalar.style == YAML_PLAIN_SCALAR_STYLE
                                             : is_one_of(view_of(scalar.tag),
                                                         {YAML_NULL_TAG, YAML_BOOL_TAG, YAML_INT_TAG, YAML_FLOAT_TAG});
    node.type = typed ? type_of_plain_scalar(node.text) : Type::String;
    if (node.is_null()) node.text.clear();
  }

  void read_map(YamlNode& map, std::size_t depth) {
    map.type = Type::Map;
    std::vector<YamlNode> merged;
    while (advance() != YAML_MAPPING_END_EVENT) {
      const bool plain = event_.type == YAML_SCALAR_EVENT && event_.data.scalar.style == YAML_PLAIN_SCALAR_STYLE;
      YamlNode key = read_value(depth + 1);
      if (!key.is_scalar()) fail_at(name_, key.line, "a key must be text");
      advance();
      YamlNode value = read_value(depth + 1);
      value.line = key.line;
      value.key = std::move(key.text);
      if (plain && value.key == "<<") {
        collect_merged(value, merged);
      } else {
        map.children.push_back(std::move(value));
      }
    }
    settle_keys(map.children, merged);
  }

  void collect_merged(YamlNode& source, std::vector<YamlNode>& merged) const {
    if (source.is_list()) {
      for (YamlNode& item : source.children) collect_merged(item, merged);
    } else if (source.is_map()) {
      std::ranges::move(source.children, std::back_inserter(merged));
    } else {
      fail_at(name_, source.line, "'<<' merges a map or a list of maps");
    }
  }

  // A map's own keys win over merged ones, and an earlier merged one over a later.
  void settle_keys(std::vector<YamlNode>& entries, std::vector<YamlNode>& merged) const {
    const auto not_ascending = [](const YamlNode& left, const YamlNode& right) { return left.key >= right.key; };
    if (merged.empty() && std::ranges::adjacent_find(entries, not_ascending) == entries.end()) return;
    std::vector<YamlNode> settled;
    std::unordered_map<std::string, std::size_t> places;
    for (YamlNode& entry : entries) {
      const auto [place, is_new] = places.emplace(entry.key, settled.size());
      if (is_new) {
        settled.push_back(std::move(entry));
      } else if (options_.last_duplicate_wins && entry.key != "kind") {
        // A second kind means a forgotten "---", which would lose a whole object.
        settled[place->second] = std::move(entry);
      } else {
        fail_at(name_, entry.line,
                fmt::format("the key {} is repeated from line {}", in_quotes(entry.key), settled[place->second].line));
      }
    }
    for (YamlNode& entry : merged) {
      if (places.emplace(entry.key, settled.size()).second) settled.push_back(std::move(entry));
    }
    entries = std::move(settled);
  }

  std::string_view text_;
  std::string_view name_;
  YamlOptions options_;
  yaml_parser_t parser_{};
  yaml_event_t event_{};
  std::map<std::string, YamlNode, std::less<>> anchors_;
  std::size_t copied_bytes_ = 0;
};

}  // namespace

std::vector<YamlNode> parse_yaml(std::string_view text, std::string_view name, const YamlOptions& options) {
  if (text.size() > options.max_bytes) {
    throw InputError(fmt::format("{}: larger than the limit of {} bytes", name, options.max_bytes));
  }
  if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
  const std::string_view content = trimmed(text);
  if (content.empty()) return {};
  if (content.front() != '{' && content.front() != '[') return Reader(text, name, options).read_documents();
  const std::string yaml = json_as_yaml(text);
  return Reader(yaml, name, options).read_documents();
}

void fail_at(std::string_view name, int line, std::string_view cause) {
  throw InputError(fmt::format("{}:{}: {}", name, line, cause));
}

}  // namespace rota
