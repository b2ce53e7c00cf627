// Intrusive lists that hand objects to a single consumer. An object is in at most one of them, through its `link`.
#pragma once

#include <atomic>
#include <utility>

namespace sleet::detail {

/// First in, first out, on one thread.
template <class Node>
class queue {
public:
    [[nodiscard]] bool empty() const { return head_ == nullptr; }

    void push(Node& node) {
        node.link = nullptr;
        (head_ == nullptr ? head_ : tail_->link) = &node;
        tail_ = &node;
    }

    Node* pop() { return head_ == nullptr ? nullptr : std::exchange(head_, head_->link); }

private:
    Node* head_ = nullptr;
    Node* tail_ = nullptr;
};

/// Any thread posts, and one collects.
template <class Node>
class mailbox {
public:
    /// Release: pairs with the acquire in `collect`, and hands the node over.
    void post(Node& node) {
        node.link = newest_.load(std::memory_order_relaxed);
        while (!newest_.compare_exchange_weak(node.link, &node, std::memory_order_release, std::memory_order_relaxed)) {
        }
    }

    /// A hint only, so relaxed.
    [[nodiscard]] bool empty() const { return newest_.load(std::memory_order_relaxed) == nullptr; }

    /// Appends what was posted, oldest first. The relaxed test may miss a post, unless the poster has signalled since.
    void collect(queue<Node>& into) {
        if (empty()) return;
        Node* oldest = nullptr;
        for (Node* node = newest_.exchange(nullptr, std::memory_order_acquire); node != nullptr;) {
            node = std::exchange(node->link, std::exchange(oldest, node));
        }
        while (oldest != nullptr) into.push(*std::exchange(oldest, oldest->link));
    }

private:
    std::atomic<Node*> newest_{nullptr};
};

} // namespace sleet::detail
