package dev.coppice.orchestrator.pages;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.coppice.orchestrator.api.StateName;
import dev.coppice.orchestrator.queue.TaskQueries;
import dev.coppice.worker.output.TerminalText;
import dev.coppice.worker.turn.AttemptStorage;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Path;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;

/** What each running attempt did last: the last line of its log. Only the log's end is read. */
public record LastLogLineReader(TaskQueries tasks, AttemptStorage storage) {
    private static final int TAIL_BYTES = 2048;
    private static final int LONGEST = 160;

    /** By the attempt's id. Blocks. */
    Map<String, String> read() {
        return tasks.attemptsIn(StateName.RUNNING).stream()
                .map(attempt -> attempt.id().toString())
                .collect(Collectors.toMap(Function.identity(), id -> lastLine(storage.log(id, false))));
    }

    /** Empty before the log has been started. */
    static String lastLine(Path log) {
        try (RandomAccessFile file = new RandomAccessFile(log.toFile(), "r")) {
            byte[] bytes = new byte[TAIL_BYTES];
            file.seek(Math.max(0, file.length() - TAIL_BYTES));
            String tail = new String(bytes, 0, Math.max(0, file.read(bytes)), UTF_8).stripTrailing();
            // The cut may have split a character.
            return TerminalText.line(tail.substring(tail.lastIndexOf('\n') + 1).replace("\uFFFD", ""), LONGEST);
        } catch (IOException e) {
            return "";
        }
    }
}
