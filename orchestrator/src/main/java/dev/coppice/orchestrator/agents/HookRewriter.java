package dev.coppice.orchestrator.agents;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.coppice.orchestrator.config.value.ShellQuoting;
import dev.coppice.orchestrator.error.Refusal;
import dev.coppice.orchestrator.text.TextFiles;
import dev.coppice.worker.output.TerminalText;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Carries the hooks of a settings file. One that cannot work inside is left out, unless it guards the agent's tools. Blocks. */
record HookRewriter(
        AgentStartupSettings settings,
        ConfiguredSandboxAccess grants,
        CollectedAgentSetup setup,
        ReferencedFileCollector host) {
    private static final Pattern GUARD = Pattern.compile("(?i)PreToolUse|BeforeTool");
    private static final Pattern DESKTOP = Pattern.compile(
            "(?<![\\w.-])(notify-send|osascript|terminal-notifier|afplay|paplay|aplay|pw-play|canberra-gtk-play|xdg-open|zenity|kdialog|dunstify|gdbus|dbus-send|wl-copy|xclip|pbcopy|espeak|spd-say|powershell\\.exe|tmux)(?![\\w.-])");
    private static final Pattern READ_IN_CODE =
            Pattern.compile("(?:environ(?:\\.get)?|[gG]etenv|\\.env(?:\\.get)?|ENV(?:\\.fetch)?)[(\\[.{][\"']?(\\w+)");
    /** These describe the user's session or network, and the sandbox has its own. */
    private static final Pattern OF_THE_SESSION = Pattern.compile(
            "(?i)(https?|all|no)_proxy|HOME|PATH|PWD|OLDPWD|USER|LOGNAME|SHELL|TERM\\w*|TMPDIR|LANG|DISPLAY|TMUX\\w*|EDITOR|(XDG|SSH|DBUS|WAYLAND|GIT|COPPICE|LD)_\\w+");

    private static final Pattern DECIDES = Pattern.compile("exit|deny|block|(?i:decision)|PROJECT_DIR");

    /** Refuses if a guard cannot run. */
    void carry(AgentSettingsFile file) {
        for (Map.Entry<String, JsonNode> event : file.tree().path("hooks").properties()) {
            event.getValue()
                    .valueStream()
                    .flatMap(group -> group.has("hooks") ? group.get("hooks").valueStream() : Stream.of(group))
                    .filter(hook -> !hook.path(commandKey(hook)).asText("").isEmpty()
                            || hook.path("url").isTextual())
                    .toList()
                    .forEach(hook -> carry(event.getKey(), (ObjectNode) hook, file));
        }
    }

    private static String commandKey(JsonNode hook) {
        return hook.has("bash") ? "bash" : "command";
    }

    private void carry(String event, ObjectNode hook, AgentSettingsFile file) {
        VariableExpander references = new VariableExpander(settings, file);
        String key = commandKey(hook);
        String typed = hook.path(key).asText("");
        String command = references.located(typed)
                + hook.path("args")
                        .valueStream()
                        .map(word -> " " + ShellQuoting.of(references.located(word.asText())))
                        .collect(Collectors.joining());
        boolean secret = !SecretClassifier.in("command", command).isEmpty();
        String what = event + " hook " + (secret || typed.isEmpty() ? "" : "`" + TerminalText.line(typed, 80) + "` ")
                + "in " + settings.shown(file.path());
        boolean guards = GUARD.matcher(event).matches()
                && !settings.at("/disableAllHooks").asBoolean()
                && settings.at("/hooksConfig/enabled").asBoolean(true);
        if (!file.isOwn()) {
            examine(what, typed, command, guards, file);
            return;
        }
        FilesNamedByCommand needs = host.needs(FilesNamedByCommand.words(command), null);
        String all = command
                + needs.files().stream().map(TextFiles::readOrEmpty).collect(Collectors.joining("\n", "\n", ""));
        if (DESKTOP.matcher(event.equals("Notification") ? all : command).find()
                && !(guards && (!needs.files().isEmpty() || DECIDES.matcher(all).find()))) {
            disable(hook, key);
            setup.leaveOutQuietly("the " + what, "it calls your desktop");
            return;
        }
        Optional<String> problem = typed.isEmpty()
                ? new RemoteMcpAndHookRewriter(settings, grants, setup)
                        .relay("hook-" + setup.servers().size(), hook, references)
                : secret
                        ? Optional.of(
                                "its command holds a secret; move that to a variable, and list it under sandbox.secrets in config.yaml")
                        : Optional.ofNullable(needs.problem());
        if (problem.isPresent() && guards) {
            throw Refusal.badInput(
                    settings.name() + " would run unguarded, as the " + what + " cannot run: " + problem.get());
        } else if (problem.isPresent()) {
            disable(hook, key);
            setup.leaveOut("the " + what, problem.get());
            return;
        }
        host.carry(needs);
        host.includeScripts(FilesNamedByCommand.words(command));
        host.mentions(command);
        passVariables(all);
        setup.names().add("the " + what);
        if (guards && !typed.isEmpty()) {
            setup.preflight().add(probe(what, command, file));
        }
    }

    /** A repository's guard is tried only if the worktree has it too. */
    private void examine(String what, String typed, String command, boolean guards, AgentSettingsFile file) {
        if (guards && !typed.isEmpty() && !DESKTOP.matcher(command).find()) {
            String stored = TextNode.valueOf(typed).toString();
            String path = settings.checkout()
                    .folder()
                    .orElseThrow()
                    .relativize(file.path())
                    .toString();
            setup.preflight()
                    .add("if grep -qsF -- " + ShellQuoting.of(stored) + " " + ShellQuoting.of(path) + "; then "
                            + probe(what, typed, file) + "; fi");
        } else {
            host.needs(FilesNamedByCommand.words(command), null).files().stream()
                    .filter(path -> !host.isInside(path))
                    .findFirst()
                    .ifPresent(path -> setup.leaveOut(
                            "the " + what,
                            "a repository's file cannot bring in " + settings.shown(path)
                                    + "; list it under sandbox.mounts in config.yaml"));
        }
    }

    private static String probe(String what, String command, AgentSettingsFile file) {
        String root = file.pluginRoot() == null
                ? ""
                : "CLAUDE_PLUGIN_ROOT=" + ShellQuoting.of(file.pluginRoot().toString()) + " ";
        return root + "try_guard " + ShellQuoting.of(what) + " " + ShellQuoting.of(command);
    }

    /** The harmless variables of the user's shell that the hook reads. */
    private void passVariables(String text) {
        Stream.concat(
                        VariableExpander.names(text).stream(),
                        READ_IN_CODE.matcher(text).results().map(found -> found.group(1)))
                .filter(name -> name.matches("[A-Z][A-Z0-9_]{2,}")
                        && !OF_THE_SESSION.matcher(name).matches()
                        && !settings.rules().withholds(name))
                .forEach(name -> setup.passIfHarmless(settings, name));
    }

    /** It keeps its place, since Codex knows an approved hook by its position. */
    private static void disable(ObjectNode hook, String key) {
        hook.removeAll().put("type", "command").put(key, "true");
    }
}
