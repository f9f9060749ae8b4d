// What carries a dependency from a consume read, and what does not.
#include <atomic>
#include <thread>

#include "scenario.h"

using std::atomic;
using std::jthread;
using enum std::memory_order;

namespace {

struct Message {
  int text[2];
  atomic<int> stamp;
};

Message message;
atomic<Message*> mailbox;

// Runs `use` on the message if it has arrived.
void receive(auto use) {
  jthread sender([] {
    message.text[0] = message.text[1] = 1;
    message.stamp.store(1, relaxed);
    mailbox.store(&message, release);
  });
  if (Message* received = mailbox.load(consume)) use(received);
}

[[gnu::noinline]] Message* same(int, Message* pointer) { return pointer; }

}  // namespace

SCENARIO(through_a_call, verified, data_race) {
  receive([bug](Message* received) { assert(same(received->text[0], bug ? &message : received)->text[1] == 1); });
}

SCENARIO(through_memory_and_a_copy, verified, data_race) {
  receive([bug](Message* received) {
    static struct {
      Message *first, *second;
    } kept, copy;
    kept = {received, &message};
    memcpy(&copy, &kept, sizeof kept);
    assert((bug ? copy.second : copy.first)->text[0] == 1);
  });
}

SCENARIO(through_arithmetic_but_not_a_condition, verified, data_race) {
  receive([bug](Message* received) {
    const long zero = bug ? (received == &message ? 0 : 1) : received - &message;
    assert(message.text[zero] == 1);
  });
}

SCENARIO(not_past_kill_dependency, verified, data_race) {
  receive([bug](Message* received) { assert((bug ? std::kill_dependency(received) : received)->text[0] == 1); });
}

SCENARIO(to_an_atomic, verified, assertion) {
  receive([bug](Message* received) { assert((bug ? message : *received).stamp.load(relaxed) == 1); });
}

SCENARIO(a_release_publishes_what_was_consumed, verified, data_race) {
  atomic<bool> passed_on{false};
  jthread third([&] {
    if (passed_on.load(acquire)) assert(message.text[0] == 1);
  });
  receive([&](Message*) { passed_on.store(true, bug ? relaxed : release); });
}
