package dev.coppice.worker.run;

import dev.coppice.worker.files.Journal;
import dev.coppice.worker.files.Trees;
import dev.coppice.worker.limits.DiskUse;
import dev.coppice.worker.machine.Machine;
import dev.coppice.worker.machine.Survey;
import dev.coppice.worker.output.LogFile;
import dev.coppice.worker.process.Supervised;
import dev.coppice.worker.spec.AttemptResult;
import dev.coppice.worker.spec.AttemptSpec;
import dev.coppice.worker.spec.Ending;
import dev.coppice.worker.spec.Problem;
import dev.coppice.worker.spec.Secrets;
import dev.coppice.worker.spec.TurnObserver;
import dev.coppice.worker.spec.Verdict;
import dev.coppice.worker.warm.Stores;
import dev.coppice.worker.workspace.SourceRepository;
import io.vertx.core.Vertx;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs attempts on this machine, and keeps their logs and worktrees in one folder. Every method may block. */
public final class Worker {
    private static final Logger LOG = LoggerFactory.getLogger(Worker.class);

    private final Vertx vertx;
    private final Path root;
    private final Stores stores;
    private final Supplier<Map<String, String>> environment;

    /** Bubblewrap is looked up on the PATH of {@code environment}. */
    public Worker(Vertx vertx, Path root, Supplier<Map<String, String>> environment) {
        this.vertx = vertx;
        this.root = root;
        this.environment = environment;
        this.stores = new Stores(root);
    }

    /** The pool of worktrees, the setup cache and the object store. */
    public Stores stores() {
        return stores;
    }

    /** Starts a real sandbox. Empty if that works. */
    public Optional<Problem> problem() {
        try {
            Machine.find(environment.get()).verify();
            return Optional.empty();
        } catch (Machine.Unfit e) {
            return Optional.of(e.problem());
        } catch (IOException e) {
            return Optional.of(new Problem("the sandbox cannot start: " + e.getMessage(), "run `coppice doctor`"));
        }
    }

    /** What else there is to know of the machine. */
    public List<Survey.Note> survey(boolean sandboxStarts) throws IOException {
        return new Survey(Machine.find(environment.get()), root).notes(sandboxStarts);
    }

    /** The spec of a turn that has begun, which {@link #run} picks up where it stands. */
    public Optional<AttemptSpec> begun(String id, int turn) throws IOException {
        return Journal.read(folder(id).turn(turn).resolve("spec.json"), AttemptSpec.class);
    }

    /** Runs a turn to its end. Calling it again, from any server, never runs a command twice. */
    public AttemptResult run(AttemptSpec spec, Secrets secrets, TurnObserver observer) throws InterruptedException {
        AttemptFolder folder = folder(spec.id());
        Path journal = folder.turn(spec.turn());
        Evidence evidence = new Evidence(spec, secrets.values());
        try {
            Optional<AttemptResult> recorded = Journal.read(journal.resolve("result.json"), AttemptResult.class);
            if (recorded.isPresent()) {
                return recorded.get();
            }
            Journal.write(Trees.createPrivate(journal).resolve("spec.json"), spec);
            evidence = new Evidence(
                    spec,
                    new FileSecrets(spec, folder)
                            .with(SecretPrints.unchanged(journal.resolve("prints.json"), secrets.values())));
            Machine machine = Machine.find(environment.get());
            Stage stage = Journal.once(
                    journal.resolve("stage.json"),
                    Stage.class,
                    () -> new StageBuilder(spec, folder, machine, secrets)
                            .build(
                                    SourceRepository.open(spec.repository().root(), secrets.userEnvironment()),
                                    stores.objects()));
            AttemptResult result = evidence.result(
                    turn(spec, machine, stage, secrets, observer, evidence).run(vertx));
            Journal.write(journal.resolve("result.json"), result);
            return result;
        } catch (IOException | RuntimeException e) {
            LOG.warn("attempt {} failed", spec.id(), e);
            endSteps(folder);
            return evidence.result(failure(e, folder));
        }
    }

    /** Runs only setup and the check, on the base, in a sandbox that is then thrown away. */
    public AttemptResult verify(AttemptSpec spec, Secrets secrets, TurnObserver observer)
            throws IOException, InterruptedException {
        AttemptFolder folder = folder(spec.id());
        abandon(spec.id());
        try {
            Trees.createPrivate(folder.turn(spec.turn()));
            Machine machine = Machine.find(environment.get());
            Stage stage = new StageBuilder(spec, folder, machine, secrets)
                    .build(
                            SourceRepository.open(spec.repository().root(), secrets.userEnvironment()),
                            stores.objects());
            Evidence evidence = new Evidence(spec, secrets.values());
            return evidence.result(
                    turn(spec, machine, stage, secrets, observer, evidence).verify(vertx));
        } finally {
            abandon(spec.id());
        }
    }

