// The parts of libstdc++'s trees, lists and hash tables that its headers only declare.
#include <list>
#include <map>
#include <unordered_map>

namespace {

using TreeNode = std::_Rb_tree_node_base;
// Selects a child, so that each algorithm is written once for both of its mirror images.
using Side = TreeNode *TreeNode::*;
constexpr Side LEFT = &TreeNode::_M_left;
constexpr Side RIGHT = &TreeNode::_M_right;

Side get_opposite(Side side) { return side == LEFT ? RIGHT : LEFT; }
bool is_red(const TreeNode *node) { return node && node->_M_color == std::_S_red; }

TreeNode *find_extreme(TreeNode *node, Side side) {
    while (node->*side) node = node->*side;
    return node;
}

// The header is red and is the parent of the root. Its own parent is the root, and its children are the extremes.
bool is_header(const TreeNode *node) { return is_red(node) && (!node->_M_parent || node->_M_parent->_M_parent == node); }

TreeNode *find_neighbor(TreeNode *node, Side side) {
    if (is_header(node)) return node->*get_opposite(side);
    if (node->*side) return find_extreme(node->*side, get_opposite(side));
    while (!is_header(node->_M_parent) && node == node->_M_parent->*side) node = node->_M_parent;
    return node->_M_parent;
}

// The pointer through which `node` is reached from above.
TreeNode *&get_link(TreeNode *node, TreeNode &header) {
    TreeNode *parent = node->_M_parent;
    return parent == &header ? header._M_parent : parent->_M_left == node ? parent->_M_left : parent->_M_right;
}

void replace_subtree(TreeNode *node, TreeNode *replacement, TreeNode &header) {
    get_link(node, header) = replacement;
    if (replacement) replacement->_M_parent = node->_M_parent;
}

void set_child(TreeNode *parent, Side side, TreeNode *child) {
    parent->*side = child;
    if (child) child->_M_parent = parent;
}

// Moves `node` down to `side`.
void rotate_subtree(TreeNode *node, Side side, TreeNode &header) {
    TreeNode *pivot = node->*get_opposite(side);
    replace_subtree(node, pivot, header);
    set_child(node, get_opposite(side), pivot->*side);
    set_child(pivot, side, node);
}

// Restores the invariants after the paths through `node`, a child of `parent` that may be null, lost a black node.
void restore_black_height(TreeNode *node, TreeNode *parent, TreeNode &header) {
    while (parent != &header && !is_red(node)) {
        Side side = parent->_M_left == node ? LEFT : RIGHT;
        Side other = get_opposite(side);
        if (is_red(parent->*other)) {
            std::swap(parent->_M_color, (parent->*other)->_M_color);
            rotate_subtree(parent, side, header);
        }
        TreeNode *sibling = parent->*other;
        if (!is_red(sibling->_M_left) && !is_red(sibling->_M_right)) {
            sibling->_M_color = std::_S_red;
            node = parent;
            parent = parent->_M_parent;
            continue;
        }
        if (!is_red(sibling->*other)) {
            std::swap(sibling->_M_color, (sibling->*side)->_M_color);
            rotate_subtree(sibling, other, header);
            sibling = parent->*other;
        }
        std::swap(sibling->_M_color, parent->_M_color);
        (sibling->*other)->_M_color = std::_S_black;
        return rotate_subtree(parent, side, header);
    }
    if (node) node->_M_color = std::_S_black;
}

bool is_prime(std::size_t number) {
    for (std::size_t divisor = 2; divisor * divisor <= number; divisor++) {
        if (number % divisor == 0) return false;
    }
    return number > 1;
}

} // namespace

