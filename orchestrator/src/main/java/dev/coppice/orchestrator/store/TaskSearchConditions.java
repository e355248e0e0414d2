package dev.coppice.orchestrator.store;

import dev.coppice.orchestrator.api.Json;
import dev.coppice.orchestrator.api.LowerCaseEnum;
import dev.coppice.orchestrator.api.ReviewState;
import dev.coppice.orchestrator.api.StateName;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * What a user typed into the search, as conditions on {@code tasks}. Every word must match, in any order. The words
 * are only ever bound as values, so none of them is read as SQL or as an operator of FTS5.
 *
 * @param sql empty, or conditions that each begin with AND
 */
record TaskSearchConditions(String sql, Map<String, Object> values) {
    private static final int MOST_WORDS = 20;
    private static final Pattern GAP = Pattern.compile("[\\s\\p{Z}\\p{Cc}]+");
    private static final Pattern ID = Pattern.compile("(#?)([0-9]{1,15})(\\.[0-9]{1,6})?");

    /** The index knows nothing of punctuation, nor where words end in the scripts that have no spaces. */
    private static final Pattern UNINDEXED = Pattern.compile(
            "[^\\p{L}\\p{N}]+|.*[\\p{IsHan}\\p{IsHiragana}\\p{IsKatakana}\\p{IsThai}\\p{IsLao}\\p{IsKhmer}].*");

    private static final String IN_INDEX = "id IN (SELECT rowid FROM task_search WHERE task_search MATCH :phrase@)";
    private static final String IN_TEXT = "instr(lower(title || ' ' || repo || ' ' || prompt), lower(:text@))";
    private static final String IN_STATE = """
            id IN (SELECT task_id FROM shown_attempts WHERE state IN (SELECT value FROM json_each(:states@))
                UNION ALL SELECT task_id FROM reviews WHERE state IN (SELECT value FROM json_each(:states@)))""";

    static TaskSearchConditions of(String typed) {
        StringBuilder sql = new StringBuilder();
        Map<String, Object> values = new HashMap<>();
        List<String> words = GAP.splitAsStream(typed)
                .filter(word -> !word.isEmpty())
                .limit(MOST_WORDS)
                .toList();
        for (int index = 0; index < words.size(); index++) {
            String suffix = Integer.toString(index);
            TaskSearchConditions word = ofWord(words.get(index));
            sql.append(" AND (").append(word.sql().replace("@", suffix)).append(')');
            word.values().forEach((name, value) -> values.put(name + suffix, value));
        }
        return new TaskSearchConditions(sql.toString(), values);
    }

    /** In its SQL, {@code @} stands for the word's place. */
    private static TaskSearchConditions ofWord(String word) {
        if (UNINDEXED.matcher(word).matches()) {
            return new TaskSearchConditions(IN_TEXT, Map.of("text", word));
        }
        // A word may be half typed, but 1 is not the start of 17.
        String phrase = '"' + word.replace("\"", "\"\"") + (word.matches(".*\\p{L}") ? "\"*" : "\"");
        Matcher id = ID.matcher(word);
        if (id.matches()) {
            return new TaskSearchConditions(
                    "id = :id@ OR (" + IN_INDEX + " AND " + IN_TEXT + ")",
                    Map.of("id", Long.parseLong(id.group(2)), "phrase", phrase, "text", word));
        }
        List<String> states = statesNamed(word.toLowerCase(Locale.ROOT).replace('-', '_'));
        return states.isEmpty()
                ? new TaskSearchConditions(IN_INDEX, Map.of("phrase", phrase))
                : new TaskSearchConditions(
                        IN_INDEX + " OR " + IN_STATE, Map.of("phrase", phrase, "states", Json.write(states)));
    }

    /** Also by one of their words, so that "failed" finds a failed check. */
    private static List<String> statesNamed(String word) {
        return Stream.<LowerCaseEnum>concat(Stream.of(StateName.values()), Stream.of(ReviewState.values()))
                .map(LowerCaseEnum::label)
                .filter(state -> ("_" + state + "_").contains("_" + word + "_"))
                .toList();
    }
}
