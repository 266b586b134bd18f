#pragma once

#include <array>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace rota {

// One pod's or node's amount fits 64 bits. Sums and resource-milliseconds need more, and must never wrap.
using Amount = __int128;

inline constexpr std::string_view kVcore = "vcore";  // Kubernetes' cpu, in thousandths.
inline constexpr std::string_view kMemory = "memory";
inline constexpr std::string_view kPods = "pods";

// Amounts by resource name. In a limit, a resource listed as 0 (forbidden) differs from one that is not listed.
// Arithmetic leaves no zero listed, so a total equals its recount.
class Resources {
 public:
  Resources() = default;
  Resources(std::initializer_list<std::pair<std::string_view, Amount>> amounts);

  std::optional<Amount> find(std::string_view name) const {
    if (name == kMemory) return common_if_listed(0);
    if (name == kPods) return common_if_listed(1);
    return name == kVcore ? common_if_listed(2) : find_extended(name);
  }
  // 0 if it is not listed.
  Amount get(std::string_view name) const { return find(name).value_or(0); }
  void set(std::string_view name, Amount amount);

  Amount memory() const { return common_[0]; }
  Amount pods() const { return common_[1]; }
  Amount vcore() const { return common_[2]; }
  // Everything but those three, by name.
  const std::vector<std::pair<std::string, Amount>>& extended() const { return extended_; }
  bool empty() const { return listed_ == 0 && extended_.empty(); }

  // Calls visit(name, amount) for what is listed: memory, pods, vcore, then the others by name.
  template <typename Visit>
  void for_each(Visit visit) const {
    if (lists(0)) visit(kMemory, common_[0]);
    if (lists(1)) visit(kPods, common_[1]);
    if (lists(2)) visit(kVcore, common_[2]);
    for (const auto& [name, amount] : extended_) visit(std::string_view(name), amount);
  }

  // Adds `other` times `factor`.
  void add(const Resources& other, Amount factor = 1);
  Resources& operator+=(const Resources& other);
  Resources& operator-=(const Resources& other);
  // Raises each amount to at least that of `other`.
  void raise_to(const Resources& other);

  // Whether `room` has enough of everything that this asks more than 0 of. What `room` does not list is 0.
  bool fits_in(const Resources& room) const;
  // A resource that this asks for, that `limit` lists, and for which `used` plus this is above the limit.
  std::optional<std::string_view> first_over(const Resources& limit, const Resources& used) const;

  bool operator==(const Resources&) const = default;

 private:
  static constexpr std::array<std::string_view, 3> kCommon{kMemory, kPods, kVcore};

  bool lists(std::size_t index) const { return (listed_ >> index & 1U) != 0; }
  std::optional<Amount> common_if_listed(std::size_t index) const {
    return lists(index) ? std::optional(common_[index]) : std::nullopt;
  }
  std::optional<Amount> find_extended(std::string_view name) const;
  void finish_adding(const Resources& other, Amount factor);
  void add_extended(const Resources& other, Amount factor);

  // Nearly every request has only these, so the hot paths compare no names.
  std::array<Amount, kCommon.size()> common_{};
  std::vector<std::pair<std::string, Amount>> extended_;
  unsigned listed_ = 0;
};

// Each allocation makes some twenty of these sums, so they are inline and spare the multiplication.
inline Resources& Resources::operator+=(const Resources& other) {
  common_ = {memory() + other.memory(), pods() + other.pods(), vcore() + other.vcore()};
  finish_adding(other, 1);
  return *this;
}

inline Resources& Resources::operator-=(const Resources& other) {
  common_ = {memory() - other.memory(), pods() - other.pods(), vcore() - other.vcore()};
  finish_adding(other, -1);
  return *this;
}

inline void Resources::add(const Resources& other, Amount factor) {
  if (factor == 1) {
    *this += other;
  } else if (factor == -1) {
    *this -= other;
  } else {
    for (std::size_t index = 0; index < kCommon.size(); ++index) common_[index] += other.common_[index] * factor;
    finish_adding(other, factor);
  }
}

inline void Resources::finish_adding(const Resources& other, Amount factor) {
  listed_ = (memory() != 0 ? 1U : 0U) | (pods() != 0 ? 2U : 0U) | (vcore() != 0 ? 4U : 0U);
  if (!extended_.empty() || !other.extended_.empty()) add_extended(other, factor);
}

Resources operator+(Resources left, const Resources& right);
Resources operator-(Resources left, const Resources& right);
Resources operator*(const Resources& resources, Amount factor);

// For people: "2" or "500m" of vcore, "1536Mi" of memory, "3" of anything counted.
std::string format_amount(std::string_view resource, Amount amount);
// For people: "2 vcore, 1Gi memory". Leaves out `pods` unless there is nothing else.
std::string format_resources(const Resources& resources);

}  // namespace rota
