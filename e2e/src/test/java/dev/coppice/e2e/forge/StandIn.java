package dev.coppice.e2e.forge;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.coppice.e2e.harness.Installation;
import dev.coppice.e2e.harness.Json;
import dev.coppice.e2e.harness.Result;
import java.net.URLDecoder;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The state of a made-up forge, with real repositories on disk. A subclass speaks one forge's API over it. */
abstract class StandIn implements Site {
    private static final int PAGE = 2;

    /** A comment, or with {@code event} something that happened to an issue. */
    static final class Note {
        long id;
        Person by;
        String event;
        String text = "";
        String file;
        long review;
        final Instant at = Instant.now();
    }

    /** An issue, or with {@code branch} a pull request. */
    static final class Item {
        long number;
        Person by;
        String title;
        String text;
        String state = "open";
        boolean labelled;
        String source;
        String branch;
        Instant updatedAt = Instant.now();
        final List<Note> notes = new ArrayList<>();

        Stream<Note> events(String name) {
            return notes.stream().filter(note -> name.equals(note.event));
        }
    }

    final List<Item> issues = new ArrayList<>();
    final List<Item> pulls = new ArrayList<>();
    final Map<String, String> failedCommits = new HashMap<>();
    private final Installation owner = new Installation();
    private final Front front = new Front(this::receive);
    private final AtomicInteger unchanged = new AtomicInteger();
    private long lastId = 100;

    StandIn() {
        owner.exec("git", "init", "-q", "--bare", "-b", "main", gitUrl(PROJECT)).ok();
    }

    abstract Front.Answer answer(Front.Request request);

    /** The number of the next issue or pull request. */
    abstract long nextNumber(boolean pull);

    private synchronized Front.Answer receive(Front.Request request) {
        if (!("Bearer " + token()).equals(request.headers().getFirst("Authorization"))) {
            return Front.Answer.of(401, Json.object("message", "Bad credentials"));
        }
        Front.Answer answer = answer(request);
        if (!request.method().equals("GET") || answer.status() != 200) {
            return answer;
        }
        String tag = "W/\""
                + UUID.nameUUIDFromBytes(
                        (new String(answer.body(), UTF_8) + answer.headers().get("Link")).getBytes(UTF_8))
                + "\"";
        if (tag.equals(request.headers().getFirst("If-None-Match"))) {
            unchanged.incrementAndGet();
            return new Front.Answer(304, Map.of("ETag", tag), new byte[0]);
        }
        return answer.with("ETag", tag);
    }

    int unchangedAnswers() {
        return unchanged.get();
    }

    /** Pages are short, so that every list has several. */
    Front.Answer page(
            Front.Request request,
            Stream<? extends JsonNode> entries,
            Function<List<? extends JsonNode>, Front.Answer> wrap) {
        List<? extends JsonNode> all = entries.toList();
        int page = Integer.parseInt(query(request).getOrDefault("page", "1"));
        Front.Answer answer =
                wrap.apply(all.stream().skip((page - 1L) * PAGE).limit(PAGE).toList());
        String next = front.origin() + request.uri().toString().replaceFirst("&page=\\d+", "") + "&page=" + (page + 1);
        return all.size() > page * PAGE ? answer.with("Link", "<" + next + ">; rel=\"next\"") : answer;
    }

    static Map<String, String> query(Front.Request request) {
        return Stream.ofNullable(request.uri().getRawQuery())
                .flatMap(query -> Stream.of(query.split("&")))
                .map(pair -> pair.split("=", 2))
                .collect(Collectors.toMap(
                        pair -> URLDecoder.decode(pair[0], UTF_8), pair -> URLDecoder.decode(pair[1], UTF_8)));
    }

    static Item find(List<Item> items, long number) {
        return items.stream().filter(item -> item.number == number).findFirst().orElseThrow();
    }

    Note add(Item item, Person by, String event, String text) {
        Note note = new Note();
        note.id = ++lastId;
        note.by = by;
        note.event = event;
        note.text = text;
        item.notes.add(note);
        item.updatedAt = note.at;
        return note;
    }

    Note editComment(long id, String text) {
        Note note = Stream.concat(issues.stream(), pulls.stream())
                .flatMap(item -> item.notes.stream())
                .filter(one -> one.id == id && one.by == Person.BOT)
                .findFirst()
                .orElseThrow();
        note.text = text;
        return note;
    }

