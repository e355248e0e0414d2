package dev.coppice.worker.layout;

import static java.util.Objects.requireNonNull;

import dev.coppice.worker.agent.AgentInvocation;
import dev.coppice.worker.attempt.AttemptFolder;
import dev.coppice.worker.attempt.AttemptsFolderMigration;
import dev.coppice.worker.attempt.LastSavedWorktree;
import dev.coppice.worker.filesystem.BundledFiles;
import dev.coppice.worker.filesystem.FileTrees;
import dev.coppice.worker.filesystem.OptionalHostFiles;
import dev.coppice.worker.git.SourceRepository;
import dev.coppice.worker.git.objects.ObjectStore;
import dev.coppice.worker.git.template.EarlierTurns;
import dev.coppice.worker.git.template.GitObjectLender;
import dev.coppice.worker.git.template.TemplateDescription;
import dev.coppice.worker.git.template.TemplateWriter;
import dev.coppice.worker.home.HomeListing;
import dev.coppice.worker.image.Image;
import dev.coppice.worker.image.RootfsImageLoader;
import dev.coppice.worker.image.SandboxRootSystem;
import dev.coppice.worker.journal.Journal;
import dev.coppice.worker.machine.SandboxHostPrograms;
import dev.coppice.worker.mounts.EtcFileWriter;
import dev.coppice.worker.mounts.ReadableHostPaths;
import dev.coppice.worker.mounts.SystemFolders;
import dev.coppice.worker.mounts.ToolchainExposer;
import dev.coppice.worker.packages.RegistryCertificates;
import dev.coppice.worker.packages.SandboxPackageConfig;
import dev.coppice.worker.packages.UserRegistrySettings;
import dev.coppice.worker.process.HostCommand;
import dev.coppice.worker.process.ProgramFinder;
import dev.coppice.worker.sandbox.InitScript;
import dev.coppice.worker.sandbox.Seccomp;
import dev.coppice.worker.services.ServiceScript;
import dev.coppice.worker.spec.Mount;
import dev.coppice.worker.spec.NetworkMode;
import dev.coppice.worker.spec.NetworkSpec;
import dev.coppice.worker.spec.Registry;
import dev.coppice.worker.spec.SandboxPaths;
import dev.coppice.worker.spec.SandboxSpec;
import dev.coppice.worker.spec.Secrets;
import dev.coppice.worker.spec.TurnSpec;
import dev.coppice.worker.threads.IoSupplier;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Lays out an attempt's folders, home and mounts for one turn. No process of the attempt may be running. */
public final class SandboxLayoutBuilder {
    static final String SECCOMP_FILTER = "seccomp.bpf";

    private static final int PROXY_PORT = 3128;
    private static final SecureRandom RANDOM = new SecureRandom();

    private final TurnSpec spec;
    private final AttemptFolder folder;
    private final SandboxHostPrograms machine;
    private final Secrets secrets;
    private final SandboxSpec sandbox;
    private final Path turnFiles;
    private final boolean hostNetwork;
    private final List<Path> helpers;

    public SandboxLayoutBuilder(TurnSpec spec, AttemptFolder folder, SandboxHostPrograms machine, Secrets secrets) {
        this.spec = spec;
        this.folder = folder;
        this.machine = machine;
        this.secrets = secrets;
        this.sandbox = spec.sandbox();
        this.turnFiles = folder.turnFiles(spec.turn());
        this.hostNetwork = sandbox.network().mode() == NetworkMode.HOST;
        this.helpers = new ArrayList<>(List.of(machine.bash(), machine.socat()));
        if (spec.agent().terminal() != null) {
            ProgramFinder.find("setsid", machine.toolPath()).ifPresent(helpers::add);
        }
    }

    /** Adds programs of the host that must run inside, whatever the root file system. */
    public SandboxLayoutBuilder withHelpers(List<Path> more) {
        helpers.addAll(more);
        return this;
    }

