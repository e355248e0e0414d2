package dev.coppice.orchestrator.submit;

import static java.util.Objects.requireNonNullElse;

import dev.coppice.orchestrator.agents.ChosenAgentAndModel;
import dev.coppice.orchestrator.api.MessageTerms;
import dev.coppice.orchestrator.api.TaskRequest;
import dev.coppice.orchestrator.config.settings.AgentDefinition;
import dev.coppice.orchestrator.config.settings.Config;
import dev.coppice.orchestrator.config.value.RequestTextRules;
import dev.coppice.orchestrator.error.Refusal;
import dev.coppice.orchestrator.error.UserMessage;
import dev.coppice.orchestrator.task.TitleAndBranchNamer;
import dev.coppice.worker.output.TerminalText;
import dev.coppice.worker.process.ProgramFinder;
import dev.coppice.worker.spec.StreamFormat;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Chooses the agent and model for each attempt of a task, and refuses an agent that could not run. */
final class AgentResolver {

    private static final Pattern MODEL = Pattern.compile("\\w[\\w./:@\\[\\]+-]{0,199}");

    private final Config config;
    private final Path home;
    private final String path;
    private final boolean remote;

    /** {@code remote} is for workers, whose programs cannot be looked up from here. */
    AgentResolver(Config config, Path home, String path, boolean remote) {
        this.remote = remote;
        this.config = config;
        this.home = home;
        this.path = path + ":" + ProgramFinder.SYSTEM_PATH;
    }

    List<ChosenAgentAndModel> of(TaskRequest request) {
        List<TaskRequest.Script> scripts = requireNonNullElse(request.scripts(), List.of());
        List<String> agents = requireNonNullElse(request.agents(), List.of());
        List<ChosenAgentAndModel> different = !scripts.isEmpty()
                ? scripts.stream().map(AgentResolver::scripted).toList()
                : (agents.isEmpty() ? List.of(defaultAgent()) : agents)
                        .stream().map(this::named).toList();
        different = request.effort() == null ? different : withEfforts(different, request.effort());
        int each = requireNonNullElse(request.attempts(), 1);
        if ((long) different.size() * each > TaskRequest.MOST_ATTEMPTS) {
            throw Refusal.badInput(UserMessage.of(
                    "a task can have at most " + TaskRequest.MOST_ATTEMPTS + " attempts; lower ",
                    MessageTerms.ATTEMPTS,
                    ", or name fewer agents"));
        }
        return different.stream()
                .flatMap(choice -> Collections.nCopies(each, choice).stream())
                .toList();
    }

    Optional<ChosenAgentAndModel> reviewer(TaskRequest request) {
        if (request.review() == null || request.review().isBlank()) {
            return Optional.empty();
        }
        if (request.improve() != null) {
            throw Refusal.badInput(UserMessage.of("a loop is judged by its metric; leave out ", MessageTerms.REVIEW));
        }
        ChosenAgentAndModel choice = named(request.review());
        if (config.definition(choice.agent()).script()) {
            throw Refusal.badInput(UserMessage.of(
                    "the agent " + choice.agent() + " runs scripts, and cannot review; name a coding agent with ",
                    MessageTerms.REVIEW));
        }
        return Optional.of(choice);
    }

    /** An agent that has no such setting runs once, as it is. */
    private List<ChosenAgentAndModel> withEfforts(List<ChosenAgentAndModel> choices, String given) {
        List<String> levels = Stream.of(given.toLowerCase(Locale.ROOT).split(",", -1))
                .map(String::strip)
                .distinct()
                .toList();
        if (choices.stream()
                .allMatch(choice -> config.definition(choice.agent()).efforts().isEmpty())) {
            throw Refusal.badInput(UserMessage.of(
                    "the agent " + choices.get(0).agent() + " has no setting for effort; leave out ",
                    MessageTerms.EFFORT));
        }
        List<ChosenAgentAndModel> all = new ArrayList<>();
        for (ChosenAgentAndModel choice : choices) {
            List<String> known = config.definition(choice.agent()).efforts();
            for (String level : known.isEmpty() ? List.<String>of() : levels) {
                if (!known.contains(level)) {
                    throw Refusal.badInput(choice.agent() + " has no effort '" + TerminalText.line(level, 40)
                            + "'; choose from " + String.join(", ", known));
                }
                all.add(ChosenAgentAndModel.of(choice.agent(), choice.model(), level));
            }
            all.addAll(known.isEmpty() ? List.of(choice) : List.of());
        }
        return all;
    }

