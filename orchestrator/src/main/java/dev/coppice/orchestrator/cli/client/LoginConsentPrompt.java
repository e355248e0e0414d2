package dev.coppice.orchestrator.cli.client;

import dev.coppice.orchestrator.cli.render.Terminal;
import dev.coppice.orchestrator.cli.render.TerminalFormat;
import dev.coppice.orchestrator.error.Refusal;
import dev.coppice.orchestrator.text.TextFiles;
import dev.coppice.worker.filesystem.FileTrees;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Asks once whether an agent's login may be used, and keeps the answer in config.yaml. */
record LoginConsentPrompt(Path config, Terminal terminal) {
    private static final Pattern BLOCK = Pattern.compile("(?m)^useLogins:\\h*(#.*)?\\R(?=(\\h+)\\S|)");
    private static final Pattern FLOW = Pattern.compile("(?m)^useLogins:\\h*\\{");

    /** Says whether the refusal was that question, and has been answered. */
    boolean settles(Refusal refusal) {
        String agent = refusal.login();
        if (agent == null || !agent.matches("[\\w-]+") || !terminal.canAsk()) {
            return false;
        }
        terminal.progress(refusal.getMessage() + ".");
        String answer = terminal.ask("Allow it? [y/n] ");
        if (!answer.matches("(?i)y|yes|n|no")) {
            throw Refusal.badInput("nothing is queued, and no answer was kept; type y or n next time");
        }
        try {
            String text = Files.exists(config) ? TextFiles.decode(Files.readAllBytes(config), config.toString()) : "";
            FileTrees.createPrivate(config.resolveSibling(""));
            Path file = Files.exists(config) ? config.toRealPath() : config;
            Path draft = Files.createTempFile(file.resolveSibling(""), ".coppice-", ".tmp");
            Files.move(
                    Files.writeString(draft, withAnswer(text, agent, answer.matches("(?i)y.*"))),
                    file,
                    StandardCopyOption.ATOMIC_MOVE);
        } catch (IOException e) {
            throw Refusal.unavailable("cannot write " + config + " (" + TerminalFormat.cause(e) + "); add `useLogins: {"
                    + agent + ": true}` to it yourself");
        }
        return true;
    }

    /** The user's comments and layout stay as they are. */
    static String withAnswer(String text, String agent, boolean allowed) {
        String entry = agent + ": " + allowed;
        Matcher block = BLOCK.matcher(text);
        Matcher flow = FLOW.matcher(text);
        if (flow.find()) {
            return text.substring(0, flow.end()) + entry + ", " + text.substring(flow.end());
        }
        if (block.find()) {
            return text.substring(0, block.end()) + Objects.requireNonNullElse(block.group(2), "  ") + entry + "\n"
                    + text.substring(block.end());
        }
        return text + (text.isEmpty() || text.endsWith("\n") ? "" : "\n") + "useLogins:\n  " + entry + "\n";
    }
}
