package dev.coppice.e2e.harness;

import static org.assertj.core.api.Assertions.assertThat;

import com.microsoft.playwright.Locator;
import com.microsoft.playwright.Page;
import com.microsoft.playwright.options.AriaRole;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** A signed-in tab on an installation's board. Closing it asserts that its console stayed clean. */
public final class Tab implements AutoCloseable {
    private final List<String> errors = new ArrayList<>();
    private final Installation user;
    private final Page page;

    public Tab(Chromium chromium, Installation user) {
        this.user = user;
        page = chromium.newTab(errors);
        open("/?token=" + user.server().path("token").asText());
    }

    public Page page() {
        return page;
    }

    public void open(String path) {
        page.navigate(user.server().path("url").asText() + path);
    }

    public Locator button(String name) {
        return page.getByRole(
                AriaRole.BUTTON, new Page.GetByRoleOptions().setName(name).setExact(true));
    }

    /** The state of the attempt that is open on a task's page. */
    public Locator state() {
        return page.locator(".panel > header .state");
    }

    /** Fills the new-task form for the {@code shell} agent. */
    public void fillForm(String script) {
        page.getByLabel("Prompt").fill(script);
        page.getByLabel("Repository").fill(user.repository().path().toString());
        page.getByLabel("shell").check();
    }

    /** Queues a script through the API, with more fields as names and values in turn. Returns the task's id. */
    public String add(String title, String script, Object... more) {
        return user.repository()
                .submit(
                        script,
                        Stream.concat(Stream.of("title", title), Stream.of(more))
                                .toArray());
    }

    /** The browser logs a refusal as an error. */
    public void ignoreStatus(int status) {
        errors.removeIf(error -> error.contains("status of " + status) || error.contains("Error Code " + status));
    }

    /** For a test that stops the server. */
    public void ignoreLostConnections() {
        errors.removeIf(error ->
                error.contains("net::ERR_") || error.contains("htmx:sendError") || error.contains("htmx:afterRequest"));
    }

    @Override
    public void close() {
        page.context().close();
        assertThat(errors).as("the browser's console").isEmpty();
    }
}
