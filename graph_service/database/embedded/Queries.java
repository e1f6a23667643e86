package groundgraph;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.neo4j.graphdb.Label;
import org.neo4j.graphdb.Lock;
import org.neo4j.graphdb.Node;
import org.neo4j.graphdb.Result;
import org.neo4j.graphdb.Transaction;
import org.neo4j.kernel.api.exceptions.Status;

/** Runs the query texts in this jar for the generated wrappers. */
final class Queries {
    private static final Label WORLD = Label.label("World");
    private static final Map<String, String> TEXTS = new ConcurrentHashMap<>();

    /** Neo4j shows the message of an exception that has a status as it is, and wraps any other in its own words. */
    static final class Problem extends RuntimeException implements Status.HasStatus {
        Problem(String message) {
            // Neo4j uses the message as a format string.
            super(message.replace("%", "%%"), null, false, false);
        }

        @Override
        public Status status() {
            return Status.Statement.ArgumentError;
        }
    }

    /** Neo4j shows a commit to readers piece by piece, so they share the lock that a world's writers take. */
    static Stream<Map<String, Object>> rows(Transaction transaction, String name, Map<String, Object> arguments) {
        Node world = arguments.get("world") instanceof String named ? transaction.findNode(WORLD, "name", named) : null;
        try (Lock shared = world == null ? null : transaction.acquireReadLock(world)) {
            return rowsOrProblem(transaction, name, arguments).stream();
        }
    }

    private static List<Map<String, Object>> rowsOrProblem(
            Transaction transaction, String name, Map<String, Object> arguments) {
        String tense = arguments.get("at") == null ? "now/" : "past/";
        try (Result rows = transaction.execute(text(tense + name), arguments)) {
            if (rows.hasNext()) {
                return rows.stream().toList();
            }
        }
        var question = new HashMap<String, Object>();
        question.put("arguments", arguments);
        question.put("world", arguments.get("world"));
        question.put("at", arguments.get("at"));
        try (Result problems = transaction.execute(text(tense + "reads/why_empty"), question)) {
            if (problems.hasNext()) {
                throw new Problem(String.valueOf(problems.next().get("problem")));
            }
        }
        return List.of();
    }

    static Double asFloat(Object number) {
        return number == null ? null : ((Number) number).doubleValue();
    }

    private static String text(String name) {
        return TEXTS.computeIfAbsent(name, Queries::read);
    }

    private static String read(String name) {
        try (var resource = Queries.class.getResourceAsStream(name + ".cypher")) {
            return new String(resource.readAllBytes(), StandardCharsets.UTF_8);
        } catch (IOException error) {
            throw new UncheckedIOException(error);
        }
    }
}
