package groundgraph;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.neo4j.graphdb.Result;
import org.neo4j.graphdb.Transaction;
import org.neo4j.kernel.api.exceptions.Status;

/** Runs the query texts in this jar for the generated wrappers. */
final class Queries {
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

    static Stream<Map<String, Object>> rows(Transaction transaction, String name, Map<String, Object> arguments) {
        String tense = arguments.get("at") == null ? "now/" : "past/";
        Result rows = transaction.execute(text(tense + name), arguments);
        if (rows.hasNext()) {
            return rows.stream();
        }
        rows.close();
        var question = new HashMap<String, Object>();
        question.put("arguments", arguments);
        question.put("world", arguments.get("world"));
        question.put("at", arguments.get("at"));
        try (Result problems = transaction.execute(text(tense + "reads/why_empty"), question)) {
            if (problems.hasNext()) {
                throw new Problem(String.valueOf(problems.next().get("problem")));
            }
        }
        return Stream.empty();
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
