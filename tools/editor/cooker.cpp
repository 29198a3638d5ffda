#include "editor/cooker.hpp"

namespace kiln::editor {
namespace {

/// A stale cook that is younger than this may finish. Else a slider that never rests would cancel
/// every one, and show nothing.
constexpr std::chrono::milliseconds grace{100};

fs::file_time_type time_of(const fs::path& file) {
  std::error_code ignored;  // A missing file has a time too, which changes when it appears.
  return last_write_time(file, ignored);
}

Json failure_of(const std::exception& error) {
  const auto* of_node = dynamic_cast<const NodeError*>(&error);
  const bool is_memory = dynamic_cast<const std::bad_alloc*>(&error) != nullptr;
  return {{"message", is_memory ? "out of memory" : error.what()},
          {"node", of_node ? of_node->node() : ""}};
}

}  // namespace

Cooker::Cooker(const fs::path& folder, const Registry& steps, const Sandbox& sandbox,
               std::function<void()> on_news)
    : graph_(Graph::from_text({}, steps, folder)),
      sandbox_(sandbox),
      on_news_(std::move(on_news)),
      model_(std::make_shared<Model>(0, "", Detail())),
      thread_([this] { run(); }) {}

Cooker::~Cooker() {
  {
    const std::scoped_lock lock(mutex_);
    is_closing_ = true;
  }
  wished_.notify_one();
  thread_.join();
}

void Cooker::want(Wish wish) {
  const std::scoped_lock lock(mutex_);
  if (wish == wish_) return;
  wish_ = std::move(wish);
  is_wished_ = true;
  wished_.notify_one();
}

void Cooker::watch_files() {
  const std::scoped_lock lock(mutex_);
  for (auto& [file, time] : files_) {
    const fs::file_time_type now = time_of(file);
    if (std::exchange(time, now) != now) is_wished_ = true;
  }
  if (is_wished_) wished_.notify_one();
}

void Cooker::run() {
  std::unique_lock lock(mutex_);
  for (;;) {
    wished_.wait(lock, [&] { return is_wished_ || is_closing_; });
    if (is_closing_) return;
    const Wish wish = wish_;
    is_wished_ = false;
    is_cooking_ = true;
    fraction_ = 0;
    last_told_ = Clock::now();
    lock.unlock();
    cook(wish);
    on_news_();
    lock.lock();
  }
}

bool Cooker::hear_progress(float fraction, Clock::time_point start) {
  const Clock::time_point now = Clock::now();
  {
    const std::scoped_lock lock(mutex_);
    if (is_closing_ || (is_wished_ && now > start + grace)) return false;
    if (now < last_told_ + grace) return true;
    last_told_ = now;
    fraction_ = fraction;
  }
  on_news_();
  return true;
}

void Cooker::cook(const Wish& wish) try {
  const Clock::time_point start = Clock::now();
  const auto check_file = [&](const fs::path& file) {
    sandbox_.check(file);
    const std::scoped_lock lock(mutex_);
    files_[file] = time_of(file);
  };
  graph_.set_text(wish.text);
  CookResult result;
  if (!graph_.nodes().empty())
    result = graph_.cook(
        {[&](float done) { return hear_progress(done, start); }, wish.node, check_file});
  const std::chrono::duration<double> spent = Clock::now() - start;
  // Only this thread writes the model, so it may read that without the lock.
  auto model = std::make_shared<Model>(model_->serial() + 1, wish.node, std::move(result.detail));

  const std::scoped_lock lock(mutex_);
  earlier_model_ = std::exchange(model_, std::move(model));
  is_cooking_ = false;
  failure_ = nullptr;
  warnings_ = std::move(result.warnings);
  total_seconds_ = spent.count();
  cooked_.clear();
  for (const NodeTime& node : result.nodes) {
    if (!node.was_cooked) continue;
    seconds_[node.name] = node.seconds;
    cooked_.push_back(node.name);
  }
} catch (const std::exception& error) {
  const auto* own = dynamic_cast<const Error*>(&error);
  const std::scoped_lock lock(mutex_);
  is_cooking_ = false;
  if (!own || own->code() != ErrorCode::cancelled) failure_ = failure_of(error);
}

Json Cooker::describe() const {
  const std::scoped_lock lock(mutex_);
  return {{"isBusy", is_cooking_ || is_wished_},
          {"fraction", fraction_},
          {"failure", failure_},
          {"warnings", warnings_},
          {"seconds", total_seconds_},
          {"secondsByNode", seconds_},
          {"cooked", cooked_},
          {"model", model_->summary()}};
}

std::shared_ptr<const Model> Cooker::model(std::uint64_t serial) const {
  const std::scoped_lock lock(mutex_);
  if (model_->serial() == serial) return model_;
  if (earlier_model_ && earlier_model_->serial() == serial) return earlier_model_;
  throw Error(ErrorCode::stale_handle, "that model has been replaced");
}

}  // namespace kiln::editor