    private static String placeholderKey() {
        return "coppice-placeholder-" + Long.toHexString(RANDOM.nextLong()) + Long.toHexString(RANDOM.nextLong());
    }

    public SandboxLayout build(SourceRepository source, ObjectStore store) throws IOException {
        String hostname = "coppice-" + spec.id().replaceAll("\\W", "-");
        EarlierTurns earlier = earlierTurns(store);
        // Writing the template mostly waits for git, so it runs in the background.
        IoSupplier<TemplateDescription> writing = HostCommand.inBackground(() -> new TemplateWriter(
                        source, spec.repository(), turnFiles, new GitObjectLender(store, folder.objects()))
                .write(earlier, sandbox.home().path(), machine.lfs().isPresent()));
        makeFolders();
        ReadableHostPaths readable =
                new ReadableHostPaths(sandbox.home().path(), sandbox.home().hidden());
        machine.expose(readable);
        List<Mount> systemMounts = mounts(readable);
        Path worktree = Journal.once(folder.worktreePath(), Path.class, () -> WorktreeMountPlanner.of(spec, readable));
        readable.reserveForWorktree(worktree, untrackedFolders(source, worktree));

        int port = hostNetwork ? freePort() : PROXY_PORT;
        String placeholder = placeholderKey();
        AgentInvocation agent = AgentInvocation.of(spec.agent(), spec.prompt(), port, placeholder);
        ToolchainExposer toolchains = exposePrograms(readable, agent);
        UserRegistrySettings packages = UserRegistrySettings.read(sandbox.home().path(), secrets.userEnvironment());
        packages.folders().forEach(toolchains::show);
        SandboxPackageConfig tools = packages.toolSetup(hostNetwork ? null : port);
        List<Registry> registries =
                hostNetwork || sandbox.network().mode() == NetworkMode.NONE ? List.of() : packages.registries();
        Optional<RegistryCertificates> certificates =
                RegistryCertificates.of(folder.certificates(), registries, packages.authorities());
        TemplateDescription template = writing.get();
        List<Mount> shared = writeTurnFiles(template, hostname);
        List<Mount> gitMounts = Stream.concat(
                        Stream.concat(shared.stream(), systemMounts.stream()).filter(SystemFolders::isNeededByGit),
                        WorktreeMountPlanner.mountsForGit(folder, worktree).stream())
                .toList();
        shared.addAll(WorktreeMountPlanner.mounts(folder, worktree));

        PrivateHome privateHome = new PrivateHome(folder, sandbox, readable, machine);
        List<Mount> userMounts = new ArrayList<>(shared);
        userMounts.addAll(template.largeFileMounts());
        packages.cachesWithPasswords().forEach(readable::hide);
        userMounts.addAll(privateHome.prepare());
        writeToolFiles(privateHome, toolchains, tools, packages);
        addSetup(userMounts, readable, port, placeholder);
        privateHome.write(agent.files());
        userMounts.addAll(replacements(tools, toolchains, readable));
        userMounts.addAll(ownFolders());
        certificates.ifPresent(found -> userMounts.add(found.mount()));
        WorktreeMountPlanner.parent(folder, worktree, readable, userMounts).ifPresent(userMounts::add);

        Map<String, String> variables = new SandboxVariables(spec, machine)
                .with(certificates.map(found -> found.trustedIn(tools)).orElse(tools), hostname, worktree, userMounts);
        SandboxRootSystem system = system(
                SandboxRootSystem.ofHost(
                        userMounts, variables, helpers, agent.command().get(0)),
                shared);
        return new SandboxLayout(
                turnFiles,
                hostname,
                readable.home(),
                worktree,
                template,
                gitMounts,
                system,
                agent,
                port,
                placeholder,
                network(packages),
                registries.stream().map(Registry::service).distinct().toList(),
                certificates.map(RegistryCertificates::folder).orElse(null),
                HomeListing.of(folder.home(), SandboxLayout.mountPointsIn(readable.home(), userMounts)));
    }

