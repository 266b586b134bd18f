#include "engine/cel/quantity.h"

#include <algorithm>
#include <charconv>
#include <limits>
#include <tuple>

namespace rota::cel {
namespace {

constexpr std::int64_t kLargest = std::numeric_limits<std::int64_t>::max();
constexpr int kLargestDigits = 19;

struct Suffix {
  std::int64_t power_of_ten = 0;
  std::uint64_t factor = 1;
};

std::optional<Suffix> read_suffix(std::string_view text) {
  if (text.empty()) return Suffix{};
  if (text.size() == 1) {
    const std::size_t place = std::string_view("num kMGTPE").find(text.front());
    if (place == std::string_view::npos || text == " ") return std::nullopt;
    return Suffix{.power_of_ten = 3 * static_cast<std::int64_t>(place) - 9};
  }
  if (text.substr(1) == "i") {
    const std::size_t place = std::string_view("KMGTPE").find(text.front());
    if (place == std::string_view::npos) return std::nullopt;
    return Suffix{.factor = std::uint64_t{1} << (10 * (place + 1))};
  }
  if (text.front() != 'e' && text.front() != 'E') return std::nullopt;
  text.remove_prefix(text[1] == '+' && !text.substr(2).starts_with('-') ? 2 : 1);
  std::int32_t exponent = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), exponent);
  if (error != std::errc() || end != text.end()) return std::nullopt;
  return Suffix{.power_of_ten = exponent};
}

std::string_view take_digits(std::string_view& text) {
  const std::string_view digits(text.begin(),
                                std::ranges::find_if(text, [](char each) { return each < '0' || each > '9'; }));
  text.remove_prefix(digits.size());
  return digits;
}

}  // namespace

std::optional<Quantity> Quantity::parse(std::string_view text) {
  Quantity quantity;
  quantity.sign_ = text.starts_with('-') ? -1 : 1;
  if (text.starts_with('-') || text.starts_with('+')) text.remove_prefix(1);
  quantity.digits_ = take_digits(text);
  quantity.point_ = std::ssize(quantity.digits_);
  if (text.starts_with('.')) {
    text.remove_prefix(1);
    quantity.digits_ += take_digits(text);
  }
  const std::optional<Suffix> suffix = read_suffix(text);
  if (quantity.digits_.empty() || !suffix) return std::nullopt;

  const bool is_binary = suffix->factor > 1;
  quantity.point_ += suffix->power_of_ten;
  if (is_binary) quantity.multiply(suffix->factor);
  quantity.trim();
  quantity.round_to(9);
  if (is_binary && quantity.point_ >= kLargestDigits) {
    const std::string largest = std::to_string(kLargest);
    if (quantity.point_ > kLargestDigits || quantity.digits_ > largest) {
      quantity.digits_ = largest;
      quantity.point_ = kLargestDigits;
    }
  }
  return quantity;
}

std::int64_t Quantity::rounded(int decimals) const {
  const std::int64_t places = point_ + decimals;
  if (places > kLargestDigits) return sign_ * kLargest;
  const std::int64_t count = std::ssize(digits_);
  std::uint64_t size = 0;
  for (std::int64_t place = 0; place < places; ++place) size = size * 10 + (place < count ? digits_[place] - '0' : 0);
  if (count > places) ++size;
  return sign_ * static_cast<std::int64_t>(std::min<std::uint64_t>(size, kLargest));
}

std::strong_ordering Quantity::operator<=>(const Quantity& other) const {
  if (sign_ != other.sign_) return sign_ <=> other.sign_;
  const std::strong_ordering by_size = std::tie(point_, digits_) <=> std::tie(other.point_, other.digits_);
  return sign_ < 0 ? 0 <=> by_size : by_size;
}

// The carry stays below ten times the factor, which is at most 2^60.
void Quantity::multiply(std::uint64_t factor) {
  std::uint64_t carry = 0;
  for (auto digit = digits_.rbegin(); digit != digits_.rend(); ++digit) {
    carry += (*digit - '0') * factor;
    *digit = static_cast<char>('0' + carry % 10);
    carry /= 10;
  }
  const std::string head = std::to_string(carry);
  digits_.insert(0, head);
  point_ += std::ssize(head);
}

void Quantity::trim() {
  const std::size_t first = digits_.find_first_not_of('0');
  if (first == std::string::npos) {
    *this = {};
    return;
  }
  digits_.erase(digits_.find_last_not_of('0') + 1).erase(0, first);
  point_ -= static_cast<std::int64_t>(first);
}

void Quantity::round_to(int decimals) {
  const std::int64_t kept = point_ + decimals;
  if (std::ssize(digits_) <= kept) return;
  digits_.resize(std::max<std::int64_t>(kept, 0));
  digits_.erase(digits_.find_last_not_of('9') + 1);
  if (digits_.empty()) {
    digits_.push_back('1');
    point_ = std::max<std::int64_t>(point_, -decimals) + 1;
  } else {
    ++digits_.back();
  }
}

}  // namespace rota::cel
