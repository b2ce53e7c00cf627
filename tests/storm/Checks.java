import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import org.apache.storm.LocalCluster;
import org.apache.storm.flux.FluxBuilder;
import org.apache.storm.flux.model.ExecutionContext;
import org.apache.storm.flux.model.TopologyDef;
import org.apache.storm.flux.parser.FluxParser;
import org.apache.storm.generated.SubmitOptions;
import org.apache.storm.generated.TopologyInitialStatus;

/** What all the checks use. */
final class Checks {
    private static final long START = System.nanoTime();

    private Checks() {}

    static void check(boolean holds, String claim) {
        if (!holds) throw new AssertionError("it is not so that " + claim);
    }

    static void same(Object actual, Object expected, String what) {
        if (actual.equals(expected)) return;
        throw new AssertionError(what + ": expected\n" + expected + "\nbut got\n" + actual);
    }

    static void passed(String what) {
        System.out.printf("ok (%.0f s): %s%n", (System.nanoTime() - START) / 1e9, what);
    }

    static void await(String what, Callable<Boolean> condition) throws Exception {
        long deadline = System.nanoTime() + Long.getLong("test.patience", 60) * 1_000_000_000L;
        while (!condition.call()) {
            if (System.nanoTime() > deadline) throw new AssertionError("waited in vain for " + what);
            Thread.sleep(50);
        }
    }

    /** Storm's threads would keep the JVM alive, and its shutdown hooks take seconds. */
    static void haltAfter(Callable<?> checks) {
        try {
            checks.call();
            Runtime.getRuntime().halt(0);
        } catch (Exception | AssertionError failure) {
            failure.printStackTrace();
            Runtime.getRuntime().halt(1);
        }
    }

    /** The output of a command that must succeed. */
    static String output(List<String> command) throws IOException, InterruptedException {
        Process process = new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.INHERIT).start();
        String text = new String(process.getInputStream().readAllBytes());
        same(process.waitFor(), 0, "the status of " + command);
        return text;
    }

    /** What the small topology's program prints. */
    static String three(String verb, List<String> options) throws IOException, InterruptedException {
        List<String> command = new ArrayList<>(List.of("resources/three", verb));
        command.addAll(options);
        return output(command);
    }

    static TopologyDef parse(String yaml) throws IOException {
        Path file = Files.writeString(Path.of("parsed.yaml"), yaml);
        return FluxParser.parseFile(file.toString(), false, false, null, false);
    }

    static void submit(LocalCluster cluster, TopologyDef topology, TopologyInitialStatus status) throws Exception {
        var config = FluxBuilder.buildConfig(topology);
        var built = FluxBuilder.buildTopology(new ExecutionContext(topology, config));
        cluster.submitTopologyWithOpts(topology.getName(), config, built, new SubmitOptions(status));
    }
}
