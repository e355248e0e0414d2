package dev.coppice.worker.shell;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.util.Objects.requireNonNullElse;

import dev.coppice.worker.attempt.AttemptFolder;
import dev.coppice.worker.egress.Egress;
import dev.coppice.worker.egress.TurnTrafficMonitor;
import dev.coppice.worker.layout.SandboxLayout;
import dev.coppice.worker.spec.Ending;
import dev.coppice.worker.spec.Mount;
import dev.coppice.worker.spec.Phase;
import dev.coppice.worker.spec.SandboxPaths;
import dev.coppice.worker.spec.Secrets;
import dev.coppice.worker.spec.ServiceSpec;
import dev.coppice.worker.spec.TurnResult;
import dev.coppice.worker.spec.TurnSpec;
import dev.coppice.worker.spec.WorkingFoldersAndServices;
import dev.coppice.worker.step.Step;
import io.vertx.core.Vertx;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Runs setup, the services and the check on a task's base, and finds what a failure asked for in vain. Blocks. */
public record Trial(Vertx vertx, Path attempts, TurnSpec spec, Secrets secrets) {
    private static final String TRACE = "trace";

    /**
     * How it ended.
     *
     * @param missedPaths those that exist on the host; known only if it was {@code traced}
     * @param shows whether the sandbox has a mount for a path
     * @param variables the names of those that the commands had
     */
    public record Outcome(
            TurnResult result,
            List<String> refusedHosts,
            boolean traced,
            Set<Path> missedPaths,
            Predicate<Path> shows,
            Set<String> variables) {}

    /** With {@code strace}, a failure is run again under it. The first run is not, since debuggers and sanitizers notice. */
    public Outcome run(@Nullable Path strace, Consumer<String> progress) throws IOException, InterruptedException {
        // With no check, the services are still started.
        Outcome plain = runOnce(
                spec.withCommands(spec.setup(), requireNonNullElse(spec.check(), "true"), spec.project()),
                null,
                progress);
        if (strace == null
                || !Set.of(Ending.FAILED, Ending.CHECK_FAILED)
                        .contains(plain.result().verdict().ending())) {
            return plain;
        }
        progress.accept("── running it again, to see what it misses\n");
        WorkingFoldersAndServices project = spec.project();
        List<ServiceSpec> services = project.services().stream()
                .map(service -> new ServiceSpec(
                        service.name(),
                        traced(strace, service.run()),
                        service.ready(),
                        service.folder(),
                        service.timeout()))
                .toList();
        Outcome again = runOnce(
                spec.withCommands(
                        spec.setup() == null ? null : traced(strace, spec.setup()),
                        traced(strace, requireNonNullElse(spec.check(), "true")),
                        new WorkingFoldersAndServices(
                                project.folder(),
                                project.setupFolder(),
                                project.checkFolder(),
                                project.setupInputs(),
                                services)),
                strace,
                output -> {});
        return new Outcome(
                plain.result(),
                plain.refusedHosts(),
                again.traced(),
                again.missedPaths(),
                plain.shows(),
                plain.variables());
    }

    private static String traced(Path strace, String script) {
        return Stream.of(
                        List.of(strace.toString()),
                        MissingPathCollector.options(SandboxPaths.SERVICES.resolve(TRACE)),
                        List.of("bash", "-c", script))
                .flatMap(List::stream)
                .map(word -> "'" + word.replace("'", "'\\''") + "'")
                .collect(Collectors.joining(" ", "exec ", ""));
    }

    private Outcome runOnce(TurnSpec turn, @Nullable Path strace, Consumer<String> progress)
            throws IOException, InterruptedException {
        try (ScratchAttempt attempt = new ScratchAttempt(attempts, turn, secrets)) {
            AttemptFolder folder = attempt.folder();
            SandboxLayout layout = attempt.buildLayout(Stream.ofNullable(strace).toList());
            TurnTrafficMonitor traffic = attempt.newTrafficMonitor();
            TurnResult result;
            Egress egress = attempt.openEgress(vertx, layout, traffic);
            try (egress) {
                result = attempt.run(
                        layout, phases -> phases.forCommand("the check", false), Step.Stopper.NEVER, progress);
            }
            MissingPathCollector trace = new MissingPathCollector(layout.worktree()
                    .resolve(
                            result.phase() == Phase.CHECK
                                    ? turn.project().checkFolder()
                                    : turn.project().setupFolder()));
            Path file = folder.services().resolve(TRACE);
            boolean traced = Files.isRegularFile(file, NOFOLLOW_LINKS);
            if (traced) {
                try (InputStream in = Files.newInputStream(file, NOFOLLOW_LINKS)) {
                    trace.read(in);
                }
            }
            // A setup with inputs misses the other tracked files, and every build looks for what it is about to make.
            trace.paths()
                    .removeIf(path -> path.startsWith(layout.worktree())
                            && Files.exists(
                                    folder.workspace().resolve(layout.worktree().relativize(path)), NOFOLLOW_LINKS));
            return new Outcome(
                    result,
                    traffic.current().refused(),
                    traced,
                    trace.paths(),
                    path -> layout.system().mounts().stream()
                            .anyMatch(mount -> mount.kind() != Mount.Kind.WRITABLE && path.startsWith(mount.target())),
                    Stream.concat(layout.system().env().keySet().stream(), secrets.values().keySet().stream())
                            .collect(Collectors.toSet()));
        }
    }
}
