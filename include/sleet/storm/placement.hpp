#pragma once

#include <sleet/storm/json_reader.hpp>
#include <sleet/storm/outline.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace sleet::detail::storm {

/// What the handshake says of this task and of the others.
struct placement {
    const outline* topology;
    const json_value* context;
    std::size_t component;
    std::size_t task_index = 0;
    std::map<std::string, std::vector<std::int64_t>, std::less<>> task_ids; ///< By component, in order.

    placement(const outline& shape, const json_value& handshake)
        : topology(&shape), context(&handshake["context"]),
          component(shape.graph.find((*context)["componentid"].text)) {
        if (component == missing || shape.graph.host(component) != component)
            raise<protocol_error>({"Storm asks for `", (*context)["componentid"].text,
                                   "`, which this program does not have; make the YAML again"});
        for (const json_value& task : (*context)["task->component"].items)
            task_ids[task.text].push_back(parse_decimal(task.key, 0).value_or(0));
        for (auto& [name, ids] : task_ids) std::ranges::sort(ids);
        task_index = index_of(component, read_field<std::int64_t>((*context)["taskid"], "taskid"));
    }

    /// Empty if the component was taken out of the YAML.
    [[nodiscard]] std::span<const std::int64_t> ids_of(std::size_t index) const {
        const auto found = task_ids.find(topology->graph.components[topology->graph.host(index)].name);
        return found == task_ids.end() ? std::span<const std::int64_t>{} : found->second;
    }

    [[nodiscard]] std::size_t index_of(std::size_t owner, std::int64_t id) const {
        const auto ids = ids_of(owner);
        const auto found = std::ranges::lower_bound(ids, id);
        if (found == ids.end() || *found != id)
            raise<protocol_error>(
                {"task ", decimal{id}, " is not one of `", topology->graph.components[owner].name, "`"});
        return static_cast<std::size_t>(found - ids.begin());
    }

    [[nodiscard]] bool is_read(std::string_view stream) const {
        return !(*context)["stream->target->grouping"][stream].items.empty();
    }

    /// The program's settings, over Storm's configuration, and with the counts that Storm runs.
    [[nodiscard]] config settings_from(const json_value& storms, const config& given) const {
        config all;
        all.add({layer::file, {}, keys::max_spout_pending, decimal{default_pending}});
        for (const json_value& each : storms.items) {
            // Of sleet's own keys, the rest are there for Storm alone.
            const bool is_ours =
                std::ranges::any_of(keys::all, [&](const known_key& key) { return is_near_miss(each.key, key); });
            const bool is_scalar = each.is != json_value::kind::null && each.is < json_value::kind::array;
            if (is_scalar && (!is_ours || each.key == keys::message_timeout.name))
                all.add({layer::file, {}, each.key, each.text, "Storm"});
        }
        for (const setting& each : given.entries()) all.add(each);
        for (std::size_t c = 0; c < topology->graph.components.size(); ++c) {
            const std::string_view name = topology->graph.components[c].name;
            if (topology->graph.host(c) == c)
                all.tasks(name, std::max<std::size_t>(ids_of(c).size(), 1))
                    .set(name, keys::max_task_parallelism, "null");
        }
        const auto ackers = task_ids.find(acker_name);
        return all.ackers(ackers == task_ids.end() ? 0 : ackers->second.size());
    }
};

} // namespace sleet::detail::storm
