package dev.coppice.orchestrator.submit;

import static java.util.Objects.requireNonNullElse;

import dev.coppice.orchestrator.agents.CheckoutAgentSetupFinder;
import dev.coppice.orchestrator.api.TaskRequest;
import dev.coppice.orchestrator.config.settings.RepositorySettings;
import dev.coppice.orchestrator.config.value.RequestTextRules;
import dev.coppice.orchestrator.error.Refusal;
import dev.coppice.orchestrator.task.TaskOptionLayers;
import dev.coppice.worker.output.TerminalText;
import dev.coppice.worker.spec.ServiceSpec;
import dev.coppice.worker.spec.WorkingFoldersAndServices;
import java.nio.file.Path;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Layers each {@code .coppice.yaml} from the repository's top down to a task's folder, and then its request. A command runs in
 * the folder of whatever named it. Blocks.
 */
final class ProjectSettingsMerger {
    private static final Duration READY_TIMEOUT = Duration.ofMinutes(1);

    private final Map<String, ServiceSpec> services = new LinkedHashMap<>();
    private TaskRequest options = TaskRequest.of(Map.of());
    private String setupFolder = "";
    private String checkFolder = "";
    private @Nullable List<String> setupInputs;

    private ProjectSettingsMerger() {}

    record Merged(TaskRequest options, WorkingFoldersAndServices project) {}

    /** {@code folder} is relative to {@code root}. */
    static Merged merge(Path root, String folder, TaskRequest request) {
        ProjectSettingsMerger layers = new ProjectSettingsMerger();
        for (String level : CheckoutAgentSetupFinder.levelsDownTo(folder)) {
            layers.add(RepositorySettings.of(root.resolve(level)), level);
        }
        layers.add(TaskOptionLayers.of(request), folder);
        return new Merged(
                layers.options,
                new WorkingFoldersAndServices(
                        folder,
                        layers.setupFolder,
                        layers.checkFolder,
                        layers.setupInputs,
                        List.copyOf(layers.services.values())));
    }

    private void add(RepositorySettings file, String folder) {
        add(TaskOptionLayers.of(file), folder);
        if (file.setupInputs() != null) {
            setupInputs = file.setupInputs().stream()
                    .map(pattern -> fromTop(folder, pattern))
                    .toList();
        }
        file.services()
                .forEach((name, service) -> services.put(
                        name,
                        new ServiceSpec(
                                name,
                                requireNonNullElse(RequestTextRules.command("the service " + name, service.run()), ""),
                                RequestTextRules.command("the service " + name, service.ready()),
                                folder,
                                requireNonNullElse(service.timeout(), READY_TIMEOUT))));
    }

    private void add(TaskRequest layer, String folder) {
        String setup = layer.setup();
        if (setup != null) {
            // Inputs that were listed for another command say nothing of this one.
            if (options.setup() != null && !(setup.equals(options.setup()) && folder.equals(setupFolder))) {
                setupInputs = null;
            }
            setupFolder = folder;
        }
        checkFolder = layer.check() == null ? checkFolder : folder;
        options = layer.over(options);
    }

    private static String fromTop(String folder, String pattern) {
        String path = Path.of(folder.replaceAll("[\\\\*?\\[]", "\\\\$0"))
                .resolve(pattern.strip())
                .normalize()
                .toString();
        if (path.equals("..") || path.startsWith("../")) {
            throw Refusal.badInput(
                    "setupInputs in " + Path.of(folder, RepositorySettings.FILE) + " has '"
                            + TerminalText.line(pattern, 80)
                            + "', which is outside the repository; leave it out, and list that folder under sandbox.mounts in config.yaml");
        }
        return path.isEmpty() ? "**" : path;
    }
}
