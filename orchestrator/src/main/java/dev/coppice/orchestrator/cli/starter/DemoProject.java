package dev.coppice.orchestrator.cli.starter;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.coppice.orchestrator.api.ImproveRequest;
import dev.coppice.orchestrator.api.TaskRequest;
import dev.coppice.orchestrator.config.value.RecordFields;
import dev.coppice.orchestrator.error.Refusal;
import dev.coppice.worker.filesystem.BundledFiles;
import dev.coppice.worker.filesystem.FileTrees;
import dev.coppice.worker.machine.LinuxDistribution;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The sample repository and the scripts that race on it. */
public final class DemoProject {
    private static final Sample SLUGS =
            new Sample("demo", "project/", List.of("README.md", "slug.sh", "test.sh"), "Turn titles into slugs");
    private static final Sample PRIMES =
            new Sample("demo-improve", "improve/", List.of("primes.sh", "measure.sh", "test.sh"), "Count primes");
    private static final List<String> SCRIPTS = List.of("cheating", "hasty", "careful");

    private DemoProject() {}

    private record Sample(String folder, String resources, List<String> files, String message) {}

    public static TaskRequest loop(Path data, Map<String, String> environment) throws IOException {
        return TaskRequest.of(Map.of(
                "prompt",
                "Demo: count primes in fewer steps",
                "repo",
                repository(data, PRIMES).toString(),
                "budget",
                "1m",
                "check",
                "bash test.sh",
                "network",
                "none",
                "improve",
                RecordFields.create(
                        ImproveRequest.class,
                        Map.of(
                                "metric",
                                "bash measure.sh",
                                "direction",
                                "minimize",
                                "rounds",
                                6,
                                "protect",
                                List.of("measure.sh", "test.sh"))),
                "scripts",
                List.of(new TaskRequest.Script("scripted", resource("agents/experiments.sh"))),
                "environment",
                environment));
    }

    public static TaskRequest request(Path data, Map<String, String> environment) throws IOException {
        List<TaskRequest.Script> scripts = new ArrayList<>();
        for (String name : SCRIPTS) {
            scripts.add(new TaskRequest.Script("scripted-" + name, resource("agents/" + name + ".sh")));
        }
        return TaskRequest.of(Map.of(
                "prompt",
                resource("prompt.txt"),
                "repo",
                sample(data).toString(),
                "title",
                "Demo: fix slugs",
                "budget",
                "1m",
                "check",
                "bash test.sh",
                "network",
                "none",
                "scripts",
                scripts,
                "environment",
                environment));
    }

    public static Path sample(Path data) throws IOException {
        return repository(data, SLUGS);
    }

    private static Path repository(Path data, Sample sample) throws IOException {
        Path repository = data.resolve(sample.folder());
        try (FileChannel lockFile =
                FileChannel.open(data.resolve("run/demo.lock"), StandardOpenOption.CREATE, StandardOpenOption.WRITE)) {
            lockFile.lock();
            if (!Files.exists(repository.resolve(".git/refs/heads/main"))
                    && !Files.exists(repository.resolve(".git/packed-refs"))) {
                create(repository, sample);
            }
        }
        return repository;
    }

    private static void create(Path repository, Sample sample) throws IOException {
        FileTrees.createPrivate(repository);
        for (String file : sample.files()) {
            Files.writeString(repository.resolve(file), resource(sample.resources() + file));
        }
        git(repository, "init", "--quiet", "--template=", "--initial-branch=main");
        git(repository, "add", ".");
        git(
                repository,
                "-c",
                "user.name=Coppice",
                "-c",
                "user.email=coppice@localhost",
                "commit",
                "-qm",
                sample.message());
    }

    // With an empty environment, the user's hooks, signing and GIT_DIR do not apply.
    private static void git(Path repository, String... arguments) {
        ProcessBuilder builder = new ProcessBuilder(
                        Stream.concat(Stream.of("git"), Stream.of(arguments)).toList())
                .directory(repository.toFile())
                .redirectErrorStream(true);
        builder.environment().clear();
        builder.environment().put("GIT_CONFIG_NOSYSTEM", "1");
        try {
            Process git = builder.start();
            String output = new String(git.getInputStream().readAllBytes(), UTF_8);
            if (git.onExit().join().exitValue() != 0) {
                throw Refusal.unavailable("git could not make the sample repository (" + output.strip() + "); remove "
                        + repository + " and try again");
            }
        } catch (IOException e) {
            throw Refusal.unavailable(
                    "git is not installed; " + LinuxDistribution.current().howToInstall("git"));
        }
    }

    private static String resource(String name) {
        return BundledFiles.text(DemoProject.class, "/dev/coppice/templates/demo/" + name);
    }
}