    private SandboxRootSystem system(SandboxRootSystem ofHost, List<Mount> shared) throws IOException {
        SandboxRootSystem system = sandbox.rootfs() == null ? ofHost : onImage(sandbox.rootfs(), ofHost, shared);
        if (spec.setup() != null || !spec.project().services().isEmpty()) {
            ServiceScript.write(turnFiles, spec.project().services(), system.bash());
        }
        return system;
    }

    private ToolchainExposer exposePrograms(ReadableHostPaths readable, AgentInvocation agent) {
        SystemFolders.exposeHardware(readable);
        ToolchainExposer toolchains = new ToolchainExposer(readable, sandbox.userVariables());
        toolchains.exposePath();
        helpers.forEach(toolchains::exposeProgram);
        spec.agent().setup().programs().forEach(toolchains::exposeProgram);
        ProgramFinder.find(
                        agent.command().get(0), sandbox.userVariables().getOrDefault("PATH", ProgramFinder.SYSTEM_PATH))
                .ifPresent(toolchains::exposeProgram);
        return toolchains;
    }

    /** The listed folders of the checkout that hold none of its code, such as test data. */
    private List<Path> untrackedFolders(SourceRepository source, Path worktree) throws IOException {
        List<Path> found = new ArrayList<>();
        for (Path listed : Stream.concat(sandbox.home().readOnly().stream(), sandbox.home().copyOnWrite().stream())
                .flatMap(path -> OptionalHostFiles.realPath(path).stream())
                .toList()) {
            if (listed.startsWith(worktree)
                    && Files.isDirectory(listed)
                    && !source.holdsCodeAt(spec.repository().start(), worktree.relativize(listed))) {
                found.add(listed);
            }
        }
        return found;
    }

    private List<Mount> ownFolders() throws IOException {
        List<Mount> mounts = new ArrayList<>(List.of(
                Mount.writable(folder.tmp(), SandboxPaths.TMP),
                Mount.readOnly(requireNonNull(folder.socket().getParent()), SandboxPaths.NETWORK),
                Mount.readOnly(
                        TemplateDescription.folderIn(turnFiles).resolve(TemplateDescription.LOCAL_SETTINGS),
                        SandboxPaths.GIT_SETTINGS)));
        if (sandbox.rootfs() == null) {
            mounts.add(Mount.writable(FileTrees.createPrivate(folder.box().resolve("var-tmp")), Path.of("/var/tmp")));
        }
        return mounts;
    }

    /** Adds the host's readable paths too, since the settings go between and over those. */
    private void addSetup(List<Mount> mounts, ReadableHostPaths readable, int port, String placeholder)
            throws IOException {
        AgentSetupLayout setup = new AgentSetupLayout(spec.agent().setup(), folder, readable, turnFiles);
        mounts.addAll(setup.folders());

        Set<Path> rewritten =
                spec.agent().setup().settings().keySet().stream().map(Path::of).collect(Collectors.toSet());
        mounts(readable).stream()
                .filter(mount -> !rewritten.contains(mount.target()))
                .forEach(mounts::add);
        mounts.addAll(setup.writeSettings(mounts, port, placeholder));
    }

    private EarlierTurns earlierTurns(ObjectStore store) throws IOException {
        Optional<LastSavedWorktree> last = Journal.read(folder.checkpoint(), LastSavedWorktree.class);
        if (!Files.exists(folder.checkpoint())) {
            folder.releaseObjects(store);
        }
        return new EarlierTurns(
                IntStream.range(1, last.isPresent() ? spec.turn() : 1)
                        .mapToObj(folder::turnFiles)
                        .toList(),
                last.map(LastSavedWorktree::commit).orElse(null),
                spec.turn() > 1);
    }

    private void writeToolFiles(
            PrivateHome home, ToolchainExposer toolchains, SandboxPackageConfig tools, UserRegistrySettings packages)
            throws IOException {
        Map<String, String> toolFiles = new TreeMap<>(tools.files());
        toolFiles.replaceAll((file, text) ->
                sandbox.home().copy().contains(sandbox.home().path().resolve(file))
                        ? packages.keepingOwn(file, text)
                        : text);
        home.write(toolchains.homeFiles());
        home.write(toolFiles);
        home.writeUnlessPresent(
                ".gitconfig",
                OptionalHostFiles.text(
                        TemplateDescription.folderIn(turnFiles).resolve(TemplateDescription.GLOBAL_SETTINGS)));
    }