    /** Unlike a real forge it takes a second for the same branch, so that a test would see it. */
    Item addPull(String source, String branch, String title, String text) {
        Item pull = addItem(pulls, Person.BOT, title, text);
        pull.source = source;
        pull.branch = branch;
        assertThat(head(pull)).isNotEmpty();
        return pull;
    }

    private Item addItem(List<Item> list, Person by, String title, String text) {
        Item item = new Item();
        item.number = nextNumber(list == pulls);
        item.by = by;
        item.title = title;
        item.text = text;
        list.add(item);
        return item;
    }

    String head(Item pull) {
        return git(pull.source, "rev-parse", "--verify", pull.branch).ok().out().strip();
    }

    boolean conflicts(Item pull) {
        return pull.state.equals("open")
                && pull.source.equals(PROJECT)
                && git(PROJECT, "merge-tree", "--write-tree", "main", pull.branch)
                                .exitCode()
                        == 1;
    }

    private Result git(String project, String... arguments) {
        return owner.exec(Stream.concat(Stream.of("git", "-C", gitUrl(project)), Stream.of(arguments))
                .toArray(String[]::new));
    }

    /** A log too long to pass on whole. */
    static String longLog(String end) {
        return "START OF THE LOG\n" + "compiling\n".repeat(5000) + end + "\n";
    }

    @Override
    public Front front() {
        return front;
    }

    @Override
    public String token() {
        return "made-up-forge-token";
    }

    @Override
    public String gitUrl(String project) {
        return owner.home().resolve(project + ".git").toString();
    }

    @Override
    public void prepare(Installation user) {
        user.exec("git", "config", "--global", "url." + owner.home() + "/.insteadOf", front.origin() + "/")
                .ok();
    }

    @Override
    public void fork() {
        owner.exec("git", "clone", "-q", "--bare", gitUrl(PROJECT), gitUrl(FORK))
                .ok();
    }

    @Override
    public synchronized long openIssue(Person by, String title, String text) {
        return addItem(issues, by, title, text).number;
    }

    @Override
    public synchronized void label(Person by, long issue) {
        find(issues, issue).labelled = true;
        add(find(issues, issue), by, "labeled", "");
    }

    @Override
    public synchronized void unlabel(long issue) {
        find(issues, issue).labelled = false;
        add(find(issues, issue), Person.ANN, "unlabeled", "");
    }

    @Override
    public synchronized void edit(long issue, String text) {
        find(issues, issue).text = text;
        add(find(issues, issue), Person.STRANGER, "edited", "");
    }

    @Override
    public synchronized void closeIssue(long issue) {
        find(issues, issue).state = "closed";
    }

    @Override
    public synchronized void comment(Person by, long number, boolean onPull, String text) {
        add(find(onPull ? pulls : issues, number), by, null, text);
    }

    @Override
    public synchronized List<String> comments(long number, boolean onPull) {
        return find(onPull ? pulls : issues, number).notes.stream()
                .filter(note -> note.by == Person.BOT)
                .map(note -> note.text)
                .toList();
    }

    @Override
    public synchronized void review(Person by, long pull, Map<String, String> byFile) {
        long review = add(find(pulls, pull), by, "reviewed", "").id;
        byFile.forEach((file, text) -> {
            Note note = add(find(pulls, pull), by, null, text);
            note.file = file;
            note.review = review;
        });
    }

    @Override
    public synchronized List<Pull> pulls() {
        return pulls.stream()
                .map(pull -> new Pull(pull.number, pull.title, pull.text, pull.source, pull.branch, head(pull)))
                .toList();
    }

    @Override
    public synchronized void failCi(String commit, String output) {
        failedCommits.put(commit, output);
    }

    @Override
    public synchronized void merge(long number) {
        Item pull = find(pulls, number);
        String tree = git(PROJECT, "merge-tree", "--write-tree", "main", pull.branch)
                .ok()
                .out()
                .strip();
        String commit = git(PROJECT, "commit-tree", tree, "-p", "main", "-p", pull.branch, "-m", "Merge")
                .ok()
                .out()
                .strip();
        git(PROJECT, "update-ref", "refs/heads/main", commit).ok();
        pull.state = "merged";
        issues.stream()
                .filter(issue -> pull.text.startsWith("Closes #" + issue.number + "\n"))
                .forEach(issue -> issue.state = "closed");
    }

    @Override
    public synchronized void closePull(long pull) {
        find(pulls, pull).state = "closed";
    }

    @Override
    public void close() {
        front.close();
        owner.close();
    }
}
