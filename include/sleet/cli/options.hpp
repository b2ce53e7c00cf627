// Reads Storm's command line.
#pragma once

#include <sleet/storm_yaml.hpp>
#include <sleet/ui.hpp>

#include <cstddef>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace sleet {

/// A mistake on the command line, for which `main` returns 2. A program's own callback may throw it too.
class usage_error : public std::invalid_argument {
public:
    using std::invalid_argument::invalid_argument;
};

namespace detail {

inline constexpr std::string_view help_text = R"(
Verbs:
  run [OPTIONS]          Run the job. This is the default.
  plan [OPTIONS]         Print its workers, executors and tasks. --json is for scripts.
  dot [OPTIONS]          Print its graph for Graphviz.
  flux [OPTIONS]         Print the Flux YAML that runs it on Apache Storm.
  multilang              Be one task there. Storm starts this.
  list                   Print this user's running jobs.
  top NAME               Show a running job's metrics.
  rebalance NAME [-w SECONDS] [-n WORKERS] [-e COMPONENT=N]...
                         Move its tasks, after pausing its spouts for SECONDS.
  deactivate NAME        Pause its spouts.
  activate NAME          Resume them.
  kill NAME [-w SECONDS] Pause its spouts for SECONDS, then drain and end it. A second kill aborts.

Options:
  --name NAME            The job's name. The default is the program's.
  -n WORKERS             How many workers.
  -e COMPONENT=N         How many executors a component has.
  -t COMPONENT=N         How many tasks it has.
  -c KEY=VALUE           Any setting.
  --config FILE          A storm.yaml.
  --ui [PORT]            Serve the live page. The default port is 8080, and 0 takes any.
  --ui-address ADDRESS   Listen there instead of on 127.0.0.1.
  -h, --help             Print this.
  --                     Pass the rest to the program.

Ctrl-C or SIGTERM drains the job, and a second one aborts it.
The exit status is 0, or 1 for a failure, 2 for a wrong argument and 130 after an abort.
)";

inline constexpr std::string_view local_verbs[] = {"run", "plan", "dot", "flux", "multilang"};
inline constexpr std::string_view remote_verbs[] = {"list", "top", "rebalance", "activate", "deactivate", "kill"};

struct command {
    std::string verb = "run";
    std::optional<std::string> name;
    config settings;
    bool wants_help = false;
    bool wants_json = false;
    std::optional<ui_options> page;
    http::form fields;            ///< For a job in another process.
    std::vector<std::string> own; ///< The program's arguments.

    [[nodiscard]] bool is_remote() const { return position(remote_verbs, verb) != missing; }
};

class command_reader {
public:
    explicit command_reader(std::span<const std::string> arguments) : rest_(arguments) {}

    command read() && {
        if (!rest_.empty() && is_verb(rest_[0])) made_.verb = take();
        while (!rest_.empty()) {
            argument_ = take();
            if (argument_ == "--") break;
            if (is("-h") || is("--help")) made_.wants_help = true;
            else if (made_.is_remote()) read_remote();
            else read_local();
        }
        if (made_.is_remote())
            for (const std::string& word : rest_) name_job(word);
        else made_.own.insert(made_.own.end(), rest_.begin(), rest_.end());
        if (made_.is_remote() && made_.verb != "list" && !made_.name && !made_.wants_help)
            raise<usage_error>({made_.verb, " needs the name of a job"});
        return std::move(made_);
    }

private:
    static bool is_verb(std::string_view word) {
        return position(local_verbs, word) != missing || position(remote_verbs, word) != missing;
    }

    const std::string& take() { return std::exchange(rest_, rest_.subspan(1))[0]; }

    /// A long option may have its value after an =.
    bool is(std::string_view option) {
        return argument_ == option || (option.starts_with("--") && argument_.starts_with(join({option, "="})));
    }

    std::string value() {
        if (const std::size_t equals = argument_.find('='); equals != std::string::npos)
            return argument_.substr(equals + 1);
        if (rest_.empty()) raise<usage_error>({argument_, " needs a value"});
        return take();
    }

    void read_remote() {
        const bool rebalances = made_.verb == "rebalance";
        if ((is("-w") || is("--wait")) && (rebalances || made_.verb == "kill")) made_.fields.emplace_back("w", value());
        else if ((is("-n") || is("--num-workers")) && rebalances) made_.fields.emplace_back("n", value());
        else if ((is("-e") || is("--executor")) && rebalances) made_.fields.emplace_back("e", value());
        else if (argument_.starts_with('-')) raise<usage_error>({made_.verb, " does not take `", argument_, "`"});
        else name_job(argument_);
    }

    void read_local() {
        if (is("-n") || is("-e") || is("-t")) set_count(made_.settings, argument_.substr(1), value());
        else if (is("-c")) set(value());
        else if (is("--name")) made_.name = value();
        else if (is("--json") && made_.verb == "plan") made_.wants_json = true;
        else if (is("--ui-address")) page().address = value();
        else if (is("--ui")) read_port();
        else if (is("--config")) load(value());
        else made_.own.push_back(argument_);
    }

    void name_job(const std::string& word) {
        if (made_.name || made_.verb == "list") raise<usage_error>({made_.verb, " does not take `", word, "`"});
        made_.name = word;
    }

    /// Storm reads the value as JSON, so a string may have quotes.
    void set(std::string_view pair) {
        if (pair.find('=') == std::string_view::npos || pair.starts_with('='))
            raise<usage_error>({"-c takes key=value, not `", pair, "`"});
        const std::string_view key = http::take_until(pair, "=");
        const bool is_quoted = pair.size() > 1 && pair.starts_with('"') && pair.ends_with('"');
        made_.settings.set(key, is_quoted ? pair.substr(1, pair.size() - 2) : pair);
    }

    void load(const std::string& path) {
        const config file = load_storm_yaml(path);
        for (const setting& entry : file.entries()) made_.settings.add(entry);
    }

    ui_options& page() { return made_.page ? *made_.page : made_.page.emplace(); }

    void read_port() {
        ui_options& options = page();
        const bool has_port = argument_ != "--ui" || (!rest_.empty() && parse_decimal(rest_[0], 0));
        if (has_port) options.port = setting{layer::topology, {}, "--ui", value()}.as<std::uint16_t>();
    }

    std::span<const std::string> rest_;
    std::string argument_;
    command made_;
};

} // namespace detail
} // namespace sleet
