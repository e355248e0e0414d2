package dev.coppice.orchestrator.config.settings;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import dev.coppice.orchestrator.config.rule.Range;
import dev.coppice.orchestrator.config.secret.SecretSource;
import dev.coppice.orchestrator.config.value.CommandSplitter;
import dev.coppice.orchestrator.config.value.InvalidValue;
import dev.coppice.orchestrator.config.value.RecordFields;
import dev.coppice.orchestrator.config.value.ValueRules;
import dev.coppice.orchestrator.error.NameSuggestions;
import dev.coppice.worker.agent.AgentInvocation;
import dev.coppice.worker.egress.AllowedHostRule;
import dev.coppice.worker.egress.GatewayRouteRule;
import dev.coppice.worker.spec.StreamFormat;
import java.net.URI;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** How to run one agent. */
public record AgentDefinition(
        @JsonPropertyDescription("The command that doctor suggests.") @Nullable
        String install,

        @JsonPropertyDescription(
                "The program and its arguments. Without {prompt} or {promptFile}, the prompt is on stdin.")
        List<String> command,

        @JsonPropertyDescription("The default model.") @Nullable
        String model,

        @JsonPropertyDescription("The arguments that pass {model}.")
        List<String> modelArgs,

        @JsonPropertyDescription("The levels of effort that it takes.")
        List<String> efforts,

        @JsonPropertyDescription("The arguments that pass {effort}.")
        List<String> effortArgs,

        @JsonPropertyDescription("The arguments that continue {session}.")
        List<String> resumeArgs,

        @JsonPropertyDescription("The arguments that open its own screen, in place of the command's.")
        List<String> attachArgs,

        @JsonPropertyDescription("What the agent prints.") @Nullable
        StreamFormat format,

        @JsonPropertyDescription("Whether the prompt is a script.")
        boolean script,

        @JsonPropertyDescription("Text to put before a prompt.") @Nullable
        String promptPrefix,

        @JsonPropertyDescription("Where the gateway forwards.") @Nullable
        URI upstream,

        @JsonPropertyDescription("The credential that the gateway adds.") @Nullable
        SecretSource key,

        @JsonPropertyDescription("The header for the key, such as \"x-api-key: {key}\".") @Nullable
        String keyHeader,

        @JsonPropertyDescription("More routes for the gateway to forward with any account, each as METHOD /path.")
        List<String> routes,

        @JsonPropertyDescription("Several upstreams and credentials, in order of preference.")
        Map<String, Account> accounts,

        @JsonPropertyDescription("The one account to keep to.") @Nullable
        String account,

        @JsonPropertyDescription("Hosts to allow.") List<String> hosts,
        @JsonPropertyDescription("Variables.") Map<String, String> env,

        @JsonPropertyDescription("Real secrets to pass in, by variable.")
        Map<String, SecretSource> secrets,

        @JsonPropertyDescription("Files for the private home.")
        Map<String, String> files,

        @JsonPropertyDescription("Where it finds your own set-up.") @Nullable
        AgentSetupDescriptor settings,

        @JsonPropertyDescription("What to take from your home.") @Nullable
        HomeSettings home,

        @JsonPropertyDescription("Top-level keys to drop from copied JSON files.")
        Map<String, List<String>> omitKeys,

        @JsonPropertyDescription("Files that no sandbox may see.")
        List<String> hidden,

        @JsonPropertyDescription("Paths whose changes are not reported.")
        List<String> state,

        @JsonPropertyDescription("A regular expression that finds a usage limit in the output.") @Nullable
        String limitPattern,

        @JsonPropertyDescription("A cap on its attempts at a time.")
        @Range(min = 1, max = Config.MOST_PARALLEL)
        @Nullable
        Integer parallel) {

    public AgentDefinition {
        command = command.size() == 1 ? CommandSplitter.of(command.get(0)) : command;
        if (command.isEmpty()) {
            throw new IllegalArgumentException(
                    "the agent has no command; add one, such as command: [my-agent, \"{promptFile}\"]");
        }
        if (upstream != null) {
            Account.checkUrl(upstream, "upstream");
        }
        if (key != null && upstream == null && accounts.isEmpty()) {
            throw new InvalidValue(
                    "key", " needs an upstream to send it to; add one, or pass the key in under `secrets`");
        }
        Account.checkKeyHeader(keyHeader);
        if (account != null && !accounts.containsKey(account)) {
            throw new InvalidValue(
                    "account",
                    " is not one of the agent's accounts; " + NameSuggestions.forName(account, accounts.keySet()));
        }
        if (limitPattern != null) {
            requireNonNull(Pattern.compile(limitPattern));
        }
        routes.forEach(route -> GatewayRouteRule.parse(Account.withPath(route, null)));
        hosts.forEach(AllowedHostRule::parse);
        ValueRules.values(command);
        ValueRules.values(attachArgs);

        ValueRules.variables(env.keySet());
        ValueRules.values(env.values());
        ValueRules.variables(secrets.keySet());
        ValueRules.insideHome(files.keySet());
    }

    /** The name or path of its program, with {@code ~} filled in. */
    public String program(Path home) {
        return command.get(0).startsWith("~/")
                ? HomeSettings.resolve(home, command.get(0)).toString()
                : command.get(0);
    }

    public AgentSetupDescriptor rules() {
        return requireNonNullElse(settings, AgentSetupDescriptor.NONE);
    }

    /** {@code {modelArgs}} and {@code {resumeArgs}} mark where those go; without a mark, they go last. {@code more} go with the first. */
    public List<String> commandLine(
            Path home,
            @Nullable String chosenModel,
            @Nullable String effort,
            @Nullable String session,
            List<String> more) {
        List<String> line = new ArrayList<>(command);
        line.set(0, program(home));
        splice(
                line,
                "{modelArgs}",
                Stream.of(
                                chosenModel == null ? List.<String>of() : modelArgs,
                                effort == null ? List.<String>of() : effortArgs,
                                more)
                        .flatMap(List::stream)
                        .toList());
        splice(line, "{resumeArgs}", session == null ? List.of() : resumeArgs);
        Map<String, String> values = Map.of(
                "model",
                requireNonNullElse(chosenModel, ""),
                "effort",
                requireNonNullElse(effort, ""),
                "session",
                requireNonNullElse(session, ""));
        return line.stream().map(word -> AgentInvocation.fill(word, values)).toList();
    }

    /** This agent as {@code coppice attach} starts it. */
    public AgentDefinition interactive() {

        return RecordFields.with(
                AgentDefinition.class,
                this,
                Map.of(
                        "command",
                        Stream.concat(Stream.of(command.get(0)), attachArgs.stream())
                                .toList(),
                        "format",
                        StreamFormat.TEXT));
    }

    public boolean usesGateway() {
        return upstream != null || !accounts.isEmpty();
    }

    /** In order of preference. An agent with only an upstream has one. */
    public Map<String, Account> allAccounts() {
        Map<String, Account> all = new LinkedHashMap<>(
                accounts.isEmpty() && upstream != null
                        ? Map.of("api", RecordFields.filled(Account.class, Map.of("upstream", upstream)))
                        : accounts);
        all.replaceAll((name, each) -> each.withAgentOverrides(this));
        return all;
    }

    /** Where any of its keys and secrets is read from. */
    public Stream<SecretSource> secretSources() {
        return Stream.of(
                        Stream.ofNullable(key),
                        accounts.values().stream().flatMap(each -> Stream.ofNullable(each.key())),
                        secrets.values().stream())
                .flatMap(Function.identity());
    }

    public boolean readsSecretFrom(String variable) {
        return secretSources().anyMatch(source -> variable.equals(source.env()));
    }

    /** What no sandbox may see, whichever agent runs in it. */
    public Stream<String> loginFiles() {
        return Stream.concat(
                        hidden.stream(),
                        accounts.values().stream()
                                .flatMap(each -> Stream.ofNullable(each.login()))
                                .map(LoginFileFormat::file))
                .filter(file -> !file.contains("${"));
    }

    public boolean takesModel() {
        return Stream.of(command, modelArgs, env.values(), files.values())
                .flatMap(Collection::stream)
                .anyMatch(text -> text.contains("{model}"));
    }

    private static void splice(List<String> line, String mark, List<String> words) {
        int at = line.indexOf(mark);
        line.remove(mark);
        line.addAll(at < 0 ? line.size() : at, words);
    }
}
