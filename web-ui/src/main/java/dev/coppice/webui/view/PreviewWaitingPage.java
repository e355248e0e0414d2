package dev.coppice.webui.view;

import org.jspecify.annotations.Nullable;

/** What a Preview link shows until the result's own server answers.
 *
 * @param refresh the page's {@code refresh} value: when to ask again, or where to go. Null after a failure
 */
public record PreviewWaitingPage(
        String attempt,
        String message,
        String output,
        @Nullable String refresh) {}
