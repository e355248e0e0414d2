package dev.coppice.e2e.harness;

/** What this machine's bubblewrap can do, and how to take that away. */
public final class Overlays {
    private Overlays() {}

    public static boolean workFor(Installation user) {
        boolean work = user.exec("sh", "-c", """
                        cd; mkdir -p probe/lower probe/upper probe/work
                        bwrap --unshare-user --ro-bind / / --overlay-src probe/lower --overlay probe/upper probe/work /mnt true
                        """).exitCode() == 0;
        if (!work) {
            System.err.println("NOT RUN, for lack of overlays in bubblewrap: these tests use plain folders");
        }
        return work;
    }

    /** Gives the user a bubblewrap like those before 0.11. */
    public static void disableFor(Installation user) {
        user.write(user.home().resolve(".local/bin/bwrap"), """
                #!/bin/sh
                case " $* " in *" --overlay-src "*) echo 'bwrap: Unknown option --overlay-src' >&2; exit 1 ;; esac
                PATH=/usr/local/bin:/usr/bin exec bwrap "$@"
                """);
    }
}
