package dev.coppice.worker.layout;

import dev.coppice.worker.agent.AgentInvocation;
import dev.coppice.worker.attempt.AttemptFolder;
import dev.coppice.worker.egress.AllowedHostRule;
import dev.coppice.worker.filesystem.FileTrees;
import dev.coppice.worker.git.template.GitScriptLocator;
import dev.coppice.worker.limits.Cgroup;
import dev.coppice.worker.machine.SandboxHostPrograms;
import dev.coppice.worker.machine.UnsupervisedSandbox;
import dev.coppice.worker.mounts.MountPointPreparer;
import dev.coppice.worker.ports.PublishedPort;
import dev.coppice.worker.process.HostCommand;
import dev.coppice.worker.process.SandboxLaunch;
import dev.coppice.worker.sandbox.Bubblewrap;
import dev.coppice.worker.sandbox.InitScript;
import dev.coppice.worker.sandbox.SandboxPlan;
import dev.coppice.worker.services.ServiceScript;
import dev.coppice.worker.spec.Mount;
import dev.coppice.worker.spec.NetworkMode;
import dev.coppice.worker.spec.Phase;
import dev.coppice.worker.spec.RepositorySpec;
import dev.coppice.worker.spec.SandboxPaths;
import dev.coppice.worker.spec.Secrets;
import dev.coppice.worker.spec.StreamFormat;
import dev.coppice.worker.spec.TurnSpec;
import dev.coppice.worker.terminal.TerminalAttachScript;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Builds the launches of a turn's two kinds of sandbox: the user's, for setup, the agent and the check, and a minimal one for git. */
public final class SandboxLaunchFactory {
    private static final Duration GIT_LIMIT = Duration.ofMinutes(20);
    private static final Duration GIT_GRACE = Duration.ofSeconds(1);
    private static final long GIT_OUTPUT_BYTES = 1L << 20;
    private static final Duration NO_LIMIT = Duration.ofDays(365);
    private static final Path NO_INPUT = Path.of("/dev/null");

    private final TurnSpec spec;
    private final AttemptFolder folder;
    private final SandboxLayout layout;
    private final SandboxHostPrograms machine;
    private final Secrets secrets;
    private final ServiceScript services;

    public SandboxLaunchFactory(
            TurnSpec spec, AttemptFolder folder, SandboxLayout layout, SandboxHostPrograms machine, Secrets secrets) {
        this.spec = spec;
        this.folder = folder;
        this.layout = layout;
        this.machine = machine;
        this.secrets = secrets;
        this.services = new ServiceScript(folder);
    }

    /** With inputs, it gets the staged files in place of the worktree and no git objects. */
    public SandboxLaunch setup(String script) throws IOException {
        List<Mount> mounts = layout.userMounts();
        if (spec.project().setupInputs() != null) {
            Map<String, Path> staged = Map.of(
                    folder.workspace().toString(),
                    folder.setupInputs().resolve("workspace"),
                    folder.git().toString(),
                    folder.setupInputs().resolve("git"));
            mounts = mounts.stream()
                    .filter(mount -> !mount.target().startsWith(SandboxPaths.OBJECTS))
                    .map(mount -> staged.containsKey(mount.source())
                            ? Mount.writable(staged.get(mount.source()), mount.target())
                            : mount)
                    .toList();
        }
        List<String> command = join(
                services.prefix(layout.system().helper("bash"), ServiceScript.Mode.SETUP, Phase.SETUP),
                inFolder(spec.project().setupFolder(), true, script(script)));
        return user(
                command, mounts, List.of(), Map.of(), NO_INPUT, spec.budget().phase(), false);
    }

    /** A folder that the agent removed is not made again, so that the check cannot pass for another's. */
    public SandboxLaunch check(String script) throws IOException {
        List<String> command = withServices(
                ServiceScript.Mode.REQUIRED,
                Phase.CHECK,
                inFolder(spec.project().checkFolder(), false, script(script)));
        return user(
                command,
                layout.userMounts(),
                List.of(),
                Map.of(),
                NO_INPUT,
                spec.budget().phase(),
                false);
    }

    /** In the agent's own folder, and with its variables. */
    public SandboxLaunch preflight(String script) throws IOException {
        return user(
                inFolder(spec.project().folder(), true, script(script)),
                layout.userMounts(),
                List.of(),
                layout.agent().env(),
                NO_INPUT,
                spec.budget().phase(),
                false);
    }

