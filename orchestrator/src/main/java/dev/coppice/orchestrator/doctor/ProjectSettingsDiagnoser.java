package dev.coppice.orchestrator.doctor;

import dev.coppice.orchestrator.api.DoctorFinding;
import dev.coppice.orchestrator.api.TaskRequest;
import dev.coppice.orchestrator.config.settings.ConfigLoader;
import dev.coppice.orchestrator.config.settings.Profile;
import dev.coppice.orchestrator.config.value.CommandProgramFinder;
import dev.coppice.orchestrator.error.Refusal;
import dev.coppice.orchestrator.keys.TaskSecretStore;
import dev.coppice.orchestrator.submit.DraftTaskFactory;
import dev.coppice.orchestrator.task.Task;
import dev.coppice.orchestrator.task.TaskOptions;
import dev.coppice.worker.git.TemporaryRefs;
import dev.coppice.worker.output.TerminalText;
import dev.coppice.worker.process.ProgramFinder;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/** Tells what a task from this folder would run, and how its sandbox would differ from the checkout. Blocks. */
record ProjectSettingsDiagnoser(ConfigLoader settings, TaskSecretStore secretStore, Map<String, String> environment) {
    private static final String NAME = "repository";

    List<DoctorFinding> of(Path folder) {
        Task task;
        try (TemporaryRefs temporaryRefs = new TemporaryRefs()) {
            task = DraftTaskFactory.of(
                    TaskRequest.of(
                            Map.of("prompt", "coppice doctor", "repo", folder.toString(), "agents", List.of("shell"))),
                    settings,
                    secretStore,
                    temporaryRefs);
        } catch (Refusal refusal) {
            return List.of(
                    DoctorFinding.warning(NAME, "tasks in " + folder + " would be refused", refusal.getMessage()));
        } catch (IOException e) {
            return List.of(
                    DoctorFinding.warning(NAME, "cannot read it: " + e.getMessage(), "check it with `git status`"));
        }
        TaskOptions options = task.options();
        List<DoctorFinding> findings = new ArrayList<>(
                List.of(DoctorFinding.ok(NAME, task.source().repo() + "; `coppice doctor --run` tries its commands")));
        task.warnings()
                .forEach(warning -> findings.add(DoctorFinding.warning(NAME, TerminalText.line(warning, 600), null)));
        Profile profile = settings.profiles(settings.current()).resolve(options.profile());
        Map<String, String> commands = new LinkedHashMap<>();
        Optional.ofNullable(options.request().setup()).ifPresent(setup -> commands.put("setup", setup));
        options.project()
                .services()
                .forEach(service -> commands.put(
                        "service " + service.name(),
                        service.run() + (service.ready() == null ? "" : "\n" + service.ready())));
        Optional.ofNullable(options.request().check()).ifPresent(check -> commands.put("check", check));
        commands.forEach((name, command) ->
                findings.add(command(name, command, task.source().repo(), profile)));
        if (options.request().check() == null) {
            findings.add(DoctorFinding.warning(
                    "check",
                    "there is none, so `done` will say only that the agent changed something",
                    "run `coppice init`, or set `check` in .coppice.yaml"));
        }
        return findings;
    }

    private DoctorFinding command(String name, String command, Path root, Profile profile) {
        String path = profile.env().getOrDefault("PATH", ProgramFinder.searchPath(environment));
        List<String> missing = profile.rootfs() == null ? CommandProgramFinder.missing(command, path) : List.of();
        if (!missing.isEmpty()) {
            return DoctorFinding.warning(
                    name,
                    String.join(", ", missing) + " is not on your PATH",
                    "install it, add its folder to your PATH, or change the command");
        }
        String outside = ProgramFinder.folders(path).stream()
                .filter(entry -> !entry.startsWith(root))
                .map(Path::toString)
                .collect(Collectors.joining(":"));
        List<String> ofCheckout = profile.rootfs() == null ? CommandProgramFinder.missing(command, outside) : List.of();
        return DoctorFinding.ok(
                name,
                TerminalText.line(command.lines().findFirst().orElse(""), 200)
                        + (ofCheckout.isEmpty()
                                ? ""
                                : " (" + String.join(", ", ofCheckout)
                                        + " is in your checkout, so the commit or setup must bring it)"));
    }
}
