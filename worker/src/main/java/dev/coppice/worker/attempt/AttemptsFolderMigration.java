package dev.coppice.worker.attempt;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;

import com.fasterxml.jackson.core.JacksonException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.coppice.worker.cache.Trash;
import dev.coppice.worker.filesystem.FileTrees;
import dev.coppice.worker.filesystem.OptionalHostFiles;
import dev.coppice.worker.git.snapshot.Snapshot;
import dev.coppice.worker.journal.Journal;
import dev.coppice.worker.spec.GatewaySpec;
import dev.coppice.worker.spec.SandboxPaths;
import dev.coppice.worker.spec.WorkingFoldersAndServices;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Brings an attempts folder of an earlier version to the current format. No other class knows the old formats.
 *
 * <p>Each change is atomic and can be repeated, so a migration that a crash interrupted simply runs again. Sandboxes may
 * be running: their folders stay where they are, and nothing that they can write is touched before {@link #beforeTurn}.
 */
public final class AttemptsFolderMigration {
    private static final Logger LOG = LoggerFactory.getLogger(AttemptsFolderMigration.class);
    private static final ObjectMapper JSON = new ObjectMapper();
    private static final int VERSION = 2;
    private static final String LINKED_WORKTREE = "linked-worktree";

    private AttemptsFolderMigration() {}

    /** Call it before anything else reads the folder. Does nothing if the folder is up to date. */
    public static void run(Path attempts) throws IOException {
        Path versionFile = FileTrees.createPrivate(attempts).resolve("version.json");
        if (Journal.read(versionFile, Integer.class).orElse(1) >= VERSION) {
            return;
        }
        for (Path attempt : foldersIn(attempts)) {
            for (Path turn : foldersIn(attempt)) {
                if (turn.getFileName().toString().matches("turn-\\d+")) {
                    migrateTurn(turn);
                }
            }
            AttemptFolder folder = new AttemptFolder(attempt);
            if (Files.isDirectory(folder.git(), NOFOLLOW_LINKS)) {
                // The agent's conversation and the files of setup name this path.
                write(folder.worktreePath(), SandboxPaths.WORKSPACE);
                Files.write(folder.box().resolve(LINKED_WORKTREE), new byte[0]);
            }
        }
        // These caches have folders and scripts under old names, and are filled again on demand.
        Trash trash = new Trash(attempts.resolve("trash"));
        trash.add(attempts.resolve("pool"));
        trash.add(attempts.resolve("setups"));
        for (Path repository : foldersIn(attempts.resolve("shared"))) {
            trash.add(repository.resolve("seeds"));
        }
        Journal.write(versionFile, VERSION);
    }

    /**
     * Turns the bare repository and linked worktree of version 0.1.0 into an ordinary repository. No process of the attempt may be running.
     */
    public static void beforeTurn(AttemptFolder folder) throws IOException {
        Path mark = folder.box().resolve(LINKED_WORKTREE);
        if (!Files.exists(mark)) {
            return;
        }
        Path git = folder.git();
        Path own = FileTrees.forceFolder(git, git.resolve("worktrees/workspace"));
        for (Path entry : FileTrees.children(own)) {
            String name = String.valueOf(entry.getFileName());
            if (name.matches(".*HEAD|MERGE_.*|(shared)?index(\\.\\w{40,})?|rebase-.*|sequencer")) {
                Files.move(entry, FileTrees.clear(git, git.resolve(name)));
            } else if (!name.equals("modules")) {
                FileTrees.delete(entry);
            }
        }
        if (FileTrees.children(own).isEmpty()) {
            FileTrees.delete(own);
        } else {
            // Submodules name their repositories at this place.
            Files.writeString(own.resolve("locked"), "");
        }
        Path config = git.resolve("config");
        if (Files.isRegularFile(config, NOFOLLOW_LINKS) && Files.size(config) < 1 << 20) {
            String text = OptionalHostFiles.text(config).replace("bare = true", "bare = false");
            Files.writeString(FileTrees.clear(git, config), text);
        }
        Files.delete(mark);
    }

    private static void migrateTurn(Path turn) throws IOException {
        edit(turn.resolve("spec.json"), spec -> {
            addEmptyLists(spec.at("/repository"), "refs");
            addEmptyLists(spec.at("/setupSharing"), "listed");
            spec.putIfAbsent("project", JSON.valueToTree(WorkingFoldersAndServices.NONE));
            spec.withObjectProperty("sandbox").putIfAbsent("checkout", JSON.valueToTree(SandboxPaths.WORKSPACE));
            if (spec.get("agent") instanceof ObjectNode agent && !agent.has("setup")) {
                agent.putObject("setup").putObject("settings");
                addEmptyLists(agent.get("setup"), "folders", "programs", "warnings", "optionalHosts");
            }
            if (spec.at("/agent/gateway") instanceof ObjectNode gateway && !gateway.hasNonNull("routes")) {
                GatewaySpec.DEFAULT_ROUTES.forEach(gateway.putArray("routes")::add);
            }
        });
        edit(turn.resolve("traffic.json"), traffic -> addEmptyLists(traffic, "refusedRoutes"));
        edit(turn.resolve("saved.json"), saved -> {
            addEmptyLists(saved, "conflicts", "unapplied", "withheld");
            addEmptyLists(saved.at("/work"), "conflicts", "commits");
        });
        edit(turn.resolve("result.json"), result -> {
            addEmptyLists(result.at("/findings"), "refusedRoutes");
            addEmptyLists(result.at("/findings/work"), "conflicts", "commits");
        });
        edit(turn.resolve("prints.json"), fingerprints -> renameField(fingerprints, "prints", "byName"));
        renameFile(turn, "prints.json", "secret-fingerprints.json");
        migrateLayout(turn);
        migrateWorktreeRecords(turn);
    }

    private static void migrateLayout(Path turn) throws IOException {
        String start = read(turn.resolve("spec.json"))
                .map(spec -> spec.at("/repository/start").asText())
                .orElse("");
        edit(turn.resolve("stage.json"), layout -> {
            renameField(layout, "kit", "turnFiles");
            renameField(layout, "seed", "template");
            layout.putIfAbsent("worktree", JSON.valueToTree(SandboxPaths.WORKSPACE));
            addEmptyLists(layout, "registries");
            if (layout.path("template") instanceof ObjectNode template) {
                renameField(template, "kind", "cacheKey");
                addEmptyLists(template, "largeFileMounts");
                // Version 0.1.0 had no object store, so its checkout needs no layers.
                if (!template.hasNonNull("start")) {
                    addEmptyLists(
                            template.putObject("start")
                                    .put("commit", start)
                                    .put(
                                            "objects",
                                            turn.resolveSibling("objects").toString()),
                            "layers",
                            "mounts");
                }
            }
        });
        renameFile(turn, "stage.json", "layout.json");
    }

    /** A turn that has not got as far as setup or the agent gets no record, and so starts from scratch. */
    private static void migrateWorktreeRecords(Path turn) throws IOException {
        Optional<ObjectNode> beginning = read(turn.resolve("beginning.json"));
        if (beginning.isPresent()
                && Stream.of("setup", "reuse-setup", "agent")
                        .anyMatch(step -> Files.exists(turn.resolve(step).resolve("pid")))) {
            write(
                    turn.resolve("worktree.json"),
                    new WorktreeReadyMarker(!beginning.get().hasNonNull("checkpoint"), checkoutTree(turn)));
        }
        Files.deleteIfExists(turn.resolve("beginning.json"));
        Files.deleteIfExists(turn.resolve("taken.json"));
    }

    /** Each way to make a worktree left this in a folder of its own. A sandbox wrote it, so it may be a link. */
    private static @Nullable String checkoutTree(Path turn) throws IOException {
        String way = Stream.of("create/pid", "move/pid", "brief/done")
                .filter(file -> Files.exists(turn.resolve(file)))
                .map(file -> file.substring(0, file.indexOf('/')))
                .findFirst()
                .orElse("warm");
        Path file = turn.resolve(way).resolve("scratch/out/tree");
        String tree = Files.isRegularFile(file, NOFOLLOW_LINKS)
                ? OptionalHostFiles.text(file).strip()
                : "";
        return Snapshot.isObjectId(tree) ? tree : null;
    }

    private static List<Path> foldersIn(Path parent) {
        return FileTrees.children(parent).stream()
                .filter(child -> Files.isDirectory(child, NOFOLLOW_LINKS))
                .toList();
    }

    private static void addEmptyLists(JsonNode node, String... fields) {
        if (node instanceof ObjectNode object) {
            Stream.of(fields).filter(field -> !object.hasNonNull(field)).forEach(object::putArray);
        }
    }

    private static void renameField(ObjectNode object, String from, String to) {
        if (object.has(from)) {
            object.set(to, object.remove(from));
        }
    }

    private static void renameFile(Path turn, String from, String to) throws IOException {
        if (Files.isRegularFile(turn.resolve(from), NOFOLLOW_LINKS)) {
            Files.move(turn.resolve(from), turn.resolve(to), ATOMIC_MOVE);
        }
    }

    private static void edit(Path file, Consumer<ObjectNode> change) throws IOException {
        Optional<ObjectNode> old = read(file);
        if (old.isPresent()) {
            ObjectNode changed = old.get().deepCopy();
            change.accept(changed);
            if (!changed.equals(old.get())) {
                write(file, changed);
            }
        }
    }

    /** A damaged record is left as it is: it fails its own attempt, and must not stop the server. */
    private static Optional<ObjectNode> read(Path file) throws IOException {
        try {
            return Files.isRegularFile(file, NOFOLLOW_LINKS)
                            && JSON.readTree(Files.readAllBytes(file)) instanceof ObjectNode record
                    ? Optional.of(record)
                    : Optional.empty();
        } catch (JacksonException e) {
            LOG.warn("cannot migrate {}: {}", file, e.getOriginalMessage());
            return Optional.empty();
        }
    }

    /** Synced, unlike the journal's own writes, so that a power cut cannot empty the records of all attempts at once. */
    private static void write(Path file, Object record) throws IOException {
        Path draft = file.resolveSibling(file.getFileName() + ".new");
        Files.deleteIfExists(draft);
        Files.write(draft, JSON.writeValueAsBytes(record), StandardOpenOption.CREATE_NEW, StandardOpenOption.SYNC);
        Files.move(draft, file, ATOMIC_MOVE);
    }
}