    public SandboxLaunch agent() throws IOException {
        AgentInvocation agent = layout.agent();
        List<String> command = inFolder(spec.project().folder(), true, agentCommand());
        // Earlier work may have broken a service.
        ServiceScript.Mode mode =
                spec.repository().branchExists() ? ServiceScript.Mode.MENDABLE : ServiceScript.Mode.REQUIRED;
        return user(
                withServices(mode, Phase.AGENT, command),
                layout.userMounts(),
                List.of(),
                agent.env(),
                agent.input(),
                spec.budget().agent(),
                spec.agent().format() != StreamFormat.TEXT);
    }

    /** The agent on the terminal in {@code terminalFolder}, whose type is {@code term}. */
    public SandboxLaunch attached(Path terminalFolder, String term) throws IOException {
        Map<String, String> variables = new TreeMap<>(layout.agent().env());
        variables.putAll(TerminalAttachScript.variables(term, spec.sandbox()));
        List<String> command =
                TerminalAttachScript.write(layout.turnFiles()).around(layout.system(), true, agentCommand());
        return unlimited(command, ServiceScript.Mode.MENDABLE, variables, TerminalAttachScript.options(terminalFolder));
    }

    /** {@code options} are for bubblewrap. */
    public SandboxLaunch shell(
            List<String> command, List<PublishedPort> ports, Map<String, String> more, List<String> options)
            throws IOException {
        return unlimited(publishing(ports, command), ServiceScript.Mode.REQUIRED, more, options);
    }

    /** In the check's folder. */
    public SandboxLaunch preview(String script, PublishedPort port) throws IOException {
        List<String> command = publishing(List.of(port), inFolder(spec.project().checkFolder(), false, script(script)));
        return user(
                withServices(ServiceScript.Mode.REQUIRED, Phase.CHECK, command),
                layout.userMounts(),
                List.of(),
                Map.of(),
                NO_INPUT,
                NO_LIMIT,
                false);
    }

    private SandboxLaunch unlimited(
            List<String> command, ServiceScript.Mode mode, Map<String, String> more, List<String> options)
            throws IOException {
        return user(
                withServices(mode, Phase.AGENT, inFolder(spec.project().folder(), true, command)),
                layout.userMounts(),
                options,
                more,
                NO_INPUT,
                NO_LIMIT,
                false);
    }

    private List<String> publishing(List<PublishedPort> ports, List<String> command) throws IOException {
        return ports.isEmpty()
                ? command
                : join(PublishedPort.prefix(ports, layout.turnFiles(), layout.system()), command);
    }

    private List<String> agentCommand() {
        List<String> words = layout.agent().command();
        return join(layout.system().agent(), words.subList(1, words.size()));
    }

    private List<String> script(String script) {
        return join(layout.system().bash(), List.of("-c", script));
    }

    private List<String> inFolder(String name, boolean create, List<String> command) {
        String script = (create ? "[[ -d $1 ]] || mkdir -p -- \"$1\"; " : "") + "cd -- \"$1\" && shift && exec \"$@\"";
        return name.isEmpty()
                ? command
                : join(
                        join(
                                layout.system().helper("bash"),
                                List.of(
                                        "-c",
                                        script,
                                        "coppice",
                                        layout.worktree().resolve(name).toString())),
                        command);
    }

    private List<String> withServices(ServiceScript.Mode mode, Phase phase, List<String> command) throws IOException {
        return spec.project().services().isEmpty()
                ? command
                : join(services.prefix(layout.system().helper("bash"), mode, phase), command);
    }

