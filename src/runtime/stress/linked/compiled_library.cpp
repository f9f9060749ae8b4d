// Tells ThreadSanitizer what the compiled part of the C++ library does to lists, trees and exceptions.
// The linker sends the program's calls here.
#include <pthread.h>

#include <initializer_list>

#include "runtime/stress/linked/round.h"

extern "C" {
void __tsan_write8(const void* address);
int __interceptor_pthread_mutex_lock(pthread_mutex_t*);
int __interceptor_pthread_mutex_unlock(pthread_mutex_t*);
}

namespace ordo::stress {

struct ListNode {
  ListNode* next;
  ListNode* previous;
};

struct TreeNode {
  long colour;
  TreeNode* parent;
  TreeNode* left;
  TreeNode* right;
};

struct FutureResult {
  void* virtual_functions;
  void* exception;
};

namespace {

void writes(void* caller, std::initializer_list<const void*> links) {
  const CalledFrom from(caller);
  for (const void* link : links) __tsan_write8(link);
}

constinit pthread_mutex_t exception_lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;

// An exception's reference count is out of ThreadSanitizer's sight, so its owners let go of it under a visible lock.
template <class... Arguments>
void drop_exception(void (*real)(Arguments...), Arguments... arguments) {
  struct Lock {
    Lock() { __interceptor_pthread_mutex_lock(&exception_lock); }
    ~Lock() { __interceptor_pthread_mutex_unlock(&exception_lock); }
  } const lock;
  real(arguments...);
}

}  // namespace

#define ORDO_WRAP(Result, name, symbol, ...)                 \
  Result real_##name(__VA_ARGS__) __asm__("__real_" symbol); \
  Result name(__VA_ARGS__) __asm__("__wrap_" symbol);        \
  Result name(__VA_ARGS__)
#define ORDO_CALLER __builtin_return_address(0)

ORDO_WRAP(void, hook, "_ZNSt8__detail15_List_node_base7_M_hookEPS0_", ListNode* node, ListNode* position) {
  writes(ORDO_CALLER, {&position->previous, &position->previous->next});
  real_hook(node, position);
}

ORDO_WRAP(void, unhook, "_ZNSt8__detail15_List_node_base9_M_unhookEv", ListNode* node) {
  writes(ORDO_CALLER, {&node->previous->next, &node->next->previous});
  real_unhook(node);
}

ORDO_WRAP(void, reverse, "_ZNSt8__detail15_List_node_base10_M_reverseEv", ListNode* head) {
  writes(ORDO_CALLER, {&head->next, &head->previous});
  real_reverse(head);
}

ORDO_WRAP(void, transfer, "_ZNSt8__detail15_List_node_base11_M_transferEPS0_S1_", ListNode* position, ListNode* first,
          ListNode* last) {
  if (position != last) writes(ORDO_CALLER, {&position->previous->next, &first->previous->next, &last->previous->next});
  real_transfer(position, first, last);
}

ORDO_WRAP(void, insert, "_ZSt29_Rb_tree_insert_and_rebalancebPSt18_Rb_tree_node_baseS0_RS_", bool left, TreeNode* node,
          TreeNode* parent, TreeNode* header) {
  writes(ORDO_CALLER, {left ? &parent->left : &parent->right});
  real_insert(left, node, parent, header);
}

ORDO_WRAP(void, end_catch, "__cxa_end_catch") { drop_exception(real_end_catch); }

ORDO_WRAP(void, release, "_ZNSt15__exception_ptr13exception_ptr10_M_releaseEv", void* pointer) {
  drop_exception(real_release, pointer);
}

// A future's result lets go of its exception within the library.
ORDO_WRAP(void, destroy_result, "_ZNSt13__future_base12_Result_baseD2Ev", FutureResult* result) {
  result->exception != nullptr ? drop_exception(real_destroy_result, result) : real_destroy_result(result);
}

}  // namespace ordo::stress
