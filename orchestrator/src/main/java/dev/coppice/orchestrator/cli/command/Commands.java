package dev.coppice.orchestrator.cli.command;

import dev.coppice.orchestrator.cli.help.CommandSyntax;
import dev.coppice.orchestrator.error.NameSuggestions;
import dev.coppice.orchestrator.error.Refusal;
import dev.coppice.worker.output.TerminalText;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.TypeConversionException;

/** Every command by name, in the order of the help. */
public final class Commands {
    public static final List<String> NAMES = List.of(
            "demo",
            "doctor",
            "init",
            "add",
            "run",
            "improve",
            "list",
            "show",
            "log",
            "wait",
            "compare",
            "scoreboard",
            "diff",
            "cancel",
            "retry",
            "reply",
            "attach",
            "open",
            "accept",
            "discard",
            "clean",
            "pause",
            "resume",
            "templates",
            "schedule",
            "notify",
            "shell",
            "workers",
            "worker",
            "ui",
            "mcp",
            "serve",
            "service",
            "stop",
            "completion");

    private Commands() {}

    // Only the command in use is built: picocli's reflection is much of the start-up time.
    static Subcommand create(String name) {
        return switch (name) {
            case "demo" -> new DemoCommand();
            case "doctor" -> new DoctorCommand();
            case "init" -> new InitCommand();
            case "add" -> new AddCommand();
            case "run" -> new RunCommand();
            case "improve" -> new ImproveCommand();
            case "list" -> new ListCommand();
            case "show" -> new ShowCommand();
            case "log" -> new LogCommand();
            case "wait" -> new WaitCommand();
            case "compare" -> new CompareCommand();
            case "scoreboard" -> new ScoreboardCommand();
            case "diff" -> new DiffCommand();
            case "cancel" -> new CancelCommand();
            case "retry" -> new RetryCommand();
            case "reply" -> new ReplyCommand();
            case "attach" -> new AttachCommand();
            case "open" -> new OpenWorktreeCommand();
            case "accept" -> new AcceptCommand();
            case "discard" -> new DiscardCommand();
            case "clean" -> new CleanCommand();
            case "pause" -> new PauseOrResumeCommand.Pause();
            case "resume" -> new PauseOrResumeCommand.Resume();
            case "templates" -> new TemplatesCommand();
            case "schedule" -> new ScheduleCommand();
            case "schedule add" -> new ScheduleCommand.Add();
            case "notify" -> new NotifyCommand();
            case "shell" -> new ShellCommand();
            case "workers" -> new WorkersCommand();
            case "worker" -> new WorkerCommand();
            case "ui" -> new UiCommand();
            case "mcp" -> new McpCommand();
            case "serve" -> new ServeCommand();
            case "service" -> new ServiceCommand();
            case "stop" -> new StopCommand();
            case "completion" -> new CompletionCommand();
            default -> throw noSuchCommand(name);
        };
    }

    private static Refusal noSuchCommand(String name) {
        List<String> known =
                Stream.concat(NAMES.stream(), Stream.of("--help", "--version")).toList();
        return Refusal.badInput("'" + TerminalText.line(name, 40) + "' is not a command; "
                + NameSuggestions.question(name, known).orElseGet(() -> NameSuggestions.forName(name, NAMES)));
    }

    private static Integer wholeNumber(String text) {
        try {
            return Integer.valueOf(text);
        } catch (NumberFormatException e) {
            throw new TypeConversionException("'" + text + "' is not a whole number");
        }
    }

    private static Double number(String text) {
        try {
            return Double.valueOf(text);
        } catch (NumberFormatException e) {
            throw new TypeConversionException("'" + text + "' is not a plain number, such as 2.50");
        }
    }

    /** {@code schedule add} has options of its own, and so counts as a command. */
    public static List<CommandSyntax> syntax() {
        return Stream.concat(NAMES.stream(), Stream.of("schedule add"))
                .map(name -> CommandSyntax.of(name, parser(name).getCommandSpec()))
                .toList();
    }

    /** Each command's first line of help, by its name. */
    static Map<String, String> summaries() {
        Map<String, String> summaries = new LinkedHashMap<>();
        NAMES.forEach(name -> summaries.put(name, summary(name)));
        return summaries;
    }

    private static String summary(String name) {
        return create(name).getClass().getAnnotation(Command.class).description()[0];
    }

    public static CommandLine parser(String name) {
        return parser(name, create(name));
    }

    static CommandLine parser(String name, Subcommand command) {
        // No option has one of these types, and picocli would load them all.
        System.setProperty("picocli.converters.excludes", "java\\.(sql|time)\\..*");
        // It would search every jar for Groovy.
        System.setProperty("picocli.disable.closures", "true");
        // A prompt may begin with @, which picocli would take for a file of arguments.
        CommandLine parser =
                new CommandLine(command).setCommandName("coppice " + name).setExpandAtFiles(false);
        command.addOptions(parser.getCommandSpec());
        parser.registerConverter(Integer.class, Commands::wholeNumber)
                .registerConverter(Double.class, Commands::number);
        parser.getCommandSpec()
                .usageMessage()
                .sortOptions(false)
                .abbreviateSynopsis(true)
                .width(100)
                .longOptionsMaxWidth(26);
        return parser;
    }
}
