package dev.coppice.orchestrator.config.settings;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import com.fasterxml.jackson.annotation.JsonValue;
import dev.coppice.orchestrator.config.value.InvalidValue;
import dev.coppice.orchestrator.config.value.RecordFields;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/**
 * Where an agent finds the user's set-up, and what Coppice changes in it. A path that begins with none of {@code / ~ $} is
 * in the checkout. docs/agents.md explains the templates.
 */
public record AgentSetupDescriptor(
        @JsonPropertyDescription("Code for what is particular to one CLI.") @Nullable
        Reader reader,

        @JsonPropertyDescription("Its config folder: the first of these that is set.")
        List<String> folder,

        @JsonPropertyDescription("Its JSON or TOML settings files, the weakest first.")
        List<String> files,

        @JsonPropertyDescription("Files and folders to carry as they are.")
        List<String> carry,

        @JsonPropertyDescription("Instruction files, whose @imports are followed.")
        List<String> instructions,

        @JsonPropertyDescription("Paths in the checkout whose untracked files are brought along.")
        List<String> project,

        @JsonPropertyDescription("Paths in the checkout that it does not read when it runs unattended.")
        List<String> unheeded,

        @JsonPropertyDescription("Files that stay outside.") List<String> secrets,
        @JsonPropertyDescription("The folders of plugins.") List<String> plugins,

        @JsonPropertyDescription("The settings files in a plugin's folder.")
        List<String> pluginFiles,

        @JsonPropertyDescription("Variables that steer it. The harmless ones are passed in.")
        List<String> variables,

        @JsonPropertyDescription("Variables that choose the provider or belong to a session, and are never passed in.")
        List<String> withheld,

        @JsonPropertyDescription("Where it takes variables from, the strongest first: shell, settings, or a .env file.")
        List<String> variablesFrom,

        @JsonPropertyDescription("Where the user names a base URL for its usual accounts.")
        List<String> baseUrl,

        @JsonPropertyDescription("Where the user names more headers, each as Name: value.")
        List<String> headers,

        @JsonPropertyDescription("Where the user names a model.")
        List<String> model,

        @JsonPropertyDescription("The key of its MCP servers.") @Nullable
        String servers,

        @JsonPropertyDescription("How a setting refers to the variable NAME.") @Nullable
        String reference,

        @JsonPropertyDescription("Keys whose values name files to carry.")
        List<String> paths,

        @JsonPropertyDescription("Settings to leave out, by JSON pointer, each with the reason to give.")
        Map<String, String> omit,

        @JsonPropertyDescription("Settings that forbid unattended work, by JSON pointer, each with what it forbids.")
        Map<String, String> forbidding,

        @JsonPropertyDescription("The file that gets Coppice's own settings.") @Nullable
        String mergeInto,

        @JsonPropertyDescription("Those settings, as JSON.") @Nullable
        String merge,

        @JsonPropertyDescription("The settings that choose {effort}, as JSON.") @Nullable
        String effort,

        @JsonPropertyDescription("Hosts that it tries by itself and can do without. Their refusal is not reported.")
        List<String> optionalHosts) {
    static final AgentSetupDescriptor NONE = RecordFields.filled(AgentSetupDescriptor.class, Map.of());

    /** The CLIs that need code beside this data. */
    public enum Reader {
        CLAUDE,
        CODEX,
        GEMINI,
        OPENCODE;

        @JsonValue
        public String label() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    public AgentSetupDescriptor {
        if (folder.isEmpty() != (mergeInto == null)) {
            throw new InvalidValue("mergeInto", " and folder go together; give both");
        }
        if (!Stream.of(omit, forbidding)
                .flatMap(settings -> settings.keySet().stream())
                .allMatch(pointer -> pointer.startsWith("/"))) {
            throw new IllegalArgumentException(
                    "a setting is not named by a JSON pointer; write it like /tools/sandbox");
        }
    }

    public boolean steers(String variable) {
        return variables.stream().anyMatch(pattern -> matches(pattern, variable)) || withholds(variable);
    }

    public boolean withholds(String variable) {
        return withheld.stream().anyMatch(pattern -> matches(pattern, variable));
    }

    /** A star stands for any text. */
    public static boolean matches(String pattern, String text) {
        String[] parts = StringUtils.splitPreserveAllTokens(pattern, '*');
        if (parts.length < 2) {
            return pattern.equals(text);
        }
        int at = text.startsWith(parts[0]) ? parts[0].length() : -1;
        for (int index = 1; at >= 0 && index < parts.length - 1; index++) {
            int found = text.indexOf(parts[index], at);
            at = found < 0 ? -1 : found + parts[index].length();
        }
        return at >= 0 && text.substring(at).endsWith(parts[parts.length - 1]);
    }
}
