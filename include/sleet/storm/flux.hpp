// The Flux YAML that runs a topology on Storm.
#pragma once

#include <sleet/storm/outline.hpp>

#include <algorithm>
#include <array>
#include <chrono>
#include <cstddef>
#include <cstdio>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace sleet::detail::storm {

/// How Storm starts the program.
struct launcher {
    std::string program;
    std::string topology_name;
    config settings; ///< From the command line.
    std::vector<std::string> own_arguments;
};

class flux_writer {
public:
    flux_writer(const outline& topology, const config& layers, const launcher& start)
        : topology_(&topology), graph_(topology.graph), layers_(&layers), layout_(graph_, layers), start_(&start) {}

    [[nodiscard]] std::string write() const {
        if (start_->topology_name.empty() || start_->topology_name.find_first_of("/.:\\") != std::string::npos)
            raise<config_error>(
                {"Storm cannot name a topology `", start_->topology_name, "`; give --name one without / . : or \\"});
        std::string spouts;
        std::string bolts;
        for (std::size_t c = 0; c < graph_.components.size(); ++c) {
            if (graph_.host(c) == c) (graph_.components[c].is_spout ? spouts : bolts) += vertex(c);
        }
        return join({"name: ", quoted(start_->topology_name), "\n\nconfig:\n", configuration(), "\nspouts:\n", spouts,
                     bolts.empty() ? "" : join({"\nbolts:\n", bolts, "\nstreams:\n", subscriptions()})});
    }

private:
    /// Flux would take `${` for a variable, and YAML some characters for line ends.
    static std::string quoted(std::string_view text) {
        std::string result = "\"";
        for (std::string_view rest = text; !rest.empty();) {
            const std::size_t length = utf8_length(rest);
            if (length == 0) raise<config_error>({"`", printable(text), "` is not UTF-8, which Storm needs"});
            unsigned code = static_cast<unsigned char>(rest[0]) & (length == 1 ? 0x7FU : 0x7FU >> length);
            for (std::size_t i = 1; i < length; ++i) code = code << 6U | (static_cast<unsigned char>(rest[i]) & 0x3FU);
            std::array<char, 11> escape{};
            (void)std::snprintf(escape.data(), escape.size(), "\\U%08X", code);
            if (length > 1 || rest.starts_with("${")) result += escape.data();
            else escape_json(result, rest[0]);
            rest.remove_prefix(length);
        }
        return result + '"';
    }

    static std::string list_of(const auto& texts) {
        std::string result;
        for (const std::string_view text : texts) result += (result.empty() ? "" : ", ") + quoted(text);
        return '[' + result + ']';
    }

    /// Storm checks the types of its own keys. Others stay text, as sleet keeps them.
    static std::string value_of(const setting& given) {
        const bool is_number =
            parse_decimal(given.value(), 9) &&
            (given.value() == "0" || !given.value().starts_with('0') || given.value().starts_with("0."));
        const bool is_typed = is_number || is_one_of(given.value(), {"true", "false", "null"});
        return is_typed && given.key().starts_with("topology.") ? std::string{given.value()} : quoted(given.value());
    }

    /// What a storm.yaml says of the cluster itself.
    static bool is_for_daemons(const setting& given) {
        const std::string_view prefix = given.key().substr(0, given.key().find('.'));
        return given.layer() == layer::file && is_one_of(prefix, {"storm", "nimbus", "supervisor", "ui", "logviewer",
                                                                  "drpc", "pacemaker", "java", "worker"});
    }

    [[nodiscard]] std::string configuration() const {
        const settings all{*layers_, {}};
        std::map<std::string_view, std::string> values{{"topology.disable.loadaware.messaging", "true"},
                                                       {"topology.enable.message.timeouts", "true"}};
        for (const setting& given : layers_->entries()) {
            if (all.find(given.key()) != &given || given.layer() == layer::defaults || is_for_daemons(given)) continue;
            if (given.key() == "topology.kryo.register" || given.key() == "topology.multilang.serializer" ||
                (given.key().starts_with("topology.") && (given.value().empty() || given.value().starts_with('['))))
                given.refuse("cannot be carried to Storm; add it to the YAML by hand");
            values[given.key()] = value_of(given);
        }
        // Each component has its own value of these.
        for (const std::string_view key : {keys::tasks.name, keys::max_task_parallelism.name, keys::tick_period.name})
            values.erase(key);
        const auto timeout = std::chrono::ceil<std::chrono::seconds>(all.get(keys::message_timeout, duration{}));
        const bool has_ackers = layout_.components().size() > graph_.components.size();
        values[keys::workers] = std::to_string(layout_.worker_count());
        values[keys::ackers] = std::to_string(has_ackers ? layout_.components().back().executors : 0);
        values[keys::message_timeout] = std::to_string(timeout.count());
        values[keys::debug] = all.get(keys::debug, false) ? "true" : "false";
        if (graph_.has_tracked_spout)
            values[keys::max_spout_pending] = std::to_string(all.get(keys::max_spout_pending, default_pending));
        if (all.get(keys::pin_workers, false)) all.find(keys::pin_workers)->refuse("cannot be carried to Storm");
        values["topology.kryo.register"] =
            list_of(std::array{"java.math.BigDecimal", "org.apache.storm.shade.net.minidev.json.JSONArray",
                               "org.apache.storm.shade.net.minidev.json.JSONObject"});
        std::string text;
        for (const auto& [key, value] : values) {
            const bool is_plain = key.starts_with("topology.") &&
                                  key.find_first_not_of("abcdefghijklmnopqrstuvwxyz.") == std::string_view::npos;
            text += join({"  ", is_plain ? std::string{key} : quoted(key), ": ", value, "\n"});
        }
        return text;
    }

