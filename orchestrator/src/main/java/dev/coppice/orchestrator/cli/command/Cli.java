package dev.coppice.orchestrator.cli.command;

import dev.coppice.orchestrator.cli.client.UnixSocketHttp;
import dev.coppice.orchestrator.cli.help.HelpText;
import dev.coppice.orchestrator.cli.render.Terminal;
import dev.coppice.orchestrator.cli.runner.InProcessRunners;
import dev.coppice.orchestrator.error.Refusal;
import dev.coppice.orchestrator.install.Version;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import picocli.CommandLine;
import picocli.CommandLine.ParameterException;

/** Finds the command that was asked for, runs it, and turns any failure into one line and an exit code. */
public final class Cli {
    private static final int BROKEN_PIPE = 141;

    private Cli() {}

    public static int run(List<String> arguments, InProcessRunners runners) {
        Terminal terminal = Terminal.standard();
        try {
            return dispatch(arguments, CommandContext.of(terminal, System.getenv(), runners));
        } catch (Refusal refusal) {
            terminal.error(refusal.getMessage());
            return refusal.kind().exitCode();
        } catch (Terminal.ReaderGone e) {
            return BROKEN_PIPE;
        } catch (IOException | RuntimeException e) {
            boolean serving = arguments.indexOf("serve") == 0;
            if (serving || System.getenv("COPPICE_DEBUG") != null) {
                terminal.trace(e);
            }
            // The command that started a server repeats its error line, and without one points to the log with the
            // trace.
            if (!serving) {
                terminal.error("unexpected failure (" + e + "); set COPPICE_DEBUG=1 for details");
            }
            return Refusal.Kind.UNAVAILABLE.exitCode();
        }
    }

    static int dispatch(List<String> arguments, CommandContext context) throws IOException {
        if (arguments.isEmpty() && Files.isDirectory(context.folders().store())) {
            return execute("list", List.of("--needs-me"), context);
        }
        String name = arguments.isEmpty() ? "help" : arguments.get(0);
        List<String> rest = arguments.stream().skip(1).toList();
        switch (name) {
            case "--version", "-V" -> context.terminal().result("coppice " + Version.current());
            // For the launcher's --archive-classes.
            case "--warm-up" -> ClassArchiveTraining.run();
            case "--warm-up-server" ->
                ClassArchiveTraining.runServer(context.runners().server());
            case "help", "--help", "-h" ->
                context.terminal()
                        .result(
                                rest.isEmpty()
                                        ? HelpText.overview(Commands.summaries())
                                        : HelpText.usage(Commands.parser(helpTopic(rest))));
            default -> {
                return name.equals("schedule") && rest.indexOf("add") == 0
                        ? execute("schedule add", rest.subList(1, rest.size()), context)
                        : execute(name, rest, context);
            }
        }
        return 0;
    }

    private static int execute(String name, List<String> arguments, CommandContext context) throws IOException {
        Subcommand command = Commands.create(name);
        if (arguments.isEmpty() && command instanceof ListCommand) {
            // The commonest command of all has nothing to parse.
            return command.run(context);
        }
        UnixSocketHttp.prepare();
        CommandLine parser = Commands.parser(name, command);
        try {
            parser.parseArgs(arguments.toArray(String[]::new));
        } catch (ParameterException e) {
            throw Refusal.badInput(HelpText.explain(e, "see `coppice " + name + " --help`"));
        }
        if (parser.isUsageHelpRequested()) {
            context.terminal().result(HelpText.usage(parser));
            return 0;
        }
        return command.run(context);
    }

    private static String helpTopic(List<String> words) {
        return words.equals(List.of("schedule", "add")) ? "schedule add" : words.get(0);
    }
}
