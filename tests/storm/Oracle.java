import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.apache.storm.Config;
import org.apache.storm.LocalCluster;
import org.apache.storm.flux.model.TopologyDef;
import org.apache.storm.flux.model.VertexDef;
import org.apache.storm.generated.ExecutorSummary;
import org.apache.storm.generated.SupervisorInfo;
import org.apache.storm.generated.TopologyInitialStatus;
import org.apache.storm.utils.Time;

/** Compares `plan --json` with what nimbus assigns. */
final class Oracle {
    private static final List<String> COMPONENTS = List.of("spout", "split", "count");

    /** A null is left unset. */
    private record Settings(int workers, Integer ackers, Integer cap, int[] executors, Integer[] tasks) {
        static Settings alike(int workers, int executors, int tasks) {
            return new Settings(workers, null, null, new int[] {executors, executors, executors},
                                new Integer[] {tasks, tasks, tasks});
        }

        static Settings drawn(Random random) {
            return new Settings(random.nextInt(1, 5), maybe(random, 0, 5), maybe(random, 1, 8),
                                random.ints(3, 1, 7).toArray(),
                                new Integer[] {maybe(random, 1, 12), maybe(random, 1, 12), maybe(random, 1, 12)});
        }

        private static Integer maybe(Random random, int least, int bound) {
            return random.nextInt(3) == 0 ? null : Integer.valueOf(random.nextInt(least, bound));
        }

        List<String> options() {
            List<String> options = new ArrayList<>(List.of("-n", "" + workers));
            if (ackers != null) options.addAll(List.of("-c", Config.TOPOLOGY_ACKER_EXECUTORS + "=" + ackers));
            if (cap != null) options.addAll(List.of("-c", Config.TOPOLOGY_MAX_TASK_PARALLELISM + "=" + cap));
            for (int i = 0; i < 3; i++) {
                options.addAll(List.of("-e", COMPONENTS.get(i) + "=" + executors[i]));
                if (tasks[i] != null) options.addAll(List.of("-t", COMPONENTS.get(i) + "=" + tasks[i]));
            }
            return options;
        }

        /** The YAML has sleet's answers. This puts the questions in their place, for Storm to work out. */
        TopologyDef inStormsKeys() throws Exception {
            TopologyDef topology = Checks.parse(Checks.three("flux", List.of()));
            topology.getConfig().put(Config.TOPOLOGY_WORKERS, workers);
            topology.getConfig().put(Config.TOPOLOGY_ACKER_EXECUTORS, ackers);
            topology.getConfig().put(Config.TOPOLOGY_MAX_TASK_PARALLELISM, cap);
            List<VertexDef> vertices = new ArrayList<>(topology.getSpouts());
            vertices.addAll(topology.getBolts());
            for (VertexDef vertex : vertices) {
                int i = COMPONENTS.indexOf(vertex.getId());
                vertex.setParallelism(executors[i]);
                vertex.setNumTasks(tasks[i] == null ? -1 : tasks[i]);
            }
            return topology;
        }
    }

    private Oracle() {}

    static void verify(LocalCluster cluster) throws Exception {
        List<Settings> cases = new ArrayList<>(List.of(
            Settings.alike(1, 2, 0), Settings.alike(1, 2, 1), Settings.alike(2, 2, 1), Settings.alike(2, 2, 2),
            Settings.alike(2, 2, 4),
            new Settings(4, null, 2, new int[] {3, 3, 3}, new Integer[3]), // The cap spares the ackers.
            new Settings(1, 4, 2, new int[] {3, 3, 3}, new Integer[3])));
        Random random = new Random(1);
        for (int i = 0; i < 20; i++) cases.add(Settings.drawn(random));

        offerSlots(cluster, 8 * cases.size());
        Map<String, Settings> submitted = new LinkedHashMap<>();
        for (Settings settings : cases) {
            List<TopologyDef> forms = new ArrayList<>(List.of(settings.inStormsKeys()));
            // `flux` refuses a component without tasks.
            if (settings != cases.get(0)) forms.add(Checks.parse(Checks.three("flux", settings.options())));
            for (TopologyDef form : forms) {
                form.setName("plan" + submitted.size());
                submitted.put(form.getName(), settings);
                Checks.submit(cluster, form, TopologyInitialStatus.INACTIVE);
            }
        }
        for (var entry : submitted.entrySet()) {
            Settings settings = entry.getValue();
            Checks.same(assigned(cluster, entry.getKey()), planned(settings), entry.getKey() + settings.options());
        }
        Checks.passed("nimbus has the plan's executors, task ranges and workers for " + cases.size() + " settings");
    }

    /** Nimbus reports executors only once they have slots. These belong to no real supervisor, so nothing starts. */
    private static void offerSlots(LocalCluster cluster, int count) {
        SupervisorInfo info = new SupervisorInfo(Time.currentTimeSecs(), "localhost");
        info.set_meta(LongStream.range(10_000, 10_000 + count).boxed().toList());
        info.set_resources_map(Map.of());
        cluster.getClusterState().supervisorHeartbeat("imaginary", info);
    }

    private static Set<Set<String>> assigned(LocalCluster cluster, String name) throws Exception {
        Checks.await(name + " to be assigned", () -> cluster.getTopologyInfoByName(name).get_executors_size() > 0);
        return Set.copyOf(cluster.getTopologyInfoByName(name).get_executors().stream().collect(Collectors.groupingBy(
            ExecutorSummary::get_port,
            Collectors.mapping(each -> describe(each.get_component_id(), each.get_executor_info().get_task_start(),
                                                each.get_executor_info().get_task_end()),
                               Collectors.toSet()))).values());
    }

    private static Set<Set<String>> planned(Settings settings) throws Exception {
        List<String> options = settings.options();
        options.add("--json");
        Map<Integer, Set<String>> workers = new HashMap<>();
        for (JsonNode each : new ObjectMapper().readTree(Checks.three("plan", options)).get("placement")) {
            int first = each.get("first_task_id").asInt();
            workers.computeIfAbsent(each.get("worker").asInt(), worker -> new TreeSet<>())
                .add(describe(each.get("component").asText(), first, first + each.get("tasks").asInt() - 1));
        }
        return Set.copyOf(workers.values());
    }

    private static String describe(String component, int first, int last) {
        return component + " " + first + "-" + last;
    }
}
