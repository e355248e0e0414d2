package dev.coppice.e2e.benchmark;

import dev.coppice.e2e.harness.Installation;
import dev.coppice.e2e.harness.Repository;

/** Gives a project a setup that makes an ordinary node_modules: 30,000 files of 2 kB in 4,000 folders. */
final class Dependencies {
    // Takes a folder, and how many packages to put there.
    private static final String GENERATE = """
            seq -f "$1/package%g" "$2" | sed 's,.*,&/lib &/dist &/types,' | xargs mkdir -p
            awk -v top="$1" -v packages="$2" 'BEGIN {
              split("lib dist types", folders)
              for (package = 1; package <= packages; package++) for (n = 0; n < 30; n++) {
                file = top "/package" package "/" folders[n % 3 + 1] "/file" n ".js"
                for (line = 0; line < 60; line++) printf "exports.value%d = require(%d);\\n", line, package * n >file
                close(file)
              }
            }'
            """;

    private static final String INSTALL = "sh generate.sh node_modules 1000";

    private Dependencies() {}

    /** With 2,100 tracked files. */
    static Repository ordinaryProject(Installation user) {
        user.repository().write("generate.sh", GENERATE);
        user.repository().sh("sh generate.sh src 70");
        return addTo(user.repository());
    }

    /** The user's checkout gets them too, for the peers. */
    static Repository addTo(Repository repository) {
        repository.write("generate.sh", GENERATE);
        repository.write(".gitignore", "node_modules\n");
        repository.write(".coppice.yaml", "setup: " + INSTALL + "\nsetupInputs: [generate.sh]\n");
        repository.sh(INSTALL + "; git add -A; git commit -qm Dependencies");
        return repository;
    }
}