    /** A cost limit needs the gateway to count the tokens. */
    void requireMeter(ChosenAgentAndModel choice) {
        if (!config.definition(choice.agent()).usesGateway()) {
            throw Refusal.badInput(UserMessage.of(
                    MessageTerms.MAX_COST,
                    " cannot meter the agent " + choice.agent()
                            + ", which has no upstream behind the gateway and so no price; leave it out"));
        }
    }

    /** Says so if the daily cap cannot count what this agent spends. */
    Optional<String> dailyCapWarning(ChosenAgentAndModel choice) {
        AgentDefinition agent = config.definition(choice.agent());
        boolean reportsCost = agent.format() == StreamFormat.CLAUDE || agent.format() == StreamFormat.OPENCODE;
        return config.dailyCost() == null || agent.script() || reportsCost || agent.usesGateway()
                ? Optional.empty()
                : Optional.of("dailyCost does not count " + choice.agent()
                        + ", whose cost is unknown; give it an `upstream` in config.yaml");
    }

    private static ChosenAgentAndModel scripted(TaskRequest.Script script) {
        return ChosenAgentAndModel.ofScript(
                TitleAndBranchNamer.title(RequestTextRules.prompt(script.label(), "a script's label")),
                RequestTextRules.prompt(script.script(), "a script"));
    }

    private ChosenAgentAndModel named(String choice) {
        String[] parts = choice.strip().split(":", 2);
        AgentDefinition agent = config.definition(parts[0]);
        String model = parts.length > 1 ? parts[1] : agent.model();
        if (model != null && !MODEL.matcher(model).matches()) {
            throw Refusal.badInput("'" + TerminalText.line(model, 40) + "' is not a model's name; write it like "
                    + parts[0] + ":NAME");
        }
        if (model != null && !agent.takesModel()) {
            throw Refusal.badInput(
                    "the agent " + parts[0] + " takes no model; name it alone, or give it modelArgs in config.yaml");
        }
        if (!isInstalled(agent)) {
            throw Refusal.unavailable("the agent " + parts[0] + " needs the program " + agent.program(home)
                    + ", which is not on your PATH; "
                    + (agent.install() == null ? "install it" : "install it with: " + agent.install()));
        }
        return ChosenAgentAndModel.of(parts[0], model, null);
    }

    /** Never a script agent, which would run the prompt as a shell script. */
    private String defaultAgent() {
        return preferredAgent()
                .orElseThrow(() -> Refusal.badInput(UserMessage.of(
                        "no coding agent is on your PATH; install one (`coppice doctor` says how), or run a script with ",
                        MessageTerms.SHELL_AGENT)));
    }

    String defaultOrScriptAgent() {
        return preferredAgent()
                .filter(choice -> isInstalled(config.definitionOf(choice)))
                .orElse("shell");
    }

    private Optional<String> preferredAgent() {
        return Optional.ofNullable(config.agent())
                .or(() -> config.agents().entrySet().stream()
                        .filter(agent -> !agent.getValue().script() && isInstalled(agent.getValue()))
                        .map(Map.Entry::getKey)
                        .findFirst());
    }

    private boolean isInstalled(AgentDefinition agent) {
        return remote || ProgramFinder.find(agent.program(home), path).isPresent();
    }
}