    private void makeFolders() throws IOException {
        Files.createDirectories(emptyFolder());
        if (!Files.exists(folder.checkpoint())) {
            FileTrees.delete(folder.box());
        }
        for (Path part : List.of(
                folder.workspace(),
                folder.git(),
                folder.home(),
                folder.tmp(),
                folder.socket().getParent())) {
            FileTrees.createPrivate(part);
        }
        AttemptsFolderMigration.beforeTurn(folder);
    }

    /** Of the host's system folders, only what the user has listed by name stays. */
    private SandboxRootSystem onImage(Path rootfs, SandboxRootSystem system, List<Mount> shared) throws IOException {
        Image image = RootfsImageLoader.open(rootfs, sandbox.home(), folder.images(), machine);
        ReadableHostPaths listed =
                new ReadableHostPaths(sandbox.home().path(), sandbox.home().hidden());
        sandbox.home().readOnly().stream().filter(SandboxRootSystem::isSystem).forEach(listed::add);
        return system.on(
                image, Stream.concat(shared.stream(), mounts(listed).stream()).toList(), machine);
    }

    /** Returns the mounts that all of the turn's sandboxes have. */
    private List<Mount> writeTurnFiles(TemplateDescription template, String hostname) throws IOException {
        Files.write(emptyFile(), new byte[0]);
        Files.writeString(turnFiles.resolve(InitScript.SCRIPT), BundledFiles.text(InitScript.class, InitScript.SCRIPT));
        Files.writeString(turnFiles.resolve(SandboxPaths.PROMPT.getFileName()), spec.prompt());
        Files.write(turnFiles.resolve(SECCOMP_FILTER), Seccomp.filter(System.getProperty("os.arch")));

        List<Mount> mounts = new ArrayList<>(template.mounts());
        mounts.addAll(EtcFileWriter.write(
                turnFiles.resolve("etc"),
                machine.user(),
                sandbox.home().path(),
                hostname,
                hostNetwork ? Path.of("/etc") : null));
        mounts.add(Mount.readOnly(turnFiles, SandboxPaths.TURN_FILES));

        return mounts;
    }

    /** Covers settings files of the toolchains themselves, such as a JDK's, with ones that name the proxy. */
    private List<Mount> replacements(
            SandboxPackageConfig tools, ToolchainExposer toolchains, ReadableHostPaths readable) throws IOException {
        List<Mount> mounts = new ArrayList<>();
        Map<Path, String> files = new TreeMap<>(toolchains.replacements());
        files.putAll(tools.replacements());
        for (Map.Entry<Path, String> file : files.entrySet()) {
            if (readable.shows(file.getKey()) && !readable.isHidden(file.getKey())) {
                mounts.add(Mount.readOnly(
                        Files.writeString(turnFiles.resolve("replacement-" + mounts.size()), file.getValue()),
                        file.getKey()));
            }
        }
        return mounts;
    }

    private NetworkSpec network(UserRegistrySettings packages) {
        NetworkSpec network = sandbox.network();
        return network.mode() != NetworkMode.ALLOWLIST
                ? network
                : new NetworkSpec(
                        network.mode(),
                        Stream.concat(network.allow().stream(), packages.defaultEntries().stream())
                                .toList());
    }

    private List<Mount> mounts(ReadableHostPaths readable) {
        return readable.mounts(emptyFile(), emptyFolder());
    }

    private Path emptyFile() {
        return turnFiles.resolve("empty-file");
    }

    private Path emptyFolder() {
        return turnFiles.resolve("empty-folder");
    }

    private static int freePort() throws IOException {
        try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            return socket.getLocalPort();
        }
    }
}
