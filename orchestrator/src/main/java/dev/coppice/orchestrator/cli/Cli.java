package dev.coppice.orchestrator.cli;

import dev.coppice.orchestrator.api.Refusal;
import dev.coppice.orchestrator.api.Version;
import dev.coppice.worker.output.TerminalText;
import java.io.IOException;
import java.util.List;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.UnmatchedArgumentException;

/** Finds the command that was asked for, runs it, and turns any failure into one line and an exit code. */
public final class Cli {
    private static final int BROKEN_PIPE = 141;
    private static final List<String> NAMES = List.of(
            "demo",
            "doctor",
            "add",
            "run",
            "improve",
            "list",
            "show",
            "log",
            "wait",
            "compare",
            "diff",
            "cancel",
            "retry",
            "reply",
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
            "serve",
            "service",
            "stop");

    private Cli() {}

    public static int run(List<String> arguments, Runners runners) {
        Terminal terminal = Terminal.standard();
        try {
            return dispatch(arguments, Context.of(terminal, System.getenv(), runners));
        } catch (Refusal refusal) {
            terminal.error(refusal.getMessage());
            return refusal.kind().exitCode();
        } catch (Terminal.ReaderGone e) {
            return BROKEN_PIPE;
        } catch (IOException | RuntimeException e) {
            if (System.getenv("COPPICE_DEBUG") != null || arguments.indexOf("serve") == 0) {
                terminal.trace(e);
            }
            terminal.error("unexpected failure (" + e + "); set COPPICE_DEBUG=1 for details");
            return Refusal.Kind.UNAVAILABLE.exitCode();
        }
    }

    // Only the command in use is built: picocli's reflection is much of the start-up time.
    private static Subcommand create(String name) {
        return switch (name) {
            case "demo" -> new DemoCommand();
            case "doctor" -> new DoctorCommand();
            case "add" -> new AddCommand();
            case "run" -> new RunCommand();
            case "improve" -> new ImproveCommand();
            case "list" -> new ListCommand();
            case "show" -> new ShowCommand();
            case "log" -> new LogCommand();
            case "wait" -> new WaitCommand();
            case "compare" -> new CompareCommand();
            case "diff" -> new DiffCommand();
            case "cancel" -> new CancelCommand();
            case "retry" -> new RetryCommand();
            case "reply" -> new ReplyCommand();
            case "open" -> new OpenCommand();
            case "accept" -> new AcceptCommand();
            case "discard" -> new DiscardCommand();
            case "clean" -> new CleanCommand();
            case "pause" -> new QueueCommand.Hold();
            case "resume" -> new QueueCommand.Resume();
            case "templates" -> new TemplatesCommand();
            case "schedule" -> new ScheduleCommand();
            case "schedule add" -> new ScheduleCommand.Add();
            case "notify" -> new NotifyCommand();
            case "shell" -> new ShellCommand();
            case "workers" -> new WorkersCommand();
            case "worker" -> new WorkerCommand();
            case "ui" -> new UiCommand();
            case "serve" -> new ServeCommand();
            case "service" -> new ServiceCommand();
            case "stop" -> new StopCommand();
            default ->
                throw Refusal.badInput("'" + TerminalText.line(name, 40) + "' is not a command; use one of "
                        + String.join(", ", NAMES));
        };
    }

    static int dispatch(List<String> arguments, Context context) throws IOException {
        String name = arguments.isEmpty() ? "help" : arguments.get(0);
        List<String> rest = arguments.stream().skip(1).toList();
        switch (name) {
            case "--version", "-V" -> context.terminal().result("coppice " + Version.current());
            // For the launcher's --archive-classes.
            case "--warm-up" -> WarmUp.run();
            case "help", "--help", "-h" ->
                context.terminal()
                        .result(rest.isEmpty() ? overview() : usage(parser(rest.get(0), create(rest.get(0)))));
            default -> {
                return name.equals("schedule") && rest.indexOf("add") == 0
                        ? execute("schedule add", rest.subList(1, rest.size()), context)
                        : execute(name, rest, context);
            }
        }
        return 0;
    }

    private static int execute(String name, List<String> arguments, Context context) throws IOException {
        Subcommand command = create(name);
        if (arguments.isEmpty() && command instanceof ListCommand) {
            // The commonest command of all has nothing to parse.
            return command.run(context);
        }
        CommandLine parser = parser(name, command);
        try {
            parser.parseArgs(arguments.toArray(String[]::new));
        } catch (ParameterException e) {
            throw Refusal.badInput(explain(e) + "; see `coppice " + name + " --help`");
        }
        if (parser.isUsageHelpRequested()) {
            context.terminal().result(usage(parser));
            return 0;
        }
        return command.run(context);
    }

    private static CommandLine parser(String name, Subcommand command) {
        // No option has one of these types, and picocli would load them all.
        System.setProperty("picocli.converters.excludes", "java\\.(sql|time)\\..*");
        // A prompt may begin with @, which picocli would take for a file of arguments.
        CommandLine parser =
                new CommandLine(command).setCommandName("coppice " + name).setExpandAtFiles(false);
        parser.getCommandSpec()
                .usageMessage()
                .sortOptions(false)
                .abbreviateSynopsis(true)
                .width(100)
                .longOptionsMaxWidth(26);
        return parser;
    }

    private static String explain(ParameterException problem) {
        if (problem instanceof UnmatchedArgumentException unmatched
                && !unmatched.getUnmatched().isEmpty()) {
            String word = TerminalText.line(unmatched.getUnmatched().get(0), 40);
            return unmatched.isUnknownOption()
                    ? "unknown option '" + word + "' (put -- before text that begins with a dash)"
                    : "unexpected argument '" + word + "' (put text of several words in quotes)";
        }
        return TerminalText.line(String.valueOf(problem.getMessage()), 200);
    }

    private static String usage(CommandLine parser) {
        return parser.getUsageMessage(CommandLine.Help.Ansi.OFF).stripTrailing();
    }

    private static String overview() {
        StringBuilder commands = new StringBuilder();
        for (String name : NAMES) {
            String summary =
                    create(name).getClass().getAnnotation(Command.class).description()[0];
            commands.append("  %-11s%s\n".formatted(name, summary));
        }
        return """
                Usage: coppice COMMAND [OPTIONS]
                Runs coding agents, each in its own worktree and sandbox, and hands back branches.

                %s
                Try:  coppice run "Fix the failing login test" --check "npm test" --budget 20m

                `coppice COMMAND --help` lists a command's options, and `coppice --version` prints the version.
                Exit codes: 0 success, 1 the work did not succeed, 2 bad input, 3 the machine cannot do it.""".formatted(commands);
    }
}