    static bool is_ascii(std::string_view word) {
        return std::ranges::all_of(word, [](char byte) { return static_cast<unsigned char>(byte) < 0x80; });
    }

    /// What `printf %b` turns back into `word`.
    static std::string in_octal(std::string_view word) {
        std::string result;
        for (const char letter : word) {
            const auto byte = static_cast<unsigned char>(letter);
            if (byte < 0x80 && letter != '\\') result += letter;
            else result += join({"\\0", decimal{byte / 64}, decimal{byte / 8 % 8}, decimal{byte % 8}});
        }
        return result;
    }

    /// Storm unpacks the program without its permission to run. Unless its locale is UTF-8, Java also replaces what is
    /// not ASCII in an argument with `?`, so the shell rebuilds those.
    [[nodiscard]] std::string command() const {
        std::vector<std::string> words{"multilang"};
        for (const setting& given : start_->settings.entries()) {
            if (given.layer() == layer::topology)
                words.insert(words.end(), {"-c", join({given.key(), "=\"", given.value(), "\""})});
        }
        words.emplace_back("--");
        words.insert(words.end(), start_->own_arguments.begin(), start_->own_arguments.end());
        std::string script = R"([ -x "$0" ] || chmod +x "$0"; exec "$0" "$@")";
        if (!std::ranges::all_of(words, is_ascii)) {
            for (std::string& word : words) word = in_octal(word);
            script.insert(0, R"(for a do a=$(printf %b. "$a"); shift; set -- "$@" "${a%.}"; done; )");
        }
        words.insert(words.begin(), {"sh", "-c", script, "./" + start_->program});
        return list_of(words);
    }

    [[nodiscard]] std::string streams_of(std::size_t host) const {
        std::map<std::string, std::vector<std::string_view>> declared{
            {std::string{control_stream}, {"component", "record", "time"}}};
        const auto declare = [&](const std::string& id, const stream_outline& stream) {
            if (!declared.emplace(id, stream.fields).second)
                raise<config_error>({"`", graph_.components[host].name, "` would have two streams named `", id,
                                     "` on Storm; rename one"});
        };
        for (std::size_t c = 0; c < graph_.components.size(); ++c) {
            for (const stream_outline& stream : topology_->streams[c]) {
                if (graph_.host(c) == host && stream.obstacle.empty()) declare(stream.id, stream);
            }
        }
        for (std::size_t e = 0; e < graph_.edges.size(); ++e) {
            const edge_shape& edge = graph_.edges[e];
            const stream_outline& stream = topology_->streams[edge.source][edge.stream];
            if (graph_.host(edge.source) != host || edge.how == delivery::chained) continue;
            if (!stream.obstacle.empty()) {
                raise<config_error>(
                    {"`", edge.source_name, "` sends `", stream.tuple, "` to `", graph_.components[edge.target].name,
                     "`, but `", stream.obstacle,
                     "` cannot be carried between processes; specialise sleet::storm_form for it, or chain the bolt"});
            }
            if (topology_->edges[e].id != stream.id) declare(topology_->edges[e].id, stream);
        }
        std::string text;
        for (const auto& [id, fields] : declared) text += method("setNamedStream", quoted(id) + ", " + list_of(fields));
        return text;
    }

    static std::string method(std::string_view name, std::string_view arguments) {
        return join({"      - {name: ", name, ", args: [", arguments, "]}\n"});
    }

    [[nodiscard]] std::string vertex(std::size_t host) const {
        const component_shape& component = graph_.components[host];
        const component_plan& part = layout_.components()[host];
        if (part.tasks == 0) raise<config_error>({"`", part.name, "` has no tasks, which Storm cannot run"});
        std::string text =
            join({"  - id: ", quoted(part.name), "\n    className: org.apache.storm.flux.wrappers.",
                  component.is_spout ? "spouts.FluxShellSpout" : "bolts.FluxShellBolt",
                  "\n    parallelism: ", decimal{part.executors}, "\n    numTasks: ", decimal{part.tasks},
                  "\n    constructorArgs:\n      - ", command(), "\n    configMethods:\n", streams_of(host)});
        if (const std::int64_t seconds = topology_->tick_seconds(host, *layers_); seconds > 0)
            text += method("addComponentConfig", join({keys::tick_period, ", ", decimal{seconds}}));
        // The task keeps its own cap. If Storm stopped asking it, it could not ask the bolts to unblock.
        if (component.has_message_id)
            text += method("addComponentConfig", join({keys::max_spout_pending, ", 1000000"}));
        return text;
    }

    [[nodiscard]] std::string subscriptions() const {
        std::string text;
        std::set<std::pair<std::size_t, std::size_t>> controlled;
        for (std::size_t e = 0; e < graph_.edges.size(); ++e) {
            const edge_shape& edge = graph_.edges[e];
            if (edge.how == delivery::chained) continue;
            const auto subscribe = [&](std::string_view grouping, std::string_view id,
                                       const std::vector<std::string_view>& keys) {
                text += join({"  - from: ", quoted(graph_.components[graph_.host(edge.source)].name), "\n    to: ",
                              quoted(graph_.components[edge.target].name), "\n    grouping: {type: ", grouping,
                              ", streamId: ", quoted(id), keys.empty() ? "" : ", args: " + list_of(keys), "}\n"});
            };
            subscribe(topology_->edges[e].grouping, topology_->edges[e].id, topology_->edges[e].keys);
            if (controlled.emplace(graph_.host(edge.source), edge.target).second) subscribe("ALL", control_stream, {});
        }
        return text;
    }

    const outline* topology_;
    graph_shape graph_;
    const config* layers_;
    plan layout_;
    const launcher* start_;
};

} // namespace sleet::detail::storm
