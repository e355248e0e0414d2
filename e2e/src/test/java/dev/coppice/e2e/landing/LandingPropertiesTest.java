package dev.coppice.e2e.landing;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.coppice.e2e.harness.Installation;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Plays random histories. Every file is one line, so the patch alone says what an accept must do to its target.
 * {@code -Dcoppice.seeds=N} plays more of them.
 */
@Order(1)
class LandingPropertiesTest {
    private static final int STEPS = 40;
    private static final List<String> TARGETS = List.of("main", "release");

    @AutoClose
    static final Installation USER = new Installation();

    private final Project project = Project.of(USER);
    private final List<String> attempts = new ArrayList<>();
    private final Map<String, String> owners = new HashMap<>();
    private final List<String> played = new ArrayList<>();
    private Random random;

    private record Edit(String before, String after) {}

    static LongStream seeds() {
        return LongStream.rangeClosed(Long.getLong("coppice.firstSeed", 1), Long.getLong("coppice.seeds", 6));
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void theTargetGainsTheShownChangeOrNothing(long seed) {
        random = new Random(seed);
        project.sh("git rm -q config; echo 0 >s0; echo 1 >s1; git add .; git commit -qm user; git branch release");
        add();
        int landed = 0;
        for (int step = 0; step < STEPS; step++) {
            switch (random.nextInt(12)) {
                case 0 -> add();
                case 1 -> add("after", any(attempts));
                case 2, 3, 4 -> reply(any(attempts));
                case 5, 6 -> asUser(edit("user") + "; git add -A; git commit -q --allow-empty -m user");
                case 7 -> asUser("git reset -q --hard HEAD~" + (1 + random.nextInt(2)) + " 2>/dev/null || :");
                default -> landed += accept(any(attempts), any(TARGETS)) ? 1 : 0;
            }
        }
        assertThat(landed).as("accepts that changed a target").isPositive();
        project.sh("git fsck --no-dangling");
    }

    private <T> T any(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    /** Of a shared file, or of one that only this owner ever touches. */
    private String edit(String owner) {
        String file = random.nextInt(3) == 0 ? "s" + random.nextInt(3) : owner + "-" + random.nextInt(2);
        return random.nextInt(4) == 0 ? "rm -f " + file : "echo " + random.nextLong() + " >" + file;
    }

    private String turn(String owner) {
        return edit(owner) + (random.nextBoolean() ? "; git add -A; git commit -qm agent; " : "; ") + edit(owner);
    }

    private void add(Object... fields) {
        String owner = "a" + owners.size();
        String script = turn(owner) + "; echo " + random.nextLong() + " >" + owner + "-0";
        String id = project.run(script, fields);
        played.add(id + " " + List.of(fields) + ": " + script);
        owners.put(id, owner);
        if (project.attempt(id).path("branch").isTextual()) {
            attempts.add(id);
        }
    }

    private void reply(String id) {
        String script = turn(owners.get(id));
        played.add("reply " + id + ": " + script);
        project.reply(id, script);
    }

    private void asUser(String script) {
        String target = any(TARGETS);
        played.add("on " + target + ": " + script);
        project.sh("git switch -q " + target + "\n" + script + "\ngit switch -q main");
    }

    /** Says whether the target changed. */
    private boolean accept(String id, String target) {
        String strategy = any(List.of("merge", "squash", "rebase"));
        String before = project.sh("git rev-parse " + target);
        Map<String, String> files = project.files(before);
        Map<String, Edit> shown = parse(USER.api("GET", "/tasks/" + id + "/diff?into=" + target, ""));

        JsonNode review = project.tryAccept(id, "into", target, "strategy", strategy);

        played.add(strategy + " " + id + " into " + target + ": " + review.path("message"));
        String story = String.join("\n", played);
        String state = review.path("state").asText();
        boolean changed = !project.sh("git rev-parse " + target).equals(before);
        assertThat(state).as(story).isIn("accepted", "conflict");
        assertThat(project.sh("git status --porcelain")).as(story).isEmpty();
        if (changed) {
            assertThat(state).as(story).isEqualTo("accepted");
            assertThat(conflicts(files, shown)).as(story).isFalse();
            shown.forEach((file, edit) -> files.compute(file, (name, old) -> edit.after()));
            assertThat(project.files(target)).as(story).isEqualTo(files);
            assertThat(project.sh("git log --format=%an " + before + ".." + target + " --grep=^user$"))
                    .as(story)
                    .isEmpty();
            assertThat(project.sh("git rev-list --merges " + before + ".." + target))
                    .as(story)
                    .matches(merges -> strategy.equals("merge") || merges.isEmpty());
        }
        if (state.equals("accepted")) {
            assertThat(own(id, target))
                    .as(story)
                    .isEqualTo(own(id, project.attempt(id).path("commit").asText()));
        } else {
            assertThat(strategy.equals("rebase") || conflicts(files, shown))
                    .as(story)
                    .isTrue();
            if (random.nextBoolean()) {
                played.add("resolve " + id);
                project.resolve(id, "for f in $(grep -ls '^<<<<<<<' *); do git checkout --ours $f; done");
            }
        }
        return changed;
    }

    /** Nobody else edits these, so once an attempt is accepted its target must have them just as it does. */
    private Map<String, String> own(String id, String commit) {
        Map<String, String> files = project.files(commit);
        files.keySet().removeIf(file -> !file.startsWith(owners.get(id) + "-"));
        return files;
    }

    private static boolean conflicts(Map<String, String> files, Map<String, Edit> shown) {
        return shown.entrySet().stream()
                .anyMatch(change -> !Objects.equals(
                                files.get(change.getKey()), change.getValue().before())
                        && !Objects.equals(
                                files.get(change.getKey()), change.getValue().after()));
    }

    private static Map<String, Edit> parse(String patch) {
        Map<String, Edit> edits = new TreeMap<>();
        String file = null;
        for (String line : patch.lines().toList()) {
            if (line.startsWith("diff --git ")) {
                file = line.substring(line.indexOf(" b/") + 3);
                edits.put(file, new Edit(null, null));
            } else if (line.matches("--?\\d+")) {
                edits.put(file, new Edit(line.substring(1), null));
            } else if (line.matches("\\+-?\\d+")) {
                edits.put(file, new Edit(edits.get(file).before(), line.substring(1)));
            }
        }
        return edits;
    }
}
