import java.io.FileNotFoundException;
import java.io.PrintStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.storm.Config;
import org.apache.storm.LocalCluster;
import org.apache.storm.flux.FluxBuilder;
import org.apache.storm.flux.model.ExecutionContext;
import org.apache.storm.flux.model.TopologyDef;
import org.apache.storm.flux.parser.FluxParser;
import org.apache.storm.flux.wrappers.bolts.FluxShellBolt;
import org.apache.storm.flux.wrappers.spouts.FluxShellSpout;
import org.apache.storm.generated.StormTopology;
import org.apache.storm.spout.SpoutOutputCollector;
import org.apache.storm.task.TopologyContext;
import org.apache.storm.topology.BasicBoltExecutor;
import org.apache.storm.topology.BasicOutputCollector;
import org.apache.storm.topology.IRichBolt;
import org.apache.storm.topology.IRichSpout;
import org.apache.storm.topology.OutputFieldsDeclarer;
import org.apache.storm.topology.TopologyBuilder;
import org.apache.storm.topology.base.BaseBasicBolt;
import org.apache.storm.topology.base.BaseRichSpout;
import org.apache.storm.tuple.Fields;
import org.apache.storm.tuple.Tuple;
import org.apache.storm.tuple.Values;

/**
 * Runs one contestant on LocalCluster, with the configuration in words.yaml, and prints its words a second. After each
 * 10,000 words, `count` adds a mark to a file: the words so far, a checksum and the time in nanoseconds.
 */
public final class Words {
    private static final long WARM_UP_MILLIS = 20_000;
    private static final long MEASURED_MILLIS = 10_000;

    private Words() {}

    public static void main(String[] arguments) {
        try {
            System.out.printf("%.0f%n", measure(arguments[0], Path.of(arguments[1]).toAbsolutePath()));
            Runtime.getRuntime().halt(0);
        } catch (Exception failure) {
            failure.printStackTrace();
            Runtime.getRuntime().halt(1);
        }
    }

    private static double measure(String contestant, Path marks) throws Exception {
        TopologyDef flux = FluxParser.parseFile("words.yaml", false, false, null, false);
        Config config = FluxBuilder.buildConfig(flux);
        config.put("marks", Files.createFile(marks).toString());
        StormTopology topology = switch (contestant) {
            case "sleet" -> FluxBuilder.buildTopology(new ExecutionContext(flux, config));
            case "java" -> wire(new Sentences(), new BasicBoltExecutor(new Split()),
                                new BasicBoltExecutor(new Count()));
            default -> wire(new FluxShellSpout(python("sentences"), new String[] {"value"}),
                            new FluxShellBolt(python("split"), new String[] {"value"}),
                            new FluxShellBolt(python("count"), new String[0]));
        };
        new LocalCluster.Builder().withSupervisors(1).build().submitTopology("words", config, topology);
        for (int waits = 0; Files.size(marks) == 0; waits++) {
            if (waits == 600) throw new IllegalStateException("no words came in a minute");
            Thread.sleep(100);
        }
        Thread.sleep(WARM_UP_MILLIS);
        long[] first = lastMark(marks);
        Thread.sleep(MEASURED_MILLIS);
        long[] last = lastMark(marks);
        if (last[0] == first[0]) throw new IllegalStateException("the words have stopped");
        return (last[0] - first[0]) * 1e9 / (last[2] - first[2]);
    }

    private static long[] lastMark(Path marks) throws Exception {
        String text = Files.readString(marks);
        List<String> whole = text.substring(0, text.lastIndexOf('\n')).lines().toList();
        return List.of(whole.get(whole.size() - 1).split(" ")).stream().mapToLong(Long::parseLong).toArray();
    }

    private static String[] python(String component) {
        return new String[] {"python3", "words.py", component};
    }

    private static StormTopology wire(IRichSpout sentences, IRichBolt split, IRichBolt count) {
        TopologyBuilder builder = new TopologyBuilder();
        builder.setSpout("sentences", sentences);
        builder.setBolt("split", split).shuffleGrouping("sentences");
        builder.setBolt("count", count).fieldsGrouping("split", new Fields("value"));
        return builder.createTopology();
    }

    private static final class Sentences extends BaseRichSpout {
        private static final long serialVersionUID = 1;
        private transient SpoutOutputCollector collector;
        private long sent;

        @Override
        public void open(Map<String, Object> config, TopologyContext context, SpoutOutputCollector given) {
            collector = given;
        }

        @Override
        public void nextTuple() {
            collector.emit(new Values("the cow w" + sent % 1009 + " jumped over the moon x" + sent % 13), sent++);
        }

        @Override
        public void declareOutputFields(OutputFieldsDeclarer declarer) {
            declarer.declare(new Fields("value"));
        }
    }

    private static final class Split extends BaseBasicBolt {
        private static final long serialVersionUID = 1;

        @Override
        public void execute(Tuple sentence, BasicOutputCollector collector) {
            for (String word : sentence.getString(0).split(" ")) collector.emit(new Values(word));
        }

        @Override
        public void declareOutputFields(OutputFieldsDeclarer declarer) {
            declarer.declare(new Fields("value"));
        }
    }

    private static final class Count extends BaseBasicBolt {
        private static final long serialVersionUID = 1;
        private final HashMap<String, Long> counts = new HashMap<>();
        private transient PrintStream marks;
        private long words;
        private long checksum;

        @Override
        public void prepare(Map<String, Object> config, TopologyContext context) {
            try {
                marks = new PrintStream((String) config.get("marks"));
            } catch (FileNotFoundException error) {
                throw new UncheckedIOException(error);
            }
        }

        @Override
        public void execute(Tuple word, BasicOutputCollector collector) {
            checksum = (checksum * 31 + counts.merge(word.getString(0), 1L, Long::sum)) % 1_000_000_007;
            if (++words % 10_000 == 0) marks.println(words + " " + checksum + " " + System.nanoTime());
        }

        @Override
        public void declareOutputFields(OutputFieldsDeclarer declarer) {}
    }
}
