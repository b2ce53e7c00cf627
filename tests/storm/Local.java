import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.apache.storm.LocalCluster;
import org.apache.storm.generated.TopologyInitialStatus;

/** The checks on LocalCluster. */
final class Local {
    private Local() {}

    public static void main(String[] arguments) {
        Checks.haltAfter(() -> {
            LocalCluster cluster = new LocalCluster.Builder().withSupervisors(0).withDaemonConf(Map.of(
                "nimbus.monitor.freq.secs", 1, "supervisor.monitor.frequency.secs", 1)).build();
            cluster.addSupervisor(2, "real");
            Checks.submit(cluster, Checks.parse(Files.readString(Path.of("everything.yaml"))),
                          TopologyInitialStatus.ACTIVE);
            Mixed.verify(cluster);
            new Results("storm").verify();
            Checks.await("4 MB of printed lines in the log", () -> noise() == 4096);
            Checks.passed("a bolt that prints megabytes");

            cluster.killTopologyWithOpts("everything", LocalCluster.KILL_NOW);
            cluster.killTopologyWithOpts("mixed", LocalCluster.KILL_NOW);
            Checks.await("the tasks to exit", () -> ProcessHandle.current().children().count() == 0);
            Checks.passed("no process is left after a kill");
            cluster.killSupervisor("real");
            Oracle.verify(cluster);
            return null;
        });
    }

    private static long noise() throws Exception {
        return Files.readAllLines(Path.of("logs/driver-main.log")).stream().filter(line -> line.contains("noise "))
            .count();
    }
}
