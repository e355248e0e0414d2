package dev.coppice.e2e.harness;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URI;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;

/** Runs an agent without Coppice, in a plain bubblewrap that shows the made-up home and reaches only the given loopback ports. */
public final class DirectRun {
    private static final String SCRIPT = """
   scratch=$1 node=$2 ports=$3; shift 3
   shown=()
   while [ "$1" != -- ]; do shown+=(--ro-bind "$1" "$1"); shift; done; shift
   bridges=$(mktemp -d "$HOME/../bridges.XXXX")
   trap 'kill $(jobs -p)' EXIT
   for port in $ports; do socat "UNIX-LISTEN:$bridges/$port,fork" "TCP:127.0.0.1:$port" & done
   bwrap --unshare-all --die-with-parent --uid 1000 --gid 1000 --ro-bind /usr /usr --ro-bind /etc /etc \\
     --symlink usr/bin /bin --symlink usr/lib /lib --symlink usr/lib64 /lib64 --dev /dev --proc /proc --tmpfs /tmp \\
     --ro-bind "$scratch/node_modules" "$scratch/node_modules" --ro-bind "$node" "$node" --bind "$HOME" "$HOME" --bind "$bridges" /bridges "${shown[@]}" \\
     bash -c 'for port in $0; do
         socat "TCP-LISTEN:$port,fork,bind=127.0.0.1" "UNIX:/bridges/$port" </dev/null &
         until [ -S "/bridges/$port" ] && grep -qi ":$(printf %04x "$port") " /proc/net/tcp; do sleep 0.05; done
       done; exec "$@"' "$ports" "$@"
   """;

    private DirectRun() {}

    /** {@code urls} name the ports. The prompt goes on stdin. */
    public static Result of(Installation user, List<String> command, String prompt, List<String> urls) {
        return of(user, command, prompt, urls, List.of());
    }

    /** With {@code shown} folders besides, read-only. */
    public static Result of(
            Installation user, List<String> command, String prompt, List<String> urls, List<Path> shown) {
        String ports = urls.stream()
                .map(url -> Integer.toString(URI.create(url).getPort()))
                .collect(Collectors.joining(" "));
        List<String> line = new ArrayList<>(List.of(
                "bash",
                "-c",
                SCRIPT,
                "direct",
                Product.scratch().toString(),
                Product.node().getParent().getParent().toString(),
                ports));
        shown.forEach(folder -> line.add(folder.toString()));
        line.add("--");
        line.addAll(command);
        return user.start(user.repository().path(), prompt.getBytes(UTF_8), line)
                .finish();
    }
}