    private Turn turn(
            AttemptSpec spec, Machine machine, Stage stage, Secrets secrets, TurnObserver observer, Evidence evidence)
            throws IOException {
        AttemptFolder folder = folder(spec.id());
        StepRunner steps = new StepRunner(spec, folder, machine, evidence.secrets(), observer);
        return new Turn(new Site(spec, folder, machine, stage, secrets, observer, stores, steps), evidence);
    }

    /** Ends whatever runs under this id, and removes all of its files. */
    public void abandon(String id) throws IOException, InterruptedException {
        AttemptFolder folder = folder(id);
        if (Files.exists(folder.root())) {
            endSteps(folder);
            WorktreeMaker.giveBack(folder, stores);
            folder.releaseObjects(stores.objects());
            stores.trash().take(folder.root());
        }
    }

    /** Nothing may go on running unwatched, and no spool may keep a secret unmasked. */
    private static void endSteps(AttemptFolder folder) throws InterruptedException {
        for (Path step : Trees.children(folder.root()).stream()
                .flatMap(turn -> Trees.children(turn).stream())
                .toList()) {
            Supervised process = new Supervised(step);
            try {
                if (!step.startsWith(folder.box()) && process.claimed()) {
                    process.killAndWait();
                    StepRunner.tidy(step);
                }
            } catch (IOException e) {
                LOG.warn("cannot end {}", step, e);
            }
        }
    }

    static Verdict failure(Exception cause, AttemptFolder folder) {
        return Verdict.of(
                Ending.FAILED,
                Files.exists(folder.unsavedMark())
                        ? "the work could not be put on a branch, and stays in " + folder.workspaceInWords()
                                + ", where a reply picks it up: " + explain(cause)
                        : explain(cause));
    }

    /** The message of a file system error may be no more than a path, so it gets its kind too. */
    public static String explain(Exception e) {
        return e.getClass() == IOException.class || e instanceof Machine.Unfit
                ? String.valueOf(e.getMessage())
                : e.toString();
    }

    /** The commits that a turn saved beside its branch, such as stashes. */
    public List<String> aside(String id, int turn) throws IOException {
        return Journal.read(folder(id).turn(turn).resolve("saved.json"), Worktree.Saved.class)
                .map(Worktree.Saved::aside)
                .orElse(List.of());
    }

    /** Whether a new turn would find the worktree, home and conversation of the last. */
    public boolean canContinue(String id) {
        return Files.exists(folder(id).checkpoint());
    }

    /** The agent's own stream is kept apart only where it differs from the readable log. */
    public Path log(String id, boolean raw) {
        AttemptFolder folder = folder(id);
        return raw && LogFile.length(folder.rawLog()) > 0 ? folder.rawLog() : folder.log();
    }

    /** Where a log is written, whether or not it has anything in it. */
    public Path logFile(String id, boolean raw) {
        return raw ? folder(id).rawLog() : folder(id).log();
    }

    /** Whether the worktree is the only copy of some of the agent's work. */
    public boolean holdsUnsavedWork(String id) {
        return Files.exists(folder(id).unsavedMark()) || folder(id).holdsWorkOffTheBranch();
    }

    /** Walks the attempt's whole folder, but for its links to shared git objects, which the store counts once. */
    public long bytes(String id) throws IOException {
        return bytes(List.of(id)).getOrDefault(id, 0L);
    }

    /** Far quicker than asking for one at a time. */
    public Map<String, Long> bytes(List<String> ids) throws IOException {
        Map<Path, String> owners = new HashMap<>();
        Map<String, Long> sizes = new HashMap<>();
        for (String id : ids) {
            Trees.children(folder(id).root()).forEach(part -> owners.put(part, id));
            owners.remove(folder(id).objects());
            sizes.put(
                    id,
                    Trees.children(folder(id).objects()).stream()
                            .mapToLong(stores.objects()::ownBytes)
                            .sum());
        }
        DiskUse.bytes(List.copyOf(owners.keySet()))
                .forEach((part, bytes) -> sizes.merge(owners.get(part), bytes, Long::sum));
        return sizes;
    }

    public long freeBytes() {
        return root.toFile().getUsableSpace();
    }

    /** Moves all but an ended attempt's logs to the trash, which is quick. */
    public void release(String id) throws IOException {
        AttemptFolder folder = folder(id);
        WorktreeMaker.giveBack(folder, stores);
        folder.releaseObjects(stores.objects());
        for (Path part : Trees.children(folder.root())) {
            if (!part.equals(folder.log()) && !part.equals(folder.rawLog())) {
                stores.trash().take(part);
            }
        }
    }

    private AttemptFolder folder(String id) {
        return new AttemptFolder(root.resolve(id));
    }
}
