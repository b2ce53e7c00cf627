import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.storm.LocalCluster;
import org.apache.storm.generated.TopologyInitialStatus;
import org.apache.storm.spout.SpoutOutputCollector;
import org.apache.storm.task.TopologyContext;
import org.apache.storm.topology.BasicOutputCollector;
import org.apache.storm.topology.FailedException;
import org.apache.storm.topology.OutputFieldsDeclarer;
import org.apache.storm.topology.base.BaseBasicBolt;
import org.apache.storm.topology.base.BaseRichSpout;
import org.apache.storm.tuple.Fields;
import org.apache.storm.tuple.Tuple;
import org.apache.storm.tuple.Values;

/** A Java spout feeds sleet's `split`, which a Java bolt reads. */
public final class Mixed {
    private static final int COUNT = 200;
    private static final Set<Object> ACKED = ConcurrentHashMap.newKeySet();
    private static final Set<Object> FAILED = ConcurrentHashMap.newKeySet();
    private static final Set<String> WORDS = ConcurrentHashMap.newKeySet();

    private Mixed() {}

    static void verify(LocalCluster cluster) throws Exception {
        String yaml = Checks.three("flux", List.of("-t", "split=2", "--name", "mixed"));
        yaml = replace(replace(yaml, "spout", Spout.class), "count", Bolt.class);
        Files.writeString(Path.of("mixed.yaml"), yaml);
        Checks.submit(cluster, Checks.parse(yaml), TopologyInitialStatus.ACTIVE);
        Checks.await("the Java spout's acks", () -> ACKED.size() == COUNT);
        Checks.same(FAILED, Set.of(5), "the ids that failed");
        Checks.same(WORDS, IntStream.range(0, COUNT).boxed()
            .flatMap(id -> List.of(id + " \u00E9\uD83D\uDE00", id + " w" + id).stream())
            .collect(Collectors.toSet()), "the Java bolt's words");
        Checks.passed("a Java spout and a Java bolt, with acks and a fail through a sleet bolt");
    }

    /** The edits that a user makes: the class, no arguments or methods, and no control stream to or from it. */
    private static String replace(String yaml, String id, Class<?> component) {
        String name = '"' + id + '"';
        String ends = "(" + name + "\n    to: .*|.*\n    to: " + name + ")";
        return yaml
            .replaceFirst("(id: " + name + "\n    className: ).*(\n.*\n.*\n)(    .*\n)+",
                          "$1" + component.getName().replace("$", "\\$") + "$2")
            .replaceAll("  - from: " + ends + "\n.*sleet-control.*\n", "");
    }

    public static final class Spout extends BaseRichSpout {
        private static final long serialVersionUID = 1;
        private transient SpoutOutputCollector collector;
        private int next;

        @Override
        public void open(Map<String, Object> config, TopologyContext context, SpoutOutputCollector given) {
            collector = given;
        }

        @Override
        public void nextTuple() {
            if (next < COUNT) send(next++);
        }

        @Override
        public void ack(Object id) {
            ACKED.add(id);
        }

        @Override
        public void fail(Object id) {
            FAILED.add(id);
            send(id);
        }

        @Override
        public void declareOutputFields(OutputFieldsDeclarer declarer) {
            declarer.declare(new Fields("id", "text"));
        }

        private void send(Object id) {
            collector.emit(new Values(id, "\u00E9\uD83D\uDE00 w" + id), id);
        }
    }

    public static final class Bolt extends BaseBasicBolt {
        private static final long serialVersionUID = 1;

        @Override
        public void execute(Tuple tuple, BasicOutputCollector collector) {
            String word = tuple.getStringByField("text");
            boolean isNew = WORDS.add(((Number) tuple.getValueByField("id")).longValue() + " " + word);
            if (isNew && word.equals("w5")) throw new FailedException();
        }

        @Override
        public void declareOutputFields(OutputFieldsDeclarer declarer) {}
    }
}
