package dev.coppice.orchestrator.fleet.coordinator;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.coppice.orchestrator.api.WorkerState;
import dev.coppice.orchestrator.error.Refusal;
import dev.coppice.orchestrator.fleet.protocol.FleetMessages;
import dev.coppice.orchestrator.install.Version;
import dev.coppice.orchestrator.store.FleetTables;
import dev.coppice.orchestrator.task.RegisteredWorker;
import dev.coppice.orchestrator.task.WorkerJob;
import dev.coppice.orchestrator.task.WorkerNameValidator;
import dev.coppice.worker.journal.TextListHash;
import dev.coppice.worker.output.TerminalText;
import java.security.SecureRandom;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/** The workers that have a token. Only the tokens' hashes are stored. */
public final class WorkerRegistry {
    /** A poll lasts a minute. */
    private static final Duration SILENT_AFTER = Duration.ofSeconds(80);

    private static final int MOST_LABELS = 20;
    private static final int MOST_SLOTS = 1000;

    private final FleetStore store;
    private final Map<String, RegisteredWorker> members = new ConcurrentHashMap<>();
    private final Map<String, Instant> heard = new ConcurrentHashMap<>();

    public WorkerRegistry(FleetStore store) {
        this.store = store;
        store.read(FleetTables::members).forEach(member -> members.put(member.name(), member));
    }

    synchronized String enrol(String name) {
        checked(name, "a worker's name");
        if (members.containsKey(name)) {
            throw Refusal.badInput("there is a worker " + name
                    + " already; pick another name, or `coppice workers revoke " + name + "` first");
        }
        byte[] random = new byte[32];
        new SecureRandom().nextBytes(random);
        String token = "coppice-worker-" + HexFormat.of().formatHex(random);
        save(new RegisteredWorker(name, hash(token), "", List.of(), 0, WorkerState.NEW));
        return token;
    }

    synchronized void revoke(String name) {
        if (!members.containsKey(name)) {
            throw Refusal.notFound(
                    "there is no worker '" + TerminalText.line(name, 40) + "'; `coppice workers` lists them");
        }
        store.write(tables -> tables.remove(name));
        members.remove(name);
    }

    /** Does not block. */
    Optional<String> nameOf(String token) {
        String hash = hash(token);
        return members.values().stream()
                .filter(member -> member.tokenHash().equals(hash))
                .map(RegisteredWorker::name)
                .findFirst();
    }

    synchronized void greet(WorkerJob.Holder holder, FleetMessages.Hello hello) {
        if (!Version.current().equals(hello.version())) {
            throw Refusal.badInput(
                    "the orchestrator is Coppice " + Version.current() + "; install the same version on this worker");
        }
        if (hello.labels() == null
                || hello.labels().size() > MOST_LABELS
                || hello.slots() < 1
                || hello.slots() > MOST_SLOTS
                || hello.state() == null
                || !(hello.state().runsJobs() || hello.state() == WorkerState.STOPPED)) {
            throw Refusal.badInput("a worker has from 1 to " + MOST_SLOTS + " slots and at most " + MOST_LABELS
                    + " labels; start it with fewer");
        }
        hello.labels().forEach(label -> checked(label, "a label"));
        find(holder.name())
                .map(known -> new RegisteredWorker(
                        known.name(),
                        known.tokenHash(),
                        holder.instance(),
                        hello.labels(),
                        hello.slots(),
                        hello.state()))
                .ifPresent(this::save);
    }

    void heard(String name, Instant when) {
        heard.merge(name, when, (before, now) -> now.isAfter(before) ? now : before);
    }

    boolean wasHeardWithin(String name, Duration span) {
        return heard.getOrDefault(name, Instant.EPOCH).plus(span).isAfter(Instant.now());
    }

    /** Until it is heard again. */
    synchronized void lost(WorkerJob.Holder holder) {
        find(holder.name())
                .filter(member -> member.instance().equals(holder.instance()))
                .ifPresent(member -> save(member.in(WorkerState.LOST)));
    }

    /** One that was given up is back once it polls. */
    synchronized void polled(RegisteredWorker member, Instant when) {
        Instant before = heard.get(member.name());
        heard(member.name(), when);
        if (before != null && when.isAfter(before)) {
            find(member.name())
                    .filter(known -> known.state() == WorkerState.LOST)
                    .ifPresent(known -> save(known.in(WorkerState.READY)));
        }
    }

    Optional<RegisteredWorker> find(String name) {
        return Optional.ofNullable(members.get(name));
    }

    List<RegisteredWorker> all() {
        return members.values().stream()
                .sorted(Comparator.comparing(RegisteredWorker::name))
                .toList();
    }

    WorkerState stateOf(RegisteredWorker member) {
        return member.state().runsJobs() && !wasHeardWithin(member.name(), SILENT_AFTER)
                ? WorkerState.SILENT
                : member.state();
    }

    boolean serves(String label) {
        return members.values().stream()
                .anyMatch(member -> member.labels().contains(label) && stateOf(member) == WorkerState.READY);
    }

    private void save(RegisteredWorker member) {
        if (!member.equals(members.get(member.name()))) {
            store.write(tables -> tables.save(member));
            members.put(member.name(), member);
        }
    }

    private static void checked(String name, String what) {
        try {
            WorkerNameValidator.check(name, what);
        } catch (IllegalArgumentException e) {
            throw Refusal.badInput(String.valueOf(e.getMessage()));
        }
    }

    private static String hash(String token) {
        return HexFormat.of().formatHex(TextListHash.sha256().digest(token.getBytes(UTF_8)));
    }
}
