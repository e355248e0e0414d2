package dev.coppice.orchestrator.cli.command;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.coppice.orchestrator.cli.client.HttpResponse;
import dev.coppice.orchestrator.cli.render.Pager;
import dev.coppice.orchestrator.cli.render.StyledText;
import dev.coppice.orchestrator.cli.render.StyledText.Style;
import dev.coppice.orchestrator.cli.render.Terminal;
import dev.coppice.orchestrator.cli.render.TerminalFormat;
import dev.coppice.orchestrator.error.Refusal;
import dev.coppice.worker.spec.AmountFormat;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(description = "Print, as a patch, what accepting an attempt would give its target.")
final class DiffCommand extends TaskIdSubcommand {
    @Parameters(index = "1", arity = "0..1", paramLabel = "OTHER", description = "An attempt to compare with instead.")
    @Nullable
    String against;

    @Option(names = "--into", paramLabel = "BRANCH", description = "Another target, as for accept.")
    @Nullable
    String into;

    @Option(names = "--stat", description = "Print a line for each file, and the sums.")
    boolean stat;

    record Report(String id, String patch, String from, String commit, boolean landed) {}

    /** Passes a patch of any size on to a pipe or file. Without one it holds the patch, as far as memory allows. */
    private static final class Sink extends OutputStream {
        private static final long MOST_HELD_BYTES = 32 << 20;

        private final @Nullable Terminal pipe;
        private final ByteArrayOutputStream held = new ByteArrayOutputStream();
        private long size;

        Sink(@Nullable Terminal pipe) {
            this.pipe = pipe;
        }

        @Override
        public void write(int one) {
            write(new byte[] {(byte) one}, 0, 1);
        }

        @Override
        public void write(byte[] bytes, int offset, int length) {
            size += length;
            if (pipe != null) {
                pipe.exact(Arrays.copyOfRange(bytes, offset, offset + length));
            } else if (size <= MOST_HELD_BYTES) {
                held.write(bytes, offset, length);
            } else {
                throw Refusal.badInput("the patch is over " + AmountFormat.size(MOST_HELD_BYTES)
                        + ", too large for a terminal or JSON; redirect the plain patch to a file, or use --stat");
            }
        }
    }

    @Override
    int run(CommandContext context) throws IOException {
        Sink sink = new Sink(json || stat || context.terminal().interactive() ? null : context.terminal());
        HttpResponse response = context.client().diff(id, against, into, stat, sink);
        byte[] patch = sink.held.toByteArray();
        String from = response.header("coppice-from");
        String commit = response.header("coppice-commit");
        boolean landed = "true".equals(response.header("coppice-landed"));
        if (json) {
            context.terminal().json(new Report(id, new String(patch, UTF_8), from, commit, landed));
        } else if (sink.size == 0) {
            context.terminal().progress("No changes.");
        } else if (stat) {
            context.terminal().result(new String(patch, UTF_8).stripTrailing());
        } else if (context.terminal().interactive()) {
            Pager pager = new Pager(context.terminal(), context.environment());
            pager.show(colour(new String(patch, UTF_8), pager.newText()));
            if (against == null && !landed) {
                context.terminal()
                        .progress("To land just this: coppice accept " + id + (into == null ? "" : " --into " + into)
                                + " --from " + TerminalFormat.shortCommit(from) + " --commit "
                                + TerminalFormat.shortCommit(commit));
            }
        }
        if (landed && !json && sink.size > 0) {
            context.terminal().progress("The target has all of this already.");
        }
        return 0;
    }

    private static StyledText colour(String patch, StyledText out) {
        boolean inHunk = false;
        // Not lines(), which would let a carriage return start a line of the agent's choosing.
        for (String line : patch.substring(0, patch.length() - 1).split("\n", -1)) {
            inHunk = line.startsWith("@@") || (inHunk && !line.startsWith("diff --git "));
            out.add(inHunk ? styleInHunk(line) : Style.BOLD, line).add("\n");
        }
        return out;
    }

    private static Style styleInHunk(String line) {
        return switch (line.isEmpty() ? ' ' : line.charAt(0)) {
            case '+' -> Style.GREEN;
            case '-' -> Style.RED;
            case '@' -> Style.CYAN;
            default -> Style.PLAIN;
        };
    }
}
