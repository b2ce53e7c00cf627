import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.LongBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.IntFunction;
import org.apache.storm.Config;
import org.apache.storm.LocalCluster;
import org.apache.storm.policy.WaitStrategyPark;
import org.apache.storm.spout.SpoutOutputCollector;
import org.apache.storm.task.OutputCollector;
import org.apache.storm.task.TopologyContext;
import org.apache.storm.topology.OutputFieldsDeclarer;
import org.apache.storm.topology.TopologyBuilder;
import org.apache.storm.topology.base.BaseRichBolt;
import org.apache.storm.topology.base.BaseRichSpout;
import org.apache.storm.tuple.Fields;
import org.apache.storm.tuple.Tuple;
import org.apache.storm.tuple.Values;

/**
 * The word count and the keyed sum of benchmarks/workloads.hpp, on Storm with Java components. LocalCluster runs the
 * worker in this JVM, so the main thread reaches the tasks through static fields.
 */
public final class Peer {
    private static final int WORDS_PER_SENTENCE = 10;
    private static final long WARM_UP_NANOS = 4_000_000_000L;
    private static final long WARM_UP_PASS = 200_000;
    private static final long PATIENCE_NANOS = 60_000_000_000L;

    /**
     * When Storm flushes a batch into a queue that is nearly full, the rest of the batch stays behind until the next
     * emit. So after its last tuple the source sends empty tuples down this stream, until the pass has ended.
     */
    private static final String NUDGE = "nudge";

    private static final Queue<Long> PASSES = new ConcurrentLinkedQueue<>();
    private static final Queue<Bolt> BOLTS = new ConcurrentLinkedQueue<>();
    private static IntFunction<Values> input;
    private static int inputSize;
    private static volatile long passStart;
    private static volatile boolean nudgeWanted;

    private record Result(long checksum, double seconds) {}

    private Peer() {}

    public static void main(String[] arguments) {
        try {
            if (arguments.length != 3 || !List.of("word-count", "keyed").contains(arguments[0])) {
                System.err.println("usage: run build | run word-count|keyed INPUT COUNT");
                Runtime.getRuntime().halt(2);
            }
            Result result = measure(arguments[0].equals("keyed"), Path.of(arguments[1]), Long.parseLong(arguments[2]));
            System.out.println(Long.toUnsignedString(result.checksum()) + " " + result.seconds());
            Runtime.getRuntime().halt(0);
        } catch (Exception failure) {
            failure.printStackTrace();
            Runtime.getRuntime().halt(1);
        }
    }

    private static Result measure(boolean keyed, Path path, long count) throws Exception {
        if (count < 1) throw new IllegalArgumentException("the count must be positive");
        TopologyBuilder builder = keyed ? keyed(path) : wordCount(path);
        if (inputSize == 0) throw new IllegalArgumentException("the input is empty");
        Map<String, Object> quickStart = Map.of("nimbus.monitor.freq.secs", 1, "supervisor.monitor.frequency.secs", 1);
        LocalCluster cluster = new LocalCluster.Builder().withSupervisors(1).withDaemonConf(quickStart).build();
        cluster.submitTopology("peer", tuned(), builder.createTopology());

        // Many short passes, so that the compiler has also seen how a pass starts and ends.
        int fanOut = keyed ? 1 : WORDS_PER_SENTENCE;
        pass(WARM_UP_PASS, fanOut);
        for (long start = System.nanoTime(); System.nanoTime() - start < WARM_UP_NANOS;) pass(WARM_UP_PASS, fanOut);
        return pass(count, fanOut);
    }

    private static Config tuned() {
        Config config = new Config();
        config.setNumWorkers(1);
        config.setNumAckers(0);
        config.put(Config.TOPOLOGY_PRODUCER_BATCH_SIZE, 1000);
        config.put(Config.TOPOLOGY_EXECUTOR_RECEIVE_BUFFER_SIZE, 32768);
        config.put(Config.TOPOLOGY_BATCH_FLUSH_INTERVAL_MILLIS, 10);
        config.put(Config.TOPOLOGY_STATS_SAMPLE_RATE, 0.0001);
        config.put(Config.TOPOLOGY_DISABLE_LOADAWARE_MESSAGING, true);
        // The threads outnumber the cores, so one that waits should stay out of the way.
        config.put(Config.TOPOLOGY_BOLT_WAIT_STRATEGY, WaitStrategyPark.class.getName());
        config.put(Config.TOPOLOGY_BOLT_WAIT_PARK_MICROSEC, 1000);
        config.put(Config.TOPOLOGY_BACKPRESSURE_WAIT_STRATEGY, WaitStrategyPark.class.getName());
        config.put(Config.TOPOLOGY_BACKPRESSURE_WAIT_PARK_MICROSEC, 1000);
        return config;
    }

    private static TopologyBuilder wordCount(Path path) throws IOException {
        byte[][] lines = Files.readAllLines(path).stream()
            .map(line -> line.getBytes(StandardCharsets.ISO_8859_1)).toArray(byte[][]::new);
        input = index -> new Values(new String(lines[index], StandardCharsets.ISO_8859_1));
        inputSize = lines.length;

        TopologyBuilder builder = new TopologyBuilder();
        builder.setSpout("source", new Source("sentence"));
        builder.setBolt("split", new Split()).shuffleGrouping("source").allGrouping("source", NUDGE);
        builder.setBolt("count", new Count()).fieldsGrouping("split", new Fields("word")).allGrouping("split", NUDGE);
        builder.setBolt("sink", new SumTallies()).globalGrouping("count").allGrouping("count", NUDGE);
        return builder;
    }

