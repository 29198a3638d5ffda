#include "geo/store/column.hpp"

#include <algorithm>
#include <cstring>

#include "base/array.hpp"

namespace kiln::impl {

Column::Column(const Column& other)
    : buffer_(other.buffer_),
      data_(other.data_),
      capacity_(other.capacity_),
      stride_(other.stride_) {
  if (is_pinned()) reallocate(capacity_, capacity_);
}

void Column::reallocate(std::size_t capacity, std::size_t used) {
  const std::size_t bytes = capacity * stride_;
  std::shared_ptr<void> memory(allocate(bytes), [bytes](void* own) { deallocate(own, bytes); });
  if (used > 0) std::memcpy(memory.get(), data_, used * stride_);
  take(std::move(memory), capacity);
}

void Column::take(std::shared_ptr<void> memory, std::size_t capacity) {
  auto fresh = Shared<Buffer>::make();
  Buffer& buffer = fresh.owned();
  buffer.block_clocks.resize(capacity / block_rows + 1);
  buffer.memory = std::move(memory);
  data_ = static_cast<std::byte*>(buffer.memory.get());
  capacity_ = capacity;
  buffer_ = std::move(fresh);
}

std::shared_ptr<void> Column::pin() {
  change(0, capacity_);
  return buffer_->memory;
}

Version Column::version() const {
  if (is_pinned()) return {};
  return {buffer_->memory, buffer_->clock};
}

bool Column::descends_from(const Version& version) const {
  const std::shared_ptr<void>& memory = buffer_->memory;
  return version.clock != 0 && !memory.owner_before(version.memory) &&
         !version.memory.owner_before(memory);
}

bool Column::changed_since(const Version& version) const {
  return !descends_from(version) || buffer_->clock != version.clock;
}

ChangedBlocks Column::blocks_changed_since(const Version& version) const {
  return {descends_from(version) ? buffer_->block_clocks.data() : nullptr, version.clock};
}

}  // namespace kiln::impl
