package dev.coppice.worker.step;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.coppice.worker.agent.AgentOutputReader;
import dev.coppice.worker.agent.AgentReport;
import dev.coppice.worker.output.FileFollower;
import dev.coppice.worker.output.LineSplitter;
import dev.coppice.worker.output.Redactor;
import dev.coppice.worker.output.StepLogWriter;
import dev.coppice.worker.output.TerminalText;
import dev.coppice.worker.output.TextTail;
import dev.coppice.worker.process.SupervisedProcess;
import dev.coppice.worker.spec.StreamFormat;
import dev.coppice.worker.threads.IoSupplier;
import java.io.Closeable;
import java.io.IOException;
import java.util.List;
import java.util.Map;

/** Carries a step's output from its spool files into the attempt's logs: masked, parsed and free of escapes. */
final class StepOutputCopier implements Closeable {
    private static final int LONGEST_TEXT_LINE = 64 * 1024;
    private static final int LONGEST_EVENT = 8 * 1024 * 1024;

    private final StepLogWriter log;
    private final StepLogWriter rawLog;
    private final IoSupplier<Map<String, String>> newSecrets;
    private final boolean structured;
    private final AgentOutputReader stream;
    private final Source output;
    private final Source errors;
    // Unescaping JSON or dropping an escape sequence can put a secret together again, so text is masked twice.
    private final Redactor readable;
    private final StringBuilder unwritten = new StringBuilder();
    private final TextTail tail = new TextTail();
    private boolean midLine;

    private record Source(FileFollower spool, Redactor redactor, LineSplitter lines) {}

    /** {@code newSecrets} is asked whenever there is output, for secrets that have appeared since. */
    StepOutputCopier(
            SupervisedProcess process,
            StreamFormat format,
            Map<String, String> secrets,
            IoSupplier<Map<String, String>> newSecrets,
            StepLogWriter log,
            StepLogWriter rawLog) {
        this.newSecrets = newSecrets;
        this.log = log;
        this.rawLog = rawLog;
        structured = format != StreamFormat.TEXT;
        readable = new Redactor(secrets);
        stream = new AgentOutputReader(format, unwritten::append);
        output = new Source(
                new FileFollower(process.output()),
                new Redactor(secrets),
                new LineSplitter(structured ? LONGEST_EVENT : LONGEST_TEXT_LINE, stream::line));
        errors = new Source(
                new FileFollower(process.errors()),
                new Redactor(secrets),
                new LineSplitter(LONGEST_TEXT_LINE, unwritten::append));
    }

    /** Moves one chunk of each stream, and says whether there was any. */
    boolean pump() throws IOException {
        byte[] outputBytes = output.spool().next();
        byte[] errorBytes = errors.spool().next();
        boolean moved = outputBytes.length + errorBytes.length > 0;
        if (moved) {
            Map<String, String> more = newSecrets.get();
            List.of(output.redactor(), errors.redactor(), readable).forEach(redactor -> redactor.add(more));
        }
        accept(output.redactor().accept(outputBytes), errors.redactor().accept(errorBytes));
        if (!moved && !structured) {
            output.lines().flush();
        }
        write();
        return moved;
    }

    /** Drains the spools of a step that has ended. */
    AgentReport finish() throws IOException {
        boolean more = true;
        while (more) {
            more = pump();
        }
        accept(output.redactor().finish(), errors.redactor().finish());
        output.lines().finish();
        errors.lines().finish();
        AgentReport report = stream.report();
        write();
        append(readable.finish());
        if (midLine) {
            log.write(new byte[] {'\n'});
        }
        return report;
    }

    long bytes() {
        return output.spool().length() + errors.spool().length();
    }

    String tail() {
        return tail.text();
    }

    private void accept(byte[] outputBytes, byte[] errorBytes) throws IOException {
        if (structured) {
            rawLog.write(outputBytes);
        }
        output.lines().accept(outputBytes);
        errors.lines().accept(errorBytes);
    }

    private void write() throws IOException {
        if (!unwritten.isEmpty()) {
            // A progress bar redraws itself after a lone carriage return.
            String text = TerminalText.plain(
                    unwritten.toString().replace("\r\n", "\n").replace('\r', '\n'));
            unwritten.setLength(0);
            append(readable.accept(text.getBytes(UTF_8)));
        }
    }

    private void append(byte[] bytes) throws IOException {
        if (bytes.length > 0) {
            log.write(bytes);
            tail.append(new String(bytes, UTF_8));
            midLine = bytes[bytes.length - 1] != '\n';
        }
    }

    @Override
    public void close() throws IOException {
        try (rawLog) {
            log.close();
        }
    }
}