    private static TopologyBuilder keyed(Path path) throws IOException {
        LongBuffer file = ByteBuffer.wrap(Files.readAllBytes(path)).order(ByteOrder.LITTLE_ENDIAN).asLongBuffer();
        long[] numbers = new long[file.remaining()];
        file.get(numbers);
        input = index -> new Values(numbers[2 * index], numbers[2 * index + 1]);
        inputSize = numbers.length / 2;

        TopologyBuilder builder = new TopologyBuilder();
        builder.setSpout("source", new Source("key", "value"));
        builder.setBolt("sum", new SumByKey()).fieldsGrouping("source", new Fields("key")).allGrouping("source", NUDGE);
        return builder;
    }

    /** Sends `count` tuples, waits until `fanOut` for each have ended, and resets the bolts. */
    private static Result pass(long count, int fanOut) throws InterruptedException {
        long asked = System.nanoTime();
        PASSES.add(count);
        while (BOLTS.stream().mapToLong(bolt -> bolt.ended.get()).sum() != count * fanOut) {
            if (System.nanoTime() - asked > PATIENCE_NANOS) throw new IllegalStateException("the pass has not ended");
            nudgeWanted = true;
            Thread.sleep(5);
        }
        double seconds = (System.nanoTime() - passStart) / 1e9;
        long checksum = 0;
        for (Bolt bolt : BOLTS) {
            checksum += bolt.finish();
            bolt.ended.set(0);
        }
        return new Result(checksum, seconds);
    }

    private static void declareStreams(OutputFieldsDeclarer declarer, Fields fields) {
        declarer.declare(fields);
        declarer.declareStream(NUDGE, new Fields());
    }

    private static final class Source extends BaseRichSpout {
        private static final long serialVersionUID = 1;
        private static final int BURST = 100;
        private final Fields fields;
        private transient SpoutOutputCollector collector;
        private long left;
        private int next;

        Source(String... names) {
            fields = new Fields(names);
        }

        @Override
        public void open(Map<String, Object> config, TopologyContext context, SpoutOutputCollector given) {
            collector = given;
        }

        @Override
        public void nextTuple() {
            if (left == 0 && !PASSES.isEmpty()) {
                left = PASSES.remove();
                next = 0;
                passStart = System.nanoTime();
            }
            for (int sent = 0; sent < BURST && left > 0; sent++, left--) {
                collector.emit(input.apply(next));
                if (++next == inputSize) next = 0;
            }
            if (left == 0 && nudgeWanted) {
                nudgeWanted = false;
                collector.emit(NUDGE, List.of());
                collector.flush();
            }
        }

        @Override
        public void declareOutputFields(OutputFieldsDeclarer declarer) {
            declareStreams(declarer, fields);
        }
    }

    /** Neither anchors nor acks, as nothing is tracked. */
    private abstract static class Bolt extends BaseRichBolt {
        private static final long serialVersionUID = 1;
        private final Fields fields;
        /** The tuples of this pass that went no further than this task. */
        transient AtomicLong ended;
        transient OutputCollector collector;

        Bolt(String... names) {
            fields = new Fields(names);
        }

        abstract void process(Tuple tuple);

        /** Returns this task's part of the checksum, and forgets the pass. No tuple may be under way. */
        long finish() {
            return 0;
        }

        /** One thread counts, so this needs no locked instruction. */
        final void endTuple() {
            ended.setRelease(ended.getPlain() + 1);
        }

        @Override
        public void prepare(Map<String, Object> config, TopologyContext context, OutputCollector given) {
            collector = given;
            ended = new AtomicLong();
            BOLTS.add(this);
        }

        @Override
        public final void execute(Tuple tuple) {
            if (tuple.size() > 0) {
                process(tuple);
            } else {
                collector.emit(NUDGE, List.of());
                collector.flush();
            }
        }

        @Override
        public void declareOutputFields(OutputFieldsDeclarer declarer) {
            declareStreams(declarer, fields);
        }
    }

    private static final class Split extends Bolt {
        private static final long serialVersionUID = 1;

        Split() {
            super("word");
        }

        @Override
        void process(Tuple sentence) {
            for (String word : sentence.getString(0).split(" ")) collector.emit(new Values(word));
        }
    }

    private static final class Count extends Bolt {
        private static final long serialVersionUID = 1;
        private HashMap<String, long[]> counts = new HashMap<>();

        Count() {
            super("word", "count");
        }

        @Override
        void process(Tuple tuple) {
            String word = tuple.getString(0);
            collector.emit(new Values(word, ++counts.computeIfAbsent(word, absent -> new long[1])[0]));
        }

        @Override
        long finish() {
            counts = new HashMap<>();
            return 0;
        }
    }

    private static final class SumTallies extends Bolt {
        private static final long serialVersionUID = 1;
        private long total;

        @Override
        void process(Tuple tally) {
            total += tally.getLong(1) * tally.getString(0).length();
            endTuple();
        }

        @Override
        long finish() {
            long checksum = total;
            total = 0;
            return checksum;
        }
    }

    private static final class SumByKey extends Bolt {
        private static final long serialVersionUID = 1;
        private HashMap<Long, long[]> sums = new HashMap<>();

        @Override
        void process(Tuple pair) {
            sums.computeIfAbsent(pair.getLong(0), absent -> new long[1])[0] += pair.getLong(1);
            endTuple();
        }

        @Override
        long finish() {
            long checksum = 0;
            for (Map.Entry<Long, long[]> entry : sums.entrySet()) {
                long mixed = (entry.getKey() + entry.getValue()[0]) * 0x9e3779b97f4a7c15L;
                checksum += mixed ^ (mixed >>> 29);
            }
            sums = new HashMap<>();
            return checksum;
        }
    }
}
