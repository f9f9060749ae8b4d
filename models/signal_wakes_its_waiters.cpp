// No raise is lost, a waiter sees what came before it, and each kind of reset lets the right waiters through.
#include <cassert>
#include <chrono>
#include <memory>
#include <thread>

#include <ordo/signal.h>

#include "choose.h"

namespace {

// An automatic signal is a baton: each raise lets exactly one of two waiters through.
void one_waiter_at_a_time() {
  ordo::Signal baton;
  int passes = 0;
  const auto pass = [&] {
    baton.wait();
    ++passes;
    baton.raise();
  };
  std::jthread first(pass), second(pass);
  passes = 10;
  baton.raise();
  first.join();
  second.join();
  assert(passes == 12 && baton.try_wait() && !baton.try_wait());
}

void every_waiter_at_once() {
  ordo::Signal gate(ordo::Signal::Reset::manual);
  int payload = 0;
  const auto pass = [&] {
    gate.wait();
    assert(payload == 7);
  };
  std::jthread first(pass), second(pass);
  payload = 7;
  gate.raise();
  first.join();
  second.join();
  assert(gate.try_wait());
  gate.clear();
  assert(!gate.try_wait());
}

// A wait that times out takes nothing, and one that succeeds may destroy the signal.
void timeout_then_destroy() {
  auto signal = std::make_unique<ordo::Signal>();
  int payload = 0;
  const std::jthread raiser([&payload, &target = *signal] {
    payload = 7;
    target.raise();
  });
  if (!signal->wait_for(std::chrono::microseconds(20))) signal->wait();
  signal.reset();
  assert(payload == 7);
}

}  // namespace

int main() { models::choose(one_waiter_at_a_time, every_waiter_at_once, timeout_then_destroy); }
