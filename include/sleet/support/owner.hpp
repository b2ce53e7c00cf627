#pragma once

#include <cstddef>
#include <utility>

namespace sleet::detail {

/// Owns objects of any types, and destroys the newest first. Like `list`, it is here to save compile time.
class owner {
public:
    owner() = default;
    owner(const owner&) = delete;
    owner& operator=(const owner&) = delete;
    ~owner() { clear(); }

    template <class T, class... Arguments>
    T& make(Arguments&&... arguments) {
        auto* const made = new holder<T>(std::forward<Arguments>(arguments)...);
        made->older = std::exchange(newest_, made);
        made->destroy = &destroy<T>;
        return made->object;
    }

    /// The newest object of exactly this type, or null.
    template <class T>
    [[nodiscard]] T* find() const {
        for (entry* at = newest_; at != nullptr; at = at->older) {
            if (at->type == &type_tag<T>) return &static_cast<holder<T>*>(at)->object;
        }
        return nullptr;
    }

    [[gnu::noinline]] void clear() {
        while (newest_ != nullptr) {
            entry* const last = std::exchange(newest_, newest_->older);
            last->destroy(last);
        }
    }

private:
    template <class T>
    static inline char type_tag = 0; // Not const, so that no linker folds two of them.

    struct entry {
        const char* type;
        entry* older = nullptr;
        void (*destroy)(entry*) = nullptr;
    };

    template <class T>
    struct holder : entry {
        template <class... Arguments>
        explicit holder(Arguments&&... arguments)
            : entry{&type_tag<T>}, object(std::forward<Arguments>(arguments)...) {}
        T object;
    };

    template <class T>
    static void destroy(entry* held) {
        delete static_cast<holder<T>*>(held);
    }

    entry* newest_ = nullptr;
};

} // namespace sleet::detail
