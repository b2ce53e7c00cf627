import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.storm.generated.ExecutorSummary;
import org.apache.storm.generated.Nimbus;
import org.apache.storm.utils.NimbusClient;
import org.apache.storm.utils.Utils;

/** The checks on real daemons, which are commanded by the classes behind the `storm` script. */
final class Daemons {
    private final Nimbus.Iface nimbus;

    private Daemons(Nimbus.Iface nimbus) {
        this.nimbus = nimbus;
    }

    public static void main(String[] arguments) {
        Checks.haltAfter(() -> {
            Checks.await("nimbus and the supervisor", Daemons::isUp);
            Daemons daemons = new Daemons(connect().getClient());
            daemons.verifyResults();
            daemons.verifyRecovery("bolts", false);
            daemons.verifyRecovery("spout", true);
            daemons.verifyRebalance();
            return null;
        });
    }

    private static NimbusClient connect() {
        return NimbusClient.Builder.withConf(Utils.readStormConfig()).build();
    }

    private static boolean isUp() throws Exception {
        try (NimbusClient client = connect()) {
            return client.getClient().getClusterInfo().get_supervisors_size() == 1;
        } catch (RuntimeException notYet) {
            return false;
        }
    }

    private static void storm(String main, String... arguments) throws Exception {
        List<String> command = new ArrayList<>(List.of("java", "@java.options", "-Dlogfile.name=command",
            "-Dstorm.jar=job.jar", "-cp", System.getProperty("java.class.path"), "org.apache.storm." + main));
        command.addAll(List.of(arguments));
        Checks.output(command);
    }

    private void verifyResults() throws Exception {
        storm("flux.Flux", "everything.yaml");
        new Results("storm").verify();
        Checks.same(processes("daemon.worker.Worker").stream().filter(Daemons::hasTasks).count(), 2L, "workers");
        kill("everything");
    }

    private void verifyRecovery(String name, boolean killsSpout) throws Exception {
        start(name);
        int port = executors(name, "spout").get(0).get_port();
        List<ProcessHandle> workers = processes("daemon.worker.Worker").stream().filter(Daemons::hasTasks)
            .filter(worker -> commandOf(worker).contains("-Dworker.port=" + port) == killsSpout).toList();
        Checks.same(workers.size(), 1, "workers to kill");
        List<ProcessHandle> tasks = workers.get(0).children().toList();
        workers.get(0).destroyForcibly();
        Checks.await("the dead worker's tasks to exit", () -> tasks.stream().noneMatch(ProcessHandle::isAlive));
        // A spout that is started again begins at 0, so its earlier answers are set aside.
        if (killsSpout) Files.move(Path.of(name, "spout.0.part"), Path.of(name, "before"));
        else Checks.await("a timeout", () -> !answers(name, "fail").isEmpty());
        finish(name);
        Checks.passed("after kill -9 of the worker " + (killsSpout ? "with" : "without") + " the spout, all is acked");
    }

    private void verifyRebalance() throws Exception {
        String name = "rebalanced";
        start(name);
        // Both workers are replaced, and so is the spout.
        List<ProcessHandle> before = processes("multilang");
        storm("command.Rebalance", name, "-w", "1", "-n", "1", "-e", "split=4", "-e", "count=1");
        Checks.await("the new executors", () -> executors(name, "split").size() == 4);
        Checks.same(executors(name, "count").size(), 1, "executors of count");
        Checks.await("the old tasks to exit", () -> before.stream().noneMatch(ProcessHandle::isAlive));
        Files.move(Path.of(name, "spout.0.part"), Path.of(name, "before"));
        finish(name);
        Checks.passed("after a rebalance, all is acked");
    }

    private void start(String name) throws Exception {
        String folder = Files.createDirectory(Path.of(name)).toAbsolutePath().toString();
        Files.writeString(Path.of(name + ".yaml"), Checks.three("flux", List.of("--name", name, "-n", "2", "-e",
            "split=2", "-t", "split=4", "-e", "count=2", "-c", "topology.message.timeout.secs=4", folder)));
        storm("flux.Flux", name + ".yaml");
        Checks.await("the first acks", () -> answers(name, "ack").size() > 500);
    }

    /** Lets the job show that it works again, and ends it. */
    private void finish(String name) throws Exception {
        int before = answers(name, "ack").size();
        Checks.await("more acks", () -> answers(name, "ack").size() > before + 1500);
        Files.createFile(Path.of(name, "stop"));
        Checks.await("the tasks to close", () -> List.of("spout.0", "count.0", "count.1").stream()
            .allMatch(file -> Files.exists(Path.of(name, file))));
        List<Integer> sent = IntStream.range(0, answers(name, "sent").get(0)).boxed().toList();
        Checks.same(answers(name, "ack"), sent, "the acked ids");
        List<String> arrived = new ArrayList<>(Files.readAllLines(Path.of(name, "count.0")));
        arrived.addAll(Files.readAllLines(Path.of(name, "count.1")));
        Map<String, Long> words = arrived.stream().collect(Collectors.groupingBy(String::trim, Collectors.counting()));
        for (int id : sent) Checks.check(words.getOrDefault("" + id, 0L) >= 4, "all words of " + id + " arrived");
        kill(name);
    }

    private void kill(String name) throws Exception {
        storm("command.KillTopology", name, "-w", "0");
        Checks.await("the workers and tasks to exit",
                     () -> processes("daemon.worker.Worker").isEmpty() && processes("multilang").isEmpty());
    }

    /** The spout's lines of one kind, sorted. */
    private static List<Integer> answers(String name, String kind) throws Exception {
        Path closed = Path.of(name, "spout.0");
        Path file = Files.exists(closed) ? closed : Path.of(name, "spout.0.part");
        if (!Files.exists(file)) return List.of();
        return Files.readAllLines(file).stream().filter(line -> line.matches(kind + " \\d+ "))
            .map(line -> Integer.valueOf(line.split(" ")[1])).sorted().toList();
    }

    private List<ExecutorSummary> executors(String name, String component) throws Exception {
        return nimbus.getTopologyInfoByName(name).get_executors().stream()
            .filter(each -> each.get_component_id().equals(component)).toList();
    }

    /** The namespace hides all that `run` has not started. */
    private static List<ProcessHandle> processes(String word) {
        return ProcessHandle.allProcesses().filter(process -> commandOf(process).contains(word)).toList();
    }

    /** Tells a worker from the log writer that starts it. */
    private static boolean hasTasks(ProcessHandle process) {
        return process.children().anyMatch(child -> commandOf(child).contains("multilang"));
    }

    /** `ProcessHandle.info` cuts a long command short. */
    private static String commandOf(ProcessHandle process) {
        try {
            return new String(Files.readAllBytes(Path.of("/proc/" + process.pid() + "/cmdline")));
        } catch (IOException gone) {
            return "";
        }
    }
}
