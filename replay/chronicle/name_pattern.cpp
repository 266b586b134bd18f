#include "replay/chronicle/name_pattern.h"

#include <fmt/core.h>
#include <re2/re2.h>

#include "engine/model/check.h"

namespace rota {

NamePattern::NamePattern(std::string_view words) {
  if (words.size() > kLongest) throw InputError(fmt::format("a search takes at most {} bytes", kLongest));
  // Pasted text brings no-break and zero-width spaces too.
  static const RE2 kTrimmed(R"((?s)[\s\pZ\p{Cf}]*(.*?)[\s\pZ\p{Cf}]*)");
  RE2::Options options(RE2::Quiet);
  options.set_literal(true);
  options.set_case_sensitive(false);
  if (RE2::FullMatch(words, kTrimmed, &words_)) expression_ = std::make_shared<const RE2>(words_, options);
  if (!expression_ || !expression_->ok()) throw InputError("a search must be UTF-8 text");
}

bool NamePattern::equals(std::string_view name) const { return RE2::FullMatch(name, *expression_); }

bool NamePattern::occurs_in(std::string_view text) const { return empty() || RE2::PartialMatch(text, *expression_); }

}  // namespace rota
