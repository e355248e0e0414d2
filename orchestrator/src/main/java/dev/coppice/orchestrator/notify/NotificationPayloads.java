package dev.coppice.orchestrator.notify;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.coppice.orchestrator.api.Json;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CodingErrorAction;
import java.util.List;
import java.util.Map;

/** A message as each service wants it, within its limits, and with nothing in it that the service would act on. */
final class NotificationPayloads {
    /** Above 4,096 bytes ntfy refuses a message or makes it a file, and it limits the JSON to twice that. */
    private static final int NTFY_BYTES = 3000;

    private static final int SLACK_SECTION = 3000;
    private static final int DISCORD_CONTENT = 2000;
    private static final int DISCORD_SUPPRESS_EMBEDS = 1 << 2;
    private static final int DESKTOP_BYTES = 600;
    private static final String ELLIPSIS = "…";

    private NotificationPayloads() {}

    /** As JSON no text goes into a header, and ntfy shows it plain unless asked for Markdown. */
    static String ntfy(NotificationText message, String topic) {
        String tag = switch (message.tone()) {
            case GOOD -> "heavy_check_mark";
            case NEUTRAL -> "information_source";
            case BAD -> "warning";
            case ALARM -> "rotating_light";
        };
        return Json.write(Map.of(
                "topic", topic,
                "title", message.title(),
                "message", truncate(message.body(), NTFY_BYTES),
                "click", message.link(),
                "tags", List.of(tag),
                "priority", message.tone() == NotificationText.Tone.ALARM ? 4 : 3));
    }

    /** Only the link is markup. The top-level text is what a phone's banner shows. */
    static String slack(NotificationText message) {
        String title = escape(message.title());
        String body = truncate(escape(message.body()), SLACK_SECTION).replaceFirst("&\\w*" + ELLIPSIS + "$", ELLIPSIS);
        Map<String, Object> link = Map.of("type", "mrkdwn", "text", "<" + escape(message.link()) + "|Open in Coppice>");
        List<Map<String, Object>> blocks = List.of(section(plain(title)), section(plain(body)), section(link));
        return Json.write(Map.of("text", title, "mrkdwn", false, "unfurl_links", false, "blocks", blocks));
    }

    /** Discord has no plain text, so it all goes in a code block that the text cannot close. */
    static String discord(NotificationText message) {
        String opening = "```\n";
        String closing = "\n```\n<" + message.link() + ">";
        String text = (message.title() + "\n\n" + message.body()).replace('`', '\'');
        String content = opening + truncate(text, DISCORD_CONTENT - opening.length() - closing.length()) + closing;
        return Json.write(Map.of(
                "content", content, "allowed_mentions", Map.of("parse", List.of()), "flags", DISCORD_SUPPRESS_EMBEDS));
    }

    /** The summary, then the body: notify-send reads backslash escapes in it, and the desktop reads markup. */
    static String desktop(NotificationText message) {
        String body = truncate(message.body(), DESKTOP_BYTES) + "\n" + message.link();
        return message.title() + "\n" + escape(body).replace("\\", "\\\\");
    }

    private static Map<String, Object> section(Map<String, Object> text) {
        return Map.of("type", "section", "text", text);
    }

    private static Map<String, Object> plain(String text) {
        return Map.of("type", "plain_text", "text", text, "emoji", false);
    }

    private static String escape(String text) {
        return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;");
    }

    /** Cuts between characters. What fits in so many bytes also fits however a service counts characters. */
    private static String truncate(String text, int bytes) {
        if (text.getBytes(UTF_8).length <= bytes) {
            return text;
        }
        CharBuffer input = CharBuffer.wrap(text);
        UTF_8.newEncoder()
                .onMalformedInput(CodingErrorAction.REPLACE)
                .encode(input, ByteBuffer.allocate(bytes - ELLIPSIS.getBytes(UTF_8).length), true);
        return text.substring(0, input.position()) + ELLIPSIS;
    }
}
