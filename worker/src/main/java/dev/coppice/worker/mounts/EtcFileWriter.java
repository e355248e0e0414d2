package dev.coppice.worker.mounts;

import dev.coppice.worker.filesystem.OptionalHostFiles;
import dev.coppice.worker.sandbox.SandboxPlan;
import dev.coppice.worker.spec.Mount;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The files of /etc that are made for each sandbox, because the host's own reveal too much. */
public final class EtcFileWriter {
    private static final Pattern SYSTEM_ID = Pattern.compile("\\d{1,3}");

    private EtcFileWriter() {}

    /**
     * Writes them into {@code folder} and returns their mounts.
     *
     * @param hostEtc the host's /etc when the sandbox shares its network, and so needs its resolver
     */
    public static List<Mount> write(
            Path folder, SandboxPlan.User user, Path home, String hostname, @Nullable Path hostEtc) throws IOException {
        String ownHosts = "127.0.0.1 localhost " + hostname + "\n::1 localhost ip6-localhost\n";
        Map<String, String> files = new TreeMap<>(Map.of(
                "passwd",
                "%s:x:%s:%s:%1$s:%s:/bin/bash\nnobody:x:65534:65534::/nonexistent:/bin/false\n"
                                .formatted(user.name(), user.uid(), user.gid(), home)
                        + systemAccounts("passwd", user.uid(), entry -> entry[3] + "::/nonexistent:/bin/false"),
                "group",
                "%s:x:%s:\nnogroup:x:65534:\n".formatted(user.name(), user.gid())
                        + systemAccounts("group", user.gid(), entry -> ""),
                "hostname",
                hostname + "\n",
                "nsswitch.conf",
                "passwd: files\ngroup: files\nhosts: files dns\n",
                "hosts",
                ownHosts + contents(hostEtc, "hosts"),
                "resolv.conf",
                contents(hostEtc, "resolv.conf")));
        Files.createDirectories(folder);
        List<Mount> mounts = new ArrayList<>();
        for (Map.Entry<String, String> file : files.entrySet()) {
            Path written = Files.writeString(folder.resolve(file.getKey()), file.getValue());
            mounts.add(Mount.readOnly(written, Path.of("/etc", file.getKey())));
        }
        return mounts;
    }

    /** A copy, since resolv.conf is often a link into /run, which stays hidden. */
    private static String contents(@Nullable Path etc, String name) throws IOException {
        return etc == null ? "" : OptionalHostFiles.text(etc.resolve(name));
    }

    /** The names and numbers of the accounts that packages made, such as root and postgres. Tools look them up. */
    private static String systemAccounts(String file, long own, Function<String[], String> rest) throws IOException {
        return OptionalHostFiles.text(Path.of("/etc", file))
                .lines()
                .map(line -> line.split(":", -1))
                .filter(entry ->
                        entry.length > 3 && SYSTEM_ID.matcher(entry[2]).matches() && Long.parseLong(entry[2]) != own)
                .map(entry -> entry[0] + ":x:" + entry[2] + ":" + rest.apply(entry) + "\n")
                .collect(Collectors.joining());
    }
}
