#pragma once

#include <sleet/support/join.hpp>
#include <sleet/support/text.hpp>

#include <cstddef>
#include <exception>
#include <stdexcept>
#include <string>
#include <string_view>

namespace sleet {
namespace detail {

/// An error after which a component cannot go on, so `skip_errors` does not apply.
struct broken_state : std::runtime_error {
    using std::runtime_error::runtime_error;
};

} // namespace detail

/// A component's exception, as `job.wait()` throws it. The original is nested: see `std::rethrow_if_nested`.
class task_error : public std::runtime_error, public std::nested_exception {
public:
    /// Wraps the exception that is being handled. `component` must outlive the error, as a topology's names do.
    task_error(std::string_view component, std::size_t task_index)
        : std::runtime_error(detail::join({component, " task ", detail::decimal{task_index}, ": ", current_message()})),
          component_(component), task_index_(task_index) {}

    [[nodiscard]] std::string_view component() const { return component_; }
    [[nodiscard]] std::size_t task_index() const { return task_index_; }

    /// The text of the exception that is being handled.
    static std::string current_message() {
        try {
            throw;
        } catch (const std::exception& error) {
            return error.what();
        } catch (const char* text) {
            return text;
        } catch (const std::string& text) {
            return text;
        } catch (...) {
            return "an exception that is not a std::exception";
        }
    }

private:
    std::string_view component_;
    std::size_t task_index_;
};

} // namespace sleet
