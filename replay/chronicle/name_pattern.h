#pragma once

#include <memory>
#include <string>
#include <string_view>

namespace re2 {
class RE2;
}  // namespace re2

namespace rota {

// What someone has typed to find a name. It is trimmed, and compared without case in any script.
class NamePattern {
 public:
  static constexpr std::size_t kLongest = 1024;  // Bytes.

  // Throws InputError if they are too long, or are not UTF-8.
  explicit NamePattern(std::string_view words);

  const std::string& words() const { return words_; }
  bool empty() const { return words_.empty(); }

  bool equals(std::string_view name) const;
  // Empty words occur in everything.
  bool occurs_in(std::string_view text) const;

 private:
  std::string words_;
  std::shared_ptr<const re2::RE2> expression_;
};

}  // namespace rota
