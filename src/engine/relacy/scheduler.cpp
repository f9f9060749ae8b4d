// Drives Relacy's schedulers without its fibers. A thread is blocked whenever its announced operation cannot run.
#include "engine/relacy/scheduler.h"

#include <relacy/thread_local_ctx.hpp>  // The scheduler headers need it and do not include it.

#include <relacy/context_bound_scheduler.hpp>
#include <relacy/full_search_scheduler.hpp>
#include <relacy/random_scheduler.hpp>

namespace ordo::engine::relacy {
namespace {

// What a scheduler keeps references to, as a base class so that it is built first.
template <class Base>
struct Surroundings {
  rl::test_params parameters;
  typename Base::shared_context_t shared;
};

template <template <rl::thread_id_t> class Search, int Width>
class Adapter final : public Scheduler, Surroundings<Search<Width>>, Search<Width> {
  static constexpr bool is_tree = !std::is_same_v<Search<Width>, rl::random_scheduler<Width>>;

 public:
  explicit Adapter(int context_bound) : Search<Width>(this->parameters, this->shared, Width - 1) {
    this->parameters.context_bound = context_bound;
  }

  void begin(std::uint32_t seed) override {
    this->running_threads.clear();  // Relacy expects every thread of the last execution to have finished.
    this->iteration_begin(seed);
  }

  bool advance() override {
    if constexpr (is_tree) {
      this->stree_.resize(this->stree_depth_);
      return !this->iteration_end();
    }
    return true;
  }

  void block(ThreadId thread) override { this->block_thread(thread, false); }
  void unblock(ThreadId thread) override { this->unblock_thread(thread); }

  ThreadId pick(ThreadId last, bool yields) override {
    if constexpr (is_tree) {
      if (this->running_threads_count == 0) this->purge_blocked_threads();  // Those left have all yielded.
    }
    this->thread_ = &this->threads_[last];
    rl::unpark_reason reason{};
    return this->schedule(reason, yields);
  }

  unsigned below(unsigned limit) override { return this->rand(limit, rl::sched_type_user); }

  bool retracing() const override {
    if constexpr (is_tree) return this->stree_depth_ < this->stree_.size();
    return false;
  }
};

template <int Width>
std::unique_ptr<Scheduler> make(RelacySearch search, int bound) {
  if (search == RelacySearch::random) return std::make_unique<Adapter<rl::random_scheduler, Width>>(bound);
  if (search == RelacySearch::full) return std::make_unique<Adapter<rl::full_search_scheduler, Width>>(bound);
  return std::make_unique<Adapter<rl::context_bound_scheduler, Width>>(bound);
}

}  // namespace

std::unique_ptr<Scheduler> make_scheduler(RelacySearch search, int context_bound, int width) {
  return width == narrow ? make<narrow>(search, context_bound) : make<max_threads>(search, context_bound);
}

}  // namespace ordo::engine::relacy
