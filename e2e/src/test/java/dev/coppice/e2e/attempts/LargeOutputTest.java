package dev.coppice.e2e.attempts;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;
import static org.assertj.core.api.Assertions.assertThat;

import com.microsoft.playwright.Locator;
import com.microsoft.playwright.Page;
import dev.coppice.e2e.harness.Chromium;
import dev.coppice.e2e.harness.Installation;
import dev.coppice.e2e.harness.ScriptPause;
import dev.coppice.e2e.harness.Tab;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** Huge logs and diffs come in parts, so that neither the tab nor the server holds them whole. */
class LargeOutputTest {
    private static final String MARKUP = "<img src=x onerror=alert(1)>";
    private static final long LOG_BYTES = 200_000_000;

    @AutoClose
    static final Installation USER = new Installation();

    @AutoClose
    static final Chromium CHROMIUM = new Chromium();

    private final Tab tab = new Tab(CHROMIUM, USER);
    private final Page page = tab.page();
    private final Locator log = page.locator("#log");

    @AfterEach
    void closeTheTab() {
        tab.close();
    }

    @Test
    void aHugeLogWithAHugeLineOpensOnItsTail() throws IOException {
        long peakBefore = serversPeakBytes();
        String id = tab.add("Flood", """
                yes '%s' | head -c %d
                head -c 10000000 /dev/zero | tr '\\0' x
                printf '%s'
                %s
                """.formatted(MARKUP.repeat(4), LOG_BYTES, MARKUP, ScriptPause.HOLD));
        assertThat(page.locator(".latest")).containsText("xxxx");
        assertThat(page.locator(".latest").textContent()).hasSizeLessThan(200);

        tab.open("/tasks/" + id);
        assertThat(log).containsText("xxxx" + MARKUP);
        new ScriptPause(USER).release(1);
        USER.awaitEnd(id);
        page.reload();

        assertThat(log).containsText("xxxx" + MARKUP);
        assertThat(Files.size(USER.data().resolve("attempts/" + id + ".1/log"))).isGreaterThan(LOG_BYTES);
        assertThat(page.locator("main img")).hasCount(0);
        assertThat(page.content()).hasSizeLessThan(200_000);
        assertThat(bytesFetched()).isLessThan(1_000_000);
        assertThat(serversPeakBytes() - peakBefore).isLessThan(LOG_BYTES * 3 / 4);
    }

    @Test
    void earlierPartsOfALogComeWithoutGapsAndPushLaterOnesOut() {
        String id = tab.add("Long", "seq -f 'é line %.0f' 200000");
        USER.awaitEnd(id);
        tab.open("/tasks/" + id);
        assertThat(log).containsText("line 200000");
        assertThat(log.textContent().length()).isLessThan(70_000);

        for (int step = 0; step < 10; step++) {
            String top = log.textContent().substring(0, 40);
            tab.button("Load earlier").click();
            page.waitForCondition(() -> !log.textContent().startsWith(top));
        }
        List<String> lines = log.textContent().lines().toList();
        int first = Integer.parseInt(lines.get(1).substring("é line ".length()));
        assertThat(lines.size()).isBetween(20_000, 40_000);
        assertThat(String.join("\n", lines.subList(1, lines.size() - 1)))
                .isEqualTo(IntStream.range(first, first + lines.size() - 2)
                        .mapToObj(n -> "é line " + n)
                        .collect(Collectors.joining("\n")));
        tab.button("Jump to end").click();
        assertThat(log).containsText("line 200000");
    }

    @Test
    void theFilesOfAHugeDiffLoadOnDemand() {
        String id = tab.add("Wide", """
                for i in $(seq 1000 5998); do echo "$i %s" >f$i; done
                head -c 10000000 /dev/zero | tr '\\0' x >a-line
                """.formatted(MARKUP));
        assertThat(USER.awaitEnd(id).at("/attempts/0/diff/files").asInt()).isEqualTo(5000);

        tab.open("/tasks/" + id + "/diff");
        page.locator("[data-path=f1000]").scrollIntoViewIfNeeded();
        assertThat(page.locator("[data-path=f1000] .code").first()).containsText("1000 " + MARKUP);
        assertThat(page.locator(".file")).hasCount(50);
        assertThat(page.locator(".lines").count()).isLessThan(40);
        assertThat(page.locator("main img")).hasCount(0);
        assertThat(bytesFetched()).isLessThan(1_000_000);

        tab.open("/tasks/" + id + "/diff?page=100");
        page.locator("[data-path=f5998]").scrollIntoViewIfNeeded();
        assertThat(page.locator("[data-path=f5998] .code").first()).containsText("5998");
    }

    private int bytesFetched() {
        return (int)
                page.evaluate("performance.getEntries().reduce((sum, got) => sum + (got.decodedBodySize ?? 0), 0)");
    }

    private static long serversPeakBytes() throws IOException {
        String status =
                Files.readString(Path.of("/proc", USER.server().path("pid").asText(), "status"));
        return 1024 * Long.parseLong(status.replaceFirst("(?s).*VmHWM:\\s*(\\d+).*", "$1"));
    }
}
