// The scenarios of the job system and the thread pool.
#include <array>
#include <deque>
#include <stdexcept>
#include <thread>
#include <vector>

#include <ordo/job_system.h>
#include <ordo/thread_pool.h>

#include "scenarios.h"
#include "workload.h"

namespace ordo::stress {
namespace {

// Some tasks start late, which gives whatever ought to wait for them a chance to run first.
auto task_for(Frame& frame, int stage, std::size_t item, Random& random) {
  return [&frame, stage, item, late = random.one_in(10)] {
    if (late) std::this_thread::sleep_for(std::chrono::microseconds(20));
    frame.run(stage, item);
  };
}

// Two frames, and the lists that draw them in one of four ways.
class Owner {
 public:
  explicit Owner(Random& random) : random_(random.fork()), frames_{Frame(random), Frame(random)} {}

  void submit(JobSystem& system) {
    switch (random_.between(0, 3)) {
      case 0:
        return submit_with_barriers(system);
      case 1:
        return submit_overlapped(system);
      case 2:
        return submit_chained(system);
      default:
        return submit_nested(system);
    }
  }

  // Waits, polls or destroys, newest list first.
  void finish() {
    for (; !lists_.empty(); lists_.pop_back()) {
      if (random_.one_in(3)) lists_.back().wait();
      if (random_.one_in(2)) continue;
      while (!lists_.back().poll()) std::this_thread::yield();
    }
    for (const Frame& frame : frames_) frame.require_complete();
  }

 private:
  JobList& new_list() {
    return lists_.emplace_back(random_.one_in(4) ? JobList::Statistics::on : JobList::Statistics::off);
  }

  SubmitOptions random_options() {
    return {static_cast<Priority>(random_.between(0, 2)),
            random_.one_in(2) ? all_threads : static_cast<unsigned>(random_.between(0, 3))};
  }

  // Sync points that are not needed must do no harm.
  void add_stage(JobList& list, Frame& frame, int stage, bool spare_barriers) {
    for (std::size_t item = 0; item < frame.items(stage); ++item) {
      list.add(task_for(frame, stage, item, random_));
      if (spare_barriers && random_.one_in(12)) list.barrier();
    }
  }

  void submit_with_barriers(JobSystem& system) {
    for (Frame& frame : frames_) {
      JobList& list = new_list();
      for (int stage = 0; stage < Frame::stages; ++stage) {
        add_stage(list, frame, stage, true);
        list.barrier();
      }
      random_.one_in(3) ? system.run(list, random_options()) : system.submit(list, random_options());
    }
  }

  // Each frame's stage lies between the other's signal and synchronize, so it overlaps both its neighbours.
  void submit_overlapped(JobSystem& system) {
    JobList& list = new_list();
    list.signal();
    for (int stage = 0; stage < Frame::stages; ++stage) {
      for (Frame& frame : frames_) {
        add_stage(list, frame, stage, false);
        list.synchronize();
        list.signal();
      }
    }
    system.submit(list, random_options());
  }

  void submit_chained(JobSystem& system) {
    std::array<const JobList*, 2> previous{};
    for (int stage = 0; stage < Frame::stages; ++stage) {
      for (std::size_t i = 0; i < frames_.size(); ++i) {
        SubmitOptions options = random_options();
        if (previous[i]) options.after.push_back(previous[i]);
        if (previous[1 - i] && random_.one_in(3)) options.after.push_back(previous[1 - i]);
        JobList& list = new_list();
        add_stage(list, frames_[i], stage, true);
        system.submit(list, options);
        previous[i] = &list;
        random_.dawdle();
      }
    }
  }

  void submit_nested(JobSystem& system) {
    JobList& list = new_list();
    for (Frame& frame : frames_) {
      const LoopOptions options{.priority = random_options().priority, .grain = std::size_t(random_.between(1, 4))};
      list.add([&system, &frame, options] {
        for (int stage = 0; stage < Frame::stages; ++stage) {
          system.parallel_for(0U, frame.items(stage), [&](std::size_t item) { frame.run(stage, item); }, options);
        }
      });
    }
    system.submit(list, random_options());
  }

  Random random_;
  std::array<Frame, 2> frames_;
  std::deque<JobList> lists_;
};

}  // namespace

void schedules(Random& random) {
  const auto renderer = raster::make_renderer(random_renderer_options(random));
  raster::Image image;
  for (int frames = random.between(1, 3); frames > 0; --frames) {
    const raster::Scene scene = random_scene(random);
    const raster::View view = random_view(random);
    renderer->render(scene, view, image);
    require_serial_picture(scene, view, image);
    random.dawdle();
  }
}

void job_lists(Random& random) {
  std::deque<Owner> owners;
  for (int count = random.between(1, 3); count > 0; --count) owners.emplace_back(random);
  const unsigned workers = random_thread_count(random) - 1;
  const Tuning tuning = random_tuning(random);
  std::deque<Owner*> unfinished;
  {
    JobSystem system(workers, tuning);
    std::vector<std::jthread> threads;
    for (Owner& owner : owners) {
      const bool finishes = random.one_in(2);
      if (!finishes) unfinished.push_back(&owner);
      threads.emplace_back([&system, &owner, finishes] {
        owner.submit(system);
        if (finishes) owner.finish();
      });
    }
    if (random.one_in(3)) system.wait_all();
    threads.clear();
    random.dawdle();
  }
  for (Owner* owner : unfinished) owner->finish();
}

void thread_pool(Random& random) {
  Frame frame(random);
  const int last = Frame::stages - 1;
  {
    const unsigned thread_count = random_thread_count(random);
    ThreadPool pool(thread_count, random_tuning(random));
    for (int stage = 0; stage < last; ++stage) {
      for (std::size_t item = 0; item < frame.items(stage); ++item) {
        pool.enqueue(task_for(frame, stage, item, random));
      }
      random.dawdle();
      pool.wait_all();
    }

    // A tile that the pool refuses is drawn by whoever offered it, so each is drawn once however the race ends.
    const std::size_t producers = random.between(1, 3);
    std::vector<std::jthread> threads;
    for (std::size_t first = 0; first < producers; ++first) {
      threads.emplace_back([&, first, own = random.fork()]() mutable {
        for (std::size_t tile = first; tile < frame.items(last); tile += producers) {
          own.dawdle();
          try {
            pool.enqueue(task_for(frame, last, tile, own));
          } catch (const std::runtime_error&) {
            frame.run(last, tile);
          }
        }
      });
    }
    random.dawdle();
    if (random.one_in(2)) pool.stop();
  }
  frame.require_complete();
}

}  // namespace ordo::stress