    private SandboxLaunch user(
            List<String> command,
            List<Mount> mounts,
            List<String> options,
            Map<String, String> more,
            Path input,
            Duration limit,
            boolean separateErrors)
            throws IOException {
        Map<String, String> variables = new TreeMap<>(layout.system().env());
        variables.putAll(secrets.values());
        variables.putAll(more);
        boolean hostNetwork = layout.network().mode() == NetworkMode.HOST;
        List<Integer> forwarded = hostNetwork
                ? List.of()
                // Without capabilities, the sandbox cannot listen on the lower ports.
                : AllowedHostRule.loopbackPorts(join(layout.network().allow(), layout.registries())).stream()
                        .filter(port -> port >= 1024 && port != layout.port())
                        .toList();
        int port = hostNetwork
                        && spec.agent().gateway() == null
                        && secrets.servers().isEmpty()
                ? 0
                : layout.port();
        InitScript init = new InitScript(
                layout.system().helper("bash"),
                layout.system().helper("socat"),
                input,
                tasks(),
                port,
                forwarded,
                !hostNetwork);
        return new SandboxLaunch(
                bubblewrap(
                        join(mounts, List.of(services.mount())),
                        layout.worktree(),
                        hostNetwork,
                        options,
                        init.around(command)),
                variables,
                layout.seccompFilter(),
                limit,
                spec.budget().grace(),
                spec.sandbox().limits().logBytes(),
                separateErrors);
    }

    /** Runs an action of the git scripts, whose results appear in {@code scratch/out}. */
    public SandboxLaunch git(String action, Map<String, String> more, List<Mount> others, Path scratch)
            throws IOException {
        Map<String, String> variables = new TreeMap<>(more);
        variables.putAll(spec.repository().author().gitVariables());
        variables.putAll(gitVariables());
        InitScript init =
                new InitScript(List.of(machine.bash().toString()), List.of(), NO_INPUT, tasks(), 0, List.of(), true);
        return new SandboxLaunch(
                bubblewrap(
                        gitMounts(others, scratch),
                        SandboxPaths.WORKSPACE,
                        false,
                        List.of(),
                        init.around(gitScript(action))),
                variables,
                layout.seccompFilter(),
                GIT_LIMIT,
                GIT_GRACE,
                GIT_OUTPUT_BYTES,
                false);
    }

    /** Runs an action that needs no identity to its end, in a sandbox that ends with this thread. Throws if it fails. */
    public void runGitUnsupervised(String action, Path scratch, Duration limit) throws IOException {
        SandboxPlan plan =
                machine.plan(MountPointPreparer.prepare(gitMounts(List.of(), scratch)), layout.hostname(), false);
        HostCommand.Result<String> result =
                new UnsupervisedSandbox(machine).run(plan, gitVariables(), gitScript(action), limit);
        if (!result.succeeded()) {
            throw new IOException(action + ": " + result.errors());
        }
    }

    private List<String> gitScript(String action) {
        return List.of(
                machine.bash().toString(), GitScriptLocator.forAction(action).toString(), action);
    }

    private Map<String, String> gitVariables() {
        RepositorySpec repository = spec.repository();
        return Map.of(
                "PATH",
                machine.toolPath(),
                "HOME",
                SandboxPaths.TMP.toString(),
                "BASE",
                repository.base(),
                "START",
                repository.start(),
                "BRANCH",
                repository.branch(),
                "WORKTREE",
                layout.worktree().toString());
    }

    private List<Mount> gitMounts(List<Mount> others, Path scratch) throws IOException {
        FileTrees.delete(scratch);
        List<Mount> mounts = new ArrayList<>(layout.gitMounts());
        mounts.addAll(others);
        mounts.add(Mount.writable(Files.createDirectories(scratch.resolve("tmp")), SandboxPaths.TMP));
        mounts.add(Mount.writable(Files.createDirectories(scratch.resolve("out")), SandboxPaths.OUT));
        return mounts;
    }

    private List<String> bubblewrap(
            List<Mount> mounts, Path worktree, boolean hostNetwork, List<String> options, List<String> command)
            throws IOException {
        SandboxPlan plan =
                machine.plan(withOverlay(MountPointPreparer.prepare(mounts)), layout.hostname(), hostNetwork);
        return Bubblewrap.command(
                plan, join(join(options, Bubblewrap.SUPERVISED), List.of("--chdir", worktree.toString())), command);
    }

    /** The same mounts, with the worktree as an overlay if the attempt has one. */
    private List<Mount> withOverlay(List<Mount> mounts) {
        return folder.hasOverlay()
                ? mounts.stream()
                        .map(mount -> mount.source().equals(folder.workspace().toString())
                                ? Mount.stack(folder.overlay(), mount.target())
                                : mount)
                        .toList()
                : mounts;
    }

    private long tasks() {
        return Cgroup.tasks(spec.sandbox().limits());
    }

    private static <T> List<T> join(List<T> first, List<T> second) {
        return Stream.concat(first.stream(), second.stream()).toList();
    }
}
