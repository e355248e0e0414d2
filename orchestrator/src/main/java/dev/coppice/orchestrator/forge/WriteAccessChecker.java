package dev.coppice.orchestrator.forge;

import dev.coppice.orchestrator.forge.client.Forge;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Who may start and steer work. It lasts for one poll, so that access which is taken away soon ends. Blocks. */
final class WriteAccessChecker {
    private final Forge forge;
    private final Map<Forge.User, Boolean> known = new HashMap<>();

    WriteAccessChecker(Forge forge) {
        this.forge = forge;
    }

    boolean has(Forge.User user) throws IOException {
        Boolean writes = known.get(user);
        if (writes == null) {
            writes = forge.canWrite(user);
            known.put(user, writes);
        }
        return writes;
    }

    /** Leaves out strangers' comments, and Coppice's own, which may be posted under a person's account. */
    List<Forge.Comment> trusted(List<Forge.Comment> comments) throws IOException {
        List<Forge.Comment> trusted = new ArrayList<>();
        for (Forge.Comment comment : comments) {
            if (!comment.text().isBlank() && !OutgoingForgeComments.isOwn(comment) && has(comment.author())) {
                trusted.add(comment);
            }
        }
        return trusted;
    }
}
