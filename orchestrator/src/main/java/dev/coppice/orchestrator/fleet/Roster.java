package dev.coppice.orchestrator.fleet;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.coppice.orchestrator.api.Refusal;
import dev.coppice.orchestrator.queue.RemoteBook;
import dev.coppice.orchestrator.store.FleetTables;
import dev.coppice.orchestrator.task.Job;
import dev.coppice.orchestrator.task.Member;
import dev.coppice.orchestrator.task.Names;
import dev.coppice.orchestrator.wire.Messages;
import dev.coppice.worker.files.Fingerprint;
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
final class Roster {
    /** A poll lasts a minute. */
    private static final Duration SILENT_AFTER = Duration.ofSeconds(80);

    private static final int MOST_LABELS = 20;
    private static final int MOST_SLOTS = 1000;

    private final RemoteBook book;
    private final Map<String, Member> members = new ConcurrentHashMap<>();
    private final Map<String, Instant> heard = new ConcurrentHashMap<>();

    Roster(RemoteBook book) {
        this.book = book;
        book.read(FleetTables::members).forEach(member -> members.put(member.name(), member));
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
        save(new Member(name, hash(token), "", List.of(), 0, "new"));
        return token;
    }

    synchronized void revoke(String name) {
        if (!members.containsKey(name)) {
            throw Refusal.notFound(
                    "there is no worker '" + TerminalText.line(name, 40) + "'; `coppice workers` lists them");
        }
        book.write(tables -> tables.remove(name));
        members.remove(name);
    }

    /** Does not block. */
    Optional<String> nameOf(String token) {
        String hash = hash(token);
        return members.values().stream()
                .filter(member -> member.tokenHash().equals(hash))
                .map(Member::name)
                .findFirst();
    }

    synchronized void greet(Job.Holder holder, Messages.Hello hello) {
        if (hello.labels() == null
                || hello.labels().size() > MOST_LABELS
                || hello.slots() < 1
                || hello.slots() > MOST_SLOTS
                || !String.valueOf(hello.state()).matches("ready|draining|stopped")) {
            throw Refusal.badInput("a worker has from 1 to " + MOST_SLOTS + " slots and at most " + MOST_LABELS
                    + " labels; start it with fewer");
        }
        hello.labels().forEach(label -> checked(label, "a label"));
        find(holder.name())
                .map(known -> new Member(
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
    synchronized void lost(Job.Holder holder) {
        find(holder.name())
                .filter(member -> member.instance().equals(holder.instance()))
                .ifPresent(member -> save(member.in("lost")));
    }

    /** One that was given up is back once it polls. */
    synchronized void polled(Member member, Instant when) {
        Instant before = heard.get(member.name());
        heard(member.name(), when);
        if (before != null && when.isAfter(before)) {
            find(member.name())
                    .filter(known -> known.state().equals("lost"))
                    .ifPresent(known -> save(known.in("ready")));
        }
    }

    Optional<Member> find(String name) {
        return Optional.ofNullable(members.get(name));
    }

    List<Member> all() {
        return members.values().stream()
                .sorted(Comparator.comparing(Member::name))
                .toList();
    }

    String stateOf(Member member) {
        return member.state().matches("ready|draining") && !wasHeardWithin(member.name(), SILENT_AFTER)
                ? "silent"
                : member.state();
    }

    boolean serves(String label) {
        return members.values().stream()
                .anyMatch(member ->
                        member.labels().contains(label) && stateOf(member).equals("ready"));
    }

    private void save(Member member) {
        if (!member.equals(members.get(member.name()))) {
            book.write(tables -> tables.save(member));
            members.put(member.name(), member);
        }
    }

    private static void checked(String name, String what) {
        try {
            Names.plain(name, what);
        } catch (IllegalArgumentException e) {
            throw Refusal.badInput(String.valueOf(e.getMessage()));
        }
    }

    private static String hash(String token) {
        return HexFormat.of().formatHex(Fingerprint.sha256().digest(token.getBytes(UTF_8)));
    }
}
