package dev.coppice.orchestrator.forge.client;

import java.net.URI;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The latest answers that have an ETag, for conditional requests. */
final class EtagCache {
    private static final int MOST_BYTES = 16 << 20;

    private final Map<URI, ForgeResponse> answers = new LinkedHashMap<>(16, 0.75f, true);

    synchronized @Nullable ForgeResponse get(URI url) {
        return answers.get(url);
    }

    synchronized void remember(ForgeResponse answer) {
        if (answer.status() != 200 || answer.header("ETag").isEmpty()) {
            return;
        }
        answers.put(answer.url(), answer);
        long size = answers.values().stream().mapToLong(EtagCache::weight).sum();
        for (Iterator<ForgeResponse> oldest = answers.values().iterator(); size > MOST_BYTES; oldest.remove()) {
            size -= weight(oldest.next());
        }
    }

    synchronized void forget(URI url) {
        answers.remove(url);
    }

    private static long weight(ForgeResponse answer) {
        return answer.body().length() + 4096L;
    }
}
