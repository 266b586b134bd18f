#pragma once

#include <memory>
#include <utility>

namespace rota {

// An immutable value that is cheap to copy, and small when it is unset. Unset, it reads as a default T.
template <typename T>
class Shared {
 public:
  Shared() = default;
  explicit Shared(T value) : value_(std::make_shared<const T>(std::move(value))) {}

  explicit operator bool() const { return value_ != nullptr; }
  const T& operator*() const { return value_ ? *value_ : unset(); }
  const T* operator->() const { return &**this; }

  // Equal for copies of one value, so it can key a cache. Null when unset.
  const T* identity() const { return value_.get(); }

  bool operator==(const Shared& other) const {
    return value_ == other.value_ || (value_ && other.value_ && *value_ == *other.value_);
  }

 private:
  static const T& unset() {
    static const T kDefault{};
    return kDefault;
  }

  std::shared_ptr<const T> value_;
};

}  // namespace rota
