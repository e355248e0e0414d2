package dev.coppice.orchestrator.doctor;

import dev.coppice.orchestrator.agents.CheckoutAgentSetupFinder;
import dev.coppice.orchestrator.api.DoctorFinding;
import dev.coppice.orchestrator.api.FleetJson;
import dev.coppice.orchestrator.config.settings.Config;
import dev.coppice.orchestrator.config.settings.ConfigLoader;
import dev.coppice.orchestrator.config.settings.Profile;
import dev.coppice.orchestrator.config.settings.ProfileResolver;
import dev.coppice.orchestrator.error.Refusal;
import dev.coppice.orchestrator.keys.TaskSecretStore;
import dev.coppice.orchestrator.keys.TaskSecrets;
import dev.coppice.orchestrator.keys.UserEnvironment;
import dev.coppice.worker.filesystem.CheckoutRootFinder;
import dev.coppice.worker.filesystem.OptionalHostFiles;
import dev.coppice.worker.machine.MachineFeatures;
import dev.coppice.worker.machine.SandboxStartCheck;
import dev.coppice.worker.machine.SandboxUnavailable;
import dev.coppice.worker.output.UrlTokenFinder;
import dev.coppice.worker.packages.UserRegistrySettings;
import dev.coppice.worker.phase.ExceptionExplainer;
import dev.coppice.worker.spec.Registry;
import dev.coppice.worker.spec.SandboxProblem;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Checks the machine, the sandbox, the settings, the agents and their keys. Blocks. */
public final class Doctor {
    private final ConfigLoader settings;
    private final UserEnvironment user;
    private final TaskSecretStore secretStore;
    private final Supplier<FleetJson> fleet;
    private final Supplier<List<DoctorFinding>> outside;

    /** {@code outside} examines the notification channels and the forges. */
    public Doctor(
            ConfigLoader settings,
            UserEnvironment user,
            TaskSecretStore secretStore,
            Supplier<List<DoctorFinding>> outside,
            Supplier<FleetJson> fleet) {
        this.fleet = fleet;
        this.settings = settings;
        this.user = user;
        this.secretStore = secretStore;
        this.outside = outside;
    }

    public List<DoctorFinding> examine(@Nullable Map<String, String> environment) {
        TaskSecrets secrets = secretStore.secretsFor(environment);
        List<DoctorFinding> findings = new ArrayList<>();
        Optional<SandboxProblem> sandboxProblem = SandboxStartCheck.problem(user.variables());
        findings.add(sandboxProblem
                .map(problem ->
                        new DoctorFinding("sandbox", DoctorFinding.Status.FAILURE, problem.cause(), problem.fix()))
                .orElseGet(() -> DoctorFinding.ok("sandbox", "a real sandbox started")));
        findings.addAll(machine(sandboxProblem.isEmpty()));
        try {
            Config config = settings.fresh();
            Profile profile = settings.profiles(config).resolve(config.profile());
            Path file = settings.folders().configFile();
            findings.add(DoctorFinding.ok(
                    "config", Files.exists(file) ? file.toString() : "defaults, as there is no " + file));
            findings.addAll(brokenProfiles(settings.profiles(config)));
            CheckoutAgentSetupFinder checkout = checkout(environment);
            AgentDiagnoser agents = new AgentDiagnoser(settings, secrets, profile, checkout);
            config.agents().forEach((name, agent) -> findings.addAll(agents.of(name, agent)));
            findings.addAll(registries(secrets.environment()));
            checkout.folder()
                    .ifPresent(folder -> findings.addAll(
                            new ProjectSettingsDiagnoser(settings, secretStore, secrets.environment()).of(folder)));
            findings.addAll(outside.get());
            findings.addAll(workers(fleet.get()));
        } catch (Refusal broken) {
            // A damaged database shows here too, and its message has the fix.
            findings.add(
                    broken.kind() == Refusal.Kind.UNAVAILABLE
                            ? new DoctorFinding("server", DoctorFinding.Status.FAILURE, broken.getMessage(), null)
                            : new DoctorFinding(
                                    "config", DoctorFinding.Status.FAILURE, broken.getMessage(), "correct the file"));
        }
        return findings;
    }

