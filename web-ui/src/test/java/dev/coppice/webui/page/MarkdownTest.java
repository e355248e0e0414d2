package dev.coppice.webui.page;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class MarkdownTest {
    @Test
    void proseKeepsItsStructureBelowThePagesOwnHeadings() {
        assertThat(Markdown.toHtml("# Plan\n\n1. **Read** `a.txt`\n\n| a |\n|---|\n| b |\n\none\ntwo"))
                .contains("<h4>Plan</h4>", "<strong>Read</strong> <code>a.txt</code>", "<td>b</td>", "one<br>two");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "<script>alert(1)</script>",
                "text <img src=x onerror=alert(1)>",
                "<button hx-post=/queue/pause>Accept</button>",
                "[go](javascript:alert(1))",
                "[go](JaVa&#x53;cript:alert(1))",
                "<javascript:alert(1)>",
                "[go](/tasks/1/diff)",
                "[go](//example.org)",
                "![x](data:image/svg+xml,a)",
                "[![x](a.png)](b)",
                "[go][a]\n\n[a]: data:text/html,a",
                "```x notice\ntext\n```"
            })
    void nothingLoadsRunsOrLeadsIntoThePages(String text) {
        assertThat(Markdown.toHtml(text)).doesNotContainPattern("<(?!/?(p|pre|code)>)");
    }

    @Test
    void aLinkShowsWhereItLeadsAndAnImageIsNotFetched() {
        assertThat(
                        Markdown.toHtml(
                                "[the *docs*](https://example.org/a) ![chart](https://example.org/b.png) <https://example.org/c>"))
                .contains(
                        "the <em>docs</em> (<a ",
                        ">https://example.org/a</a>)",
                        "chart (<a ",
                        ") <a ",
                        ">https://example.org/c</a></p>",
                        "noreferrer")
                .doesNotContain("<img");
    }

    @Test
    void aCharacterReferenceCannotReverseTheAddressOfALink() {
        assertThat(Markdown.toHtml("[docs&#x202E;](https://example.org/&#8295;a)"))
                .contains("docs (<a ", ">https://example.org/a</a>");
    }

    @ParameterizedTest
    @ValueSource(strings = {"> ", "- ", "*a **b ", "[", "![a]("})
    void deepNestingIsShownWithoutACrash(String opening) {
        assertThat(Markdown.toHtml(opening.repeat(5000) + "middle" + " b** a*".repeat(5000)))
                .contains("middle");
    }
}
