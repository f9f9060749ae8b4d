// The parts of std::list and of the ordered containers that are compiled into the library, with what they touch.
#include <list>
#include <map>

#include "runtime/library/library.h"
#include "runtime/memory.h"

namespace ordo::runtime {

namespace {

using ListNode = std::__detail::_List_node_base;
using TreeNode = std::_Rb_tree_node_base;

// The links change at once, which a loop's fingerprint cannot follow.
void will_relink(std::initializer_list<ListNode**> links) {
  for (ListNode** link : links) will_write(link, sizeof *link);
  run.current->loops.note_effect();
}

// Walking a tree reads it, and rebalancing may write any node: both are counted against the tree's header.
void will_walk(const TreeNode* node) {
  const auto is_header = [](const TreeNode* n) {
    return n->_M_parent == nullptr || (n->_M_color == std::_S_red && n->_M_parent->_M_parent == n);
  };
  for (will_read(node, sizeof *node); !is_header(node); will_read(node, sizeof *node)) node = node->_M_parent;
}

void will_rebalance(TreeNode* node, TreeNode& header) {
  will_write(node, sizeof *node);
  will_write(&header, sizeof header);
  run.current->loops.note_effect();
}

}  // namespace

void bind_containers(Bindings& bindings) {
  bindings.add("_ZNSt8__detail15_List_node_base7_M_hookEPS0_", [](ListNode* node, ListNode* before) {
    will_relink({&node->_M_next, &node->_M_prev, &before->_M_prev, &before->_M_prev->_M_next});
    node->_M_hook(before);
  });
  bindings.add("_ZNSt8__detail15_List_node_base9_M_unhookEv", [](ListNode* node) {
    will_read(node, sizeof *node);
    will_relink({&node->_M_prev->_M_next, &node->_M_next->_M_prev});
    node->_M_unhook();
  });
  bindings.add("_ZNSt8__detail15_List_node_base11_M_transferEPS0_S1_",
               [](ListNode* before, ListNode* first, ListNode* last) {
                 will_relink({&before->_M_prev, &first->_M_prev, &last->_M_prev, &before->_M_prev->_M_next,
                              &first->_M_prev->_M_next, &last->_M_prev->_M_next});
                 before->_M_transfer(first, last);
               });
  bindings.add("_ZNSt8__detail15_List_node_base10_M_reverseEv", [](ListNode* head) {
    ListNode* node = head;
    do {
      will_relink({&node->_M_next, &node->_M_prev});
    } while ((node = node->_M_next) != head);
    head->_M_reverse();
  });
  bindings.add("_ZNSt8__detail15_List_node_base4swapERS0_S1_", [](ListNode& first, ListNode& second) {
    for (ListNode* head : {&first, &second}) {
      will_relink({&head->_M_next, &head->_M_prev, &head->_M_next->_M_prev, &head->_M_prev->_M_next});
    }
    ListNode::swap(first, second);
  });

  bindings.add({"_ZSt18_Rb_tree_incrementPSt18_Rb_tree_node_base", "_ZSt18_Rb_tree_incrementPKSt18_Rb_tree_node_base"},
               [](TreeNode* node) {
                 will_walk(node);
                 return std::_Rb_tree_increment(node);
               });
  bindings.add({"_ZSt18_Rb_tree_decrementPSt18_Rb_tree_node_base", "_ZSt18_Rb_tree_decrementPKSt18_Rb_tree_node_base"},
               [](TreeNode* node) {
                 will_walk(node);
                 return std::_Rb_tree_decrement(node);
               });
  bindings.add("_ZSt29_Rb_tree_insert_and_rebalancebPSt18_Rb_tree_node_baseS0_RS_",
               [](bool left, TreeNode* node, TreeNode* parent, TreeNode& header) {
                 will_rebalance(node, header);
                 std::_Rb_tree_insert_and_rebalance(left, node, parent, header);
               });
  bindings.add("_ZSt28_Rb_tree_rebalance_for_erasePSt18_Rb_tree_node_baseRS_", [](TreeNode* node, TreeNode& header) {
    will_rebalance(node, header);
    return std::_Rb_tree_rebalance_for_erase(node, header);
  });
}

}  // namespace ordo::runtime
