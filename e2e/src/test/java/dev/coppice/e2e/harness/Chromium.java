package dev.coppice.e2e.harness;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.microsoft.playwright.Browser;
import com.microsoft.playwright.BrowserType;
import com.microsoft.playwright.Page;
import com.microsoft.playwright.Playwright;
import com.microsoft.playwright.assertions.PlaywrightAssertions;
import com.microsoft.playwright.options.ColorScheme;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;

/** The system's Chromium, headless. {@code COPPICE_CHROMIUM} names another. */
public final class Chromium implements AutoCloseable {
    private static final String SERIOUS_VIOLATIONS = """
            async () => (await axe.run({resultTypes: ["violations"], preload: false})).violations
                .filter(rule => ["serious", "critical"].includes(rule.impact))
                .flatMap(rule => rule.nodes.map(node => `${rule.id} at ${node.target}: ${node.failureSummary}`))
                .join("\\n")""";

    private final Playwright playwright =
            Playwright.create(new Playwright.CreateOptions().setEnv(Map.of("PLAYWRIGHT_SKIP_BROWSER_DOWNLOAD", "1")));
    private final Browser browser =
            playwright.chromium().launch(new BrowserType.LaunchOptions().setExecutablePath(program()));

    private static Path program() {
        String name = Objects.requireNonNullElse(System.getenv("COPPICE_CHROMIUM"), "chromium");
        return Stream.of(System.getenv("PATH").split(":"))
                .map(folder -> Path.of(folder).resolve(name))
                .filter(Files::isExecutable)
                .findFirst()
                .orElseThrow(() -> new AssertionError(name + " is not installed; bin/test installs it"));
    }

    /** A tab that is not signed in. Console errors, which include breaches of the content policy, go to {@code errors}. */
    public Page newTab(List<String> errors) {
        PlaywrightAssertions.setDefaultAssertionTimeout(Waiting.TIMEOUT.toMillis());
        Page page = browser.newContext(new Browser.NewContextOptions().setIgnoreHTTPSErrors(true))
                .newPage();
        page.setDefaultTimeout(Waiting.TIMEOUT.toMillis());
        page.onPageError(errors::add);
        page.onConsoleMessage(message -> {
            if (message.type().equals("error")) {
                errors.add(message.text());
            }
        });
        return page;
    }

    /** Fails on what axe-core rates serious or critical, in light or in dark. Then takes a {@link #screenshot}. */
    public static void audit(Page page, String name) {
        page.evaluate("() => { if (!window.axe) { " + axe() + "\n} }");
        for (ColorScheme scheme : List.of(ColorScheme.DARK, ColorScheme.LIGHT)) {
            page.emulateMedia(new Page.EmulateMediaOptions().setColorScheme(scheme));
            assertThat((String) page.evaluate(SERIOUS_VIOLATIONS))
                    .as("accessibility of %s, %s", name, scheme)
                    .isEmpty();
        }
        screenshot(page, name);
    }

    private static String axe() {
        try (InputStream script = Chromium.class.getResourceAsStream("/axe.min.js")) {
            return new String(script.readAllBytes(), UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** With {@code -Dscreenshots}, saves the page to target/screenshots, light and dark, wide and narrow. */
    public static void screenshot(Page page, String name) {
        if (System.getProperty("screenshots") == null) {
            return;
        }
        for (int width : List.of(390, 1280)) {
            for (ColorScheme scheme : List.of(ColorScheme.DARK, ColorScheme.LIGHT)) {
                page.setViewportSize(width, 900);
                page.emulateMedia(new Page.EmulateMediaOptions().setColorScheme(scheme));
                Path file = Path.of("target/screenshots", name + "-" + width + "-" + scheme + ".png");
                page.screenshot(new Page.ScreenshotOptions().setFullPage(true).setPath(file));
            }
        }
    }

    @Override
    public void close() {
        playwright.close();
    }
}
