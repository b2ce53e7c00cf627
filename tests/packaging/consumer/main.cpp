#include <sleet/sleet.hpp>

sleet::config three_tasks();

struct Spout {
    std::size_t index = 0;

    sleet::task<> run(auto& ctx) {
        index = ctx.task_index();
        co_return;
    }
};

int main() { // NOLINT(bugprone-exception-escape)
    const auto job = sleet::run<sleet::topology<sleet::spout<"spout", Spout>>>(three_tasks());
    return job.instances<"spout">().back().index == 2 ? 0 : 1;
}