    private List<DoctorFinding> machine(boolean sandboxStarts) {
        try {
            return new MachineFeatures(user.variables(), settings.folders().attempts())
                    .notes(sandboxStarts).stream()
                            .map(note -> new DoctorFinding(
                                    note.name(),
                                    note.fix() == null ? DoctorFinding.Status.OK : DoctorFinding.Status.WARNING,
                                    note.detail(),
                                    note.fix()))
                            .toList();
        } catch (SandboxUnavailable alreadyReported) {
            return List.of();
        } catch (IOException e) {
            return List.of(DoctorFinding.warning(
                    "machine", ExceptionExplainer.explain(e), "check the data folder and its disk"));
        }
    }

    private static List<DoctorFinding> workers(FleetJson fleet) {
        List<DoctorFinding> findings = new ArrayList<>();
        if (fleet.url() != null && fleet.problem() == null) {
            findings.add(DoctorFinding.ok("fleet", "workers reach this server at " + fleet.url()));
        }
        fleet.troubles().forEach(trouble -> findings.add(DoctorFinding.warning("fleet", trouble, "see docs/fleet.md")));
        for (FleetJson.Worker worker : fleet.workers()) {
            String name = "worker " + worker.name();
            findings.add(
                    worker.state().runsJobs()
                            ? DoctorFinding.ok(
                                    name,
                                    worker.state().label() + ", running " + worker.running() + " of " + worker.slots()
                                            + " for " + String.join(", ", worker.labels()))
                            : DoctorFinding.warning(
                                    name,
                                    worker.state().label(),
                                    "start `coppice worker` there, or `coppice workers revoke " + worker.name() + "`"));
        }
        return findings;
    }

    private List<DoctorFinding> registries(Map<String, String> environment) {
        UserRegistrySettings packages =
                UserRegistrySettings.read(settings.folders().home(), environment);
        List<DoctorFinding> findings = new ArrayList<>();
        for (Registry registry : packages.registries()) {
            String url = registry.url().toString().replaceFirst(":(80|443)/", "/");
            findings.add(
                    url.contains(UrlTokenFinder.LEFT_OUT)
                            ? DoctorFinding.warning(
                                    "registry",
                                    url + " has its token in its path, which stays outside",
                                    "list the file that names it under sandbox.home.copy in config.yaml")
                            : DoctorFinding.ok(
                                    "registry",
                                    url
                                            + (registry.headers().isEmpty()
                                                    ? ", with no token"
                                                    : ", with your token added outside the sandbox")));
        }
        packages.referencedVariables().stream()
                .filter(name -> !environment.containsKey(name))
                .sorted()
                .forEach(name -> findings.add(DoctorFinding.warning(
                        "registry",
                        "your settings take a token from " + name + ", which is not set",
                        "export it where you queue tasks")));
        return findings;
    }

    private List<DoctorFinding> brokenProfiles(ProfileResolver profiles) {
        List<DoctorFinding> findings = new ArrayList<>();
        for (String name : profiles.names()) {
            try {
                profiles.resolve(name).checkRootfs(settings.folders().home());
            } catch (Refusal broken) {
                findings.add(
                        DoctorFinding.warning("profile " + name, broken.getMessage(), "correct or remove the profile"));
            }
        }
        return findings;
    }

    /** The repository that the caller's shell is in, whose untracked files are part of an agent's set-up. */
    private CheckoutAgentSetupFinder checkout(@Nullable Map<String, String> environment) {
        return Optional.ofNullable(environment)
                .map(shell -> shell.get("PWD"))
                .filter(folder -> folder.matches("/[^\\x00]*"))
                .flatMap(folder -> OptionalHostFiles.realPath(Path.of(folder)))
                .flatMap(folder -> CheckoutRootFinder.of(folder)
                        .map(root -> new CheckoutAgentSetupFinder(
                                root, root.relativize(folder).toString(), null, user.variables())))
                .orElse(CheckoutAgentSetupFinder.NONE);
    }
}
