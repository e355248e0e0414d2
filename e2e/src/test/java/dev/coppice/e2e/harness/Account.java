package dev.coppice.e2e.harness;

import com.sun.security.auth.module.UnixSystem;
import java.nio.file.Path;
import java.util.List;

/** Whom an installation runs as, whoever runs the tests. */
public enum Account {
    ORDINARY,
    /** Real root if the tests run as root, and otherwise uid 0 of a user namespace. */
    ROOT;

    private static final String MADE_UP_ID = "61234";
    private static final boolean TESTS_ARE_ROOT = new UnixSystem().getUid() == 0;

    /** The account that runs the tests. */
    public static Account current() {
        return TESTS_ARE_ROOT ? ROOT : ORDINARY;
    }

    List<String> prefix() {
        if (this == current()) {
            return List.of();
        }
        return this == ORDINARY
                ? List.of("setpriv", "--reuid", MADE_UP_ID, "--regid", MADE_UP_ID, "--clear-groups")
                : List.of("unshare", "--user", "--map-root-user");
    }

    void own(Path tree) {
        if (this == ORDINARY && TESTS_ARE_ROOT) {
            Running.host("chown", "-hR", MADE_UP_ID + ":" + MADE_UP_ID, tree.toString());
        }
    }
}
