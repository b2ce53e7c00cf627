import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.time.Duration;
import java.util.*;
import java.util.stream.*;
import org.apache.kafka.clients.admin.*;
import org.apache.kafka.clients.consumer.*;
import org.apache.kafka.clients.producer.*;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.*;

/** Fills and inspects topics with Kafka's own client. It answers each line with a line, so one JVM serves a run. */
public class Probe {
    static final int PARTITIONS = 4;
    static final int LARGE_AT = 100;
    static Map<String, Object> broker;
    static Admin admin;

    public static void main(String[] arguments) throws Exception {
        broker = Map.of("bootstrap.servers", arguments[0]);
        admin = Admin.create(broker);
        var in = new BufferedReader(new InputStreamReader(System.in));
        for (String line; (line = in.readLine()) != null; ) {
            String[] words = line.split(" ");
            System.out.println(switch (words[0]) {
                case "create" -> create(Arrays.copyOfRange(words, 1, words.length));
                case "fill" -> fill(words[1], Integer.parseInt(words[2]), words[3]);
                case "committed" -> committed(words[1]);
                case "compare" -> compare(words[1], words[2]);
                default -> throw new IllegalArgumentException(line);
            });
        }
    }

    static String create(String[] topics) throws Exception {
        admin.createTopics(Stream.of(topics).map(name -> new NewTopic(name, PARTITIONS, (short) 1)).toList())
            .all().get();
        return "ok";
    }

    /** Gives each partition `count` records: "plain", with one "large" in partition 0, or with "gaps". */
    static String fill(String topic, int count, String kind) {
        boolean gaps = kind.equals("gaps");
        var properties = new HashMap<>(broker);
        if (gaps) properties.put("transactional.id", topic);
        try (var producer = new KafkaProducer<>(properties, new StringSerializer(), new StringSerializer())) {
            if (gaps) producer.initTransactions();
            for (int half = 0; half < 2; ++half) {
                if (gaps) {
                    producer.beginTransaction();
                    for (int p = 0; p < PARTITIONS; ++p) producer.send(new ProducerRecord<>(topic, p, "", "aborted"));
                    producer.flush();
                    producer.abortTransaction();
                    producer.beginTransaction();
                }
                for (int i = half * count / 2; i < (half + 1) * count / 2; ++i) {
                    for (int p = 0; p < PARTITIONS; ++p) {
                        String id = p + "-" + i;
                        String key = i == 1 ? null : i == 2 ? "" : id;
                        String value = i == 3 ? null : i == 4 ? "" : id + "\0\u00e9";
                        if (kind.equals("large") && p == 0 && i == LARGE_AT) value = "x".repeat(5000);
                        producer.send(new ProducerRecord<>(topic, p, key, value));
                    }
                }
                if (gaps) producer.commitTransaction();
            }
        }
        return "ok";
    }

    static List<TopicPartition> partitions(String topic) {
        return IntStream.range(0, PARTITIONS).mapToObj(p -> new TopicPartition(topic, p)).toList();
    }

    /** The offsets that the copy of `topic` has committed, in the order of the partitions. */
    static String committed(String topic) throws Exception {
        var offsets = admin.listConsumerGroupOffsets("copy-to-" + topic + "-copy").partitionsToOffsetAndMetadata().get();
        return partitions(topic).stream().map(offsets::get).map(at -> at == null ? "0" : "" + at.offset())
            .collect(Collectors.joining(" "));
    }

    /** How many of the first topic's records are missing from the second, and how many others that has. */
    static String compare(String from, String to) {
        var surplus = new HashMap<List<Object>, Integer>();
        count(from, -1, surplus);
        count(to, 1, surplus);
        return "missing=" + surplus.values().stream().mapToInt(n -> Math.max(-n, 0)).sum()
            + " extra=" + surplus.values().stream().mapToInt(n -> Math.max(n, 0)).sum();
    }

    static void count(String topic, int each, Map<List<Object>, Integer> counts) {
        var properties = new HashMap<>(broker);
        properties.putAll(Map.of("isolation.level", "read_committed", "fetch.max.wait.ms", 10));
        try (var consumer = new KafkaConsumer<>(properties, new StringDeserializer(), new StringDeserializer())) {
            consumer.assign(partitions(topic));
            consumer.seekToBeginning(partitions(topic));
            var ends = consumer.endOffsets(partitions(topic));
            while (ends.keySet().stream().anyMatch(p -> consumer.position(p) < ends.get(p))) {
                for (var record : consumer.poll(Duration.ofMillis(50)))
                    counts.merge(Arrays.asList(record.key(), record.value(), record.timestamp()), each, Integer::sum);
            }
        }
    }
}
