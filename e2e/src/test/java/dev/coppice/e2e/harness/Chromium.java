package dev.coppice.e2e.harness;

import com.microsoft.playwright.Browser;
import com.microsoft.playwright.BrowserType;
import com.microsoft.playwright.Page;
import com.microsoft.playwright.Playwright;
import com.microsoft.playwright.assertions.PlaywrightAssertions;
import com.microsoft.playwright.options.ColorScheme;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;

/** The system's Chromium, headless. {@code COPPICE_CHROMIUM} names another. */
public final class Chromium implements AutoCloseable {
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

    /** A tab with no cookies. Console errors, which include breaches of the content policy, go to {@code errors}. */
    public Page newTab(List<String> errors) {
        PlaywrightAssertions.setDefaultAssertionTimeout(Waiting.PATIENCE.toMillis());
        Page page = browser.newPage();
        page.setDefaultTimeout(Waiting.PATIENCE.toMillis());
        page.onPageError(errors::add);
        page.onConsoleMessage(message -> {
            if (message.type().equals("error")) {
                errors.add(message.text());
            }
        });
        return page;
    }

    /** With {@code -Dscreenshots}, saves the page to target/screenshots, light and dark, wide and narrow. */
    public static void photograph(Page page, String name) {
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
