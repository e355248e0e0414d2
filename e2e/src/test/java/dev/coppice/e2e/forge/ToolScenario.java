package dev.coppice.e2e.forge;

import static org.assertj.core.api.Assertions.assertThat;

import dev.coppice.e2e.harness.Repository;
import java.net.URI;
import org.junit.jupiter.api.Test;

/** For the forges that have a command-line tool with a login of its own. */
abstract class ToolScenario extends ForgeScenario {
    /** The command that prints the token, without the host. */
    abstract String tool();

    @Test
    void anUnlistedRepositoryNeedsOnlyTheToolsLogin() {
        String[] words = tool().split(" ", 2);
        user.write(
                user.home().resolve(".local/bin").resolve(words[0]),
                "#!/bin/sh\n[ \"$*\" = '%s %s' ] && echo %s\n"
                        .formatted(words[1], URI.create(site.front().origin()).getAuthority(), site.token()));
        Repository other = new Repository(user, user.home().resolve("unlisted"));
        user.exec(
                        "git",
                        "clone",
                        "-q",
                        site.front().origin() + "/" + Site.PROJECT + ".git",
                        other.path().toString())
                .ok();
        long issue = site.openIssue(Site.Person.ANN, "Unlisted", "touch unlisted");
        String id = other.done("", "issue", "" + issue).path("id").asText();

        assertThat(user.coppice("accept", id, "--pr").ok().out()).contains("opened a pull request");
        assertThat(user.coppice("accept", id, "--pr").ok().out()).contains("updated the pull request");

        assertThat(site.pulls())
                .filteredOn(pull -> pull.title().equals("Unlisted"))
                .singleElement()
                .matches(pull -> pull.text().startsWith("Closes #" + issue));
    }
}