namespace std {

TreeNode *_Rb_tree_increment(TreeNode *node) noexcept { return find_neighbor(node, RIGHT); }
TreeNode *_Rb_tree_decrement(TreeNode *node) noexcept { return find_neighbor(node, LEFT); }
const TreeNode *_Rb_tree_increment(const TreeNode *node) noexcept { return find_neighbor(const_cast<TreeNode *>(node), RIGHT); }
const TreeNode *_Rb_tree_decrement(const TreeNode *node) noexcept { return find_neighbor(const_cast<TreeNode *>(node), LEFT); }

void _Rb_tree_insert_and_rebalance(bool is_left, TreeNode *node, TreeNode *parent, TreeNode &header) noexcept {
    *node = {_S_red, parent, nullptr, nullptr};
    if (parent == &header) {
        header._M_parent = header._M_left = header._M_right = node;
    } else {
        Side side = is_left ? LEFT : RIGHT;
        parent->*side = node;
        if (header.*side == parent) header.*side = node;
    }
    while (node != header._M_parent && is_red(node->_M_parent)) {
        parent = node->_M_parent;
        TreeNode *grandparent = parent->_M_parent;
        Side side = grandparent->_M_left == parent ? LEFT : RIGHT;
        Side other = get_opposite(side);
        grandparent->_M_color = _S_red;
        if (is_red(grandparent->*other)) {
            parent->_M_color = (grandparent->*other)->_M_color = _S_black;
            node = grandparent;
            continue;
        }
        if (parent->*other == node) rotate_subtree(parent, side, header);
        (grandparent->*side)->_M_color = _S_black;
        rotate_subtree(grandparent, other, header);
        break;
    }
    header._M_parent->_M_color = _S_black;
}

TreeNode *_Rb_tree_rebalance_for_erase(TreeNode *const node, TreeNode &header) noexcept {
    // A node with two children is replaced by its successor, which has at most one.
    TreeNode *removed = node->_M_left && node->_M_right ? find_extreme(node->_M_right, LEFT) : node;
    TreeNode *child = removed->_M_left ? removed->_M_left : removed->_M_right;
    TreeNode *parent = removed->_M_parent == node ? removed : removed->_M_parent;
    bool was_red = is_red(removed);
    replace_subtree(removed, child, header);
    if (removed != node) {
        replace_subtree(node, removed, header);
        set_child(removed, LEFT, node->_M_left);
        set_child(removed, RIGHT, node->_M_right);
        removed->_M_color = node->_M_color;
    }
    if (!was_red) restore_black_height(child, parent, header);
    for (Side side : {LEFT, RIGHT}) {
        if (header.*side == node) header.*side = header._M_parent ? find_extreme(header._M_parent, side) : &header;
    }
    return node;
}

// 64-bit FNV-1a.
size_t _Hash_bytes(const void *bytes, size_t length, size_t seed) {
    for (size_t index = 0; index < length; index++) {
        seed = (seed ^ static_cast<const unsigned char *>(bytes)[index]) * 0x100000001b3;
    }
    return seed;
}

namespace __detail {

void _List_node_base::_M_hook(_List_node_base *const next) noexcept {
    _M_next = next;
    _M_prev = next->_M_prev;
    _M_prev->_M_next = next->_M_prev = this;
}

void _List_node_base::_M_unhook() noexcept {
    _M_prev->_M_next = _M_next;
    _M_next->_M_prev = _M_prev;
}

void _List_node_base::_M_transfer(_List_node_base *const first, _List_node_base *const end) noexcept {
    if (this == end || first == end) return;
    _List_node_base *last = end->_M_prev;
    first->_M_prev->_M_next = end;
    end->_M_prev = first->_M_prev;
    first->_M_prev = _M_prev;
    _M_prev->_M_next = first;
    last->_M_next = this;
    _M_prev = last;
}

void _List_node_base::_M_reverse() noexcept {
    _List_node_base *node = this;
    do {
        std::swap(node->_M_next, node->_M_prev);
        node = node->_M_prev;
    } while (node != this);
}

void _List_node_base::swap(_List_node_base &left, _List_node_base &right) noexcept {
    _List_node_base held;
    held._M_next = held._M_prev = &held;
    held._M_transfer(left._M_next, &left);
    left._M_transfer(right._M_next, &right);
    right._M_transfer(held._M_next, &held);
}

size_t _Prime_rehash_policy::_M_next_bkt(size_t count) const {
    if (count == 0) return 1;
    while (!is_prime(count)) count++;
    _M_next_resize = count * static_cast<double>(_M_max_load_factor);
    return count;
}

pair<bool, size_t> _Prime_rehash_policy::_M_need_rehash(size_t bucket_count, size_t size, size_t insert_count) const {
    if (size + insert_count <= _M_next_resize) return {false, 0};
    // The first allocation has 13 buckets, as in libstdc++, on which the order of iteration depends.
    double required_count = max<size_t>(size + insert_count, _M_next_resize ? 0 : 11) / static_cast<double>(_M_max_load_factor);
    if (required_count >= bucket_count) return {true, _M_next_bkt(max<size_t>(required_count + 1, 2 * bucket_count))};
    _M_next_resize = bucket_count * static_cast<double>(_M_max_load_factor);
    return {false, 0};
}

} // namespace __detail
} // namespace std
