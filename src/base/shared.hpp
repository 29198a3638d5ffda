#pragma once

#include <atomic>
#include <utility>

namespace kiln::impl {

/// A value that copies share until one of them edits it. Separate copies may live on separate
/// threads, which `shared_ptr::use_count` is too weakly ordered to allow.
template <class T>
class Shared {
 public:
  Shared() = default;
  Shared(const Shared& other) noexcept : block_(other.block_) {
    if (block_) block_->owners.fetch_add(1, std::memory_order_relaxed);
  }
  Shared(Shared&& other) noexcept : block_(std::exchange(other.block_, nullptr)) {}
  Shared& operator=(Shared other) noexcept {
    std::swap(block_, other.block_);
    return *this;
  }
  ~Shared() {
    if (block_ && block_->owners.fetch_sub(1, std::memory_order_acq_rel) == 1) delete block_;
  }

  template <class... Args>
  static Shared make(Args&&... args) {
    Shared shared;
    shared.block_ = new Block{1, T(std::forward<Args>(args)...)};
    return shared;
  }

  /// A Shared that was never edited reads as a default T.
  const T& operator*() const { return block_ ? block_->value : blank(); }
  const T* operator->() const { return &**this; }

  bool is_sole_owner() const {
    return block_ && block_->owners.load(std::memory_order_acquire) == 1;
  }

  /// Takes a private copy first if the value is shared.
  T& edit() {
    if (!is_sole_owner()) *this = make(**this);
    return block_->value;
  }

  /// For a caller that has already made sure of being the sole owner.
  T& owned() { return block_->value; }

 private:
  struct Block {
    std::atomic<int> owners;
    T value;
  };

  static const T& blank() {
    static const T value{};
    return value;
  }

  Block* block_ = nullptr;
};

}  // namespace kiln::impl
