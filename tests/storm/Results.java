import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.IntFunction;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;

/** The files that the tasks of `everything` have left in a folder. */
record Results(String folder) {
    private static final Results EMBEDDED = new Results("embedded");

    /** Waits until every task is closed. */
    void verify() throws Exception {
        try {
            Checks.await("every task to close", () -> files().equals(EMBEDDED.files()));
        } catch (AssertionError failure) {
            throw new AssertionError("the tasks have left " + files(), failure);
        }
        sameAsEmbedded("the word count, with what close emits", "sentences", "totals");
        sameAsEmbedded("event-time windows and late tuples", "sums");
        verifyGroupings();
        sameAsEmbedded("extreme values", "values");
        sameAsEmbedded("fails and replays", "tickets");
        sameAsEmbedded("ticks", "storm-ticks", "own-ticks");
        sameAsEmbedded("the program's arguments", "noisy");
    }

    private Set<String> files() {
        return new TreeSet<>(List.of(new File(folder).list()));
    }

    /** Of all its tasks, sorted. */
    private List<String> lines(String component) throws IOException {
        List<String> lines = new ArrayList<>();
        for (String file : files()) {
            if (file.startsWith(component + ".")) lines.addAll(Files.readAllLines(Path.of(folder, file)));
        }
        lines.sort(null);
        return lines;
    }

    private void sameAsEmbedded(String what, String... components) throws IOException {
        for (String component : components) {
            Checks.check(!lines(component).isEmpty(), component + " has results");
            Checks.same(lines(component), EMBEDDED.lines(component), component);
        }
        Checks.passed(what);
    }

    private List<Integer> ids(String bolt, int task) throws IOException {
        return Files.readAllLines(Path.of(folder, bolt + "." + task)).stream()
            .map(line -> Integer.valueOf(line.trim())).sorted().toList();
    }

    private static List<Integer> idsWhere(IntPredicate wanted) {
        return IntStream.range(0, 600).filter(wanted).boxed().toList();
    }

    private void verifyGroupings() throws IOException {
        for (int task : List.of(0, 1, 2)) {
            Checks.same(ids("all", task), idsWhere(id -> true), "all");
            Checks.same(ids("global", task), idsWhere(id -> task == 0), "global");
            Checks.same(ids("direct", task), idsWhere(id -> id % 3 == task), "direct");
            Checks.same(ids("custom", task), idsWhere(id -> id % 3 == task || (id + 1) % 3 == task), "custom");
            Checks.same(ids("shuffle", task).size(), 200, "a share of shuffle");
            // The tasks have one executor, so they are all local or all remote.
            Checks.same(ids("local", task).size(), 200, "a share of local_or_shuffle");
        }
        for (String bolt : List.of("shuffle", "local", "none", "member", "members", "lambda", "partial")) {
            Checks.same(spread(bolt), idsWhere(id -> true), bolt);
        }
        Checks.same(spread("named"), idsWhere(id -> id % 2 == 1), "the named stream");
        Checks.same(tasksForAKey("member", id -> id % 11), Set.of(1), "fields on a member");
        Checks.same(tasksForAKey("members", id -> List.of(id % 11, id % 4)), Set.of(1), "fields on two members");
        Checks.check(!tasksForAKey("members", id -> id % 11).equals(Set.of(1)), "the second member counts");
        Checks.check(!tasksForAKey("members", id -> id % 4).equals(Set.of(1)), "the first member counts");
        Checks.same(tasksForAKey("lambda", id -> id % 10), Set.of(1), "fields on a lambda");
        Checks.same(Collections.max(tasksForAKey("partial", id -> id % 4)), 2, "partial_key");
        Checks.passed("every grouping");
    }

    /** The ids of all its tasks, of which none may be idle. */
    private List<Integer> spread(String bolt) throws IOException {
        List<Integer> all = new ArrayList<>();
        for (int task = 0; task < 3; task++) Checks.check(all.addAll(ids(bolt, task)), bolt + " uses task " + task);
        all.sort(null);
        return all;
    }

    /** The numbers of tasks that the keys have reached. */
    private Set<Integer> tasksForAKey(String bolt, IntFunction<Object> key) throws IOException {
        Map<Object, Set<Integer>> reached = new HashMap<>();
        for (int task = 0; task < 3; task++) {
            for (int id : ids(bolt, task)) reached.computeIfAbsent(key.apply(id), k -> new HashSet<>()).add(task);
        }
        return new HashSet<>(reached.values().stream().map(Set::size).toList());
    }
}
