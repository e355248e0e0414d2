package dev.coppice.orchestrator.cli.help;

import dev.coppice.orchestrator.config.value.ShellQuoting;
import dev.coppice.worker.filesystem.BundledFiles;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Writes each shell's completion script. picocli's own generator has no fish, and no descriptions for zsh. */
public record CompletionScriptWriter(List<CommandSyntax> commands) {
    private static final String AGENT = "NAME[:MODEL]";

    private Stream<CommandSyntax> topLevel() {
        return commands.stream().filter(CommandSyntax::isTopLevel);
    }

    public String bash() {
        StringBuilder cases = new StringBuilder();
        for (CommandSyntax command : commands) {
            cases.append("    '%s')\n      actions='%s'\n      options='%s'\n      case $previous in\n"
                    .formatted(
                            command.name(),
                            String.join(" ", command.actions()),
                            command.flags().stream()
                                    .flatMap(flag -> flag.names().stream())
                                    .collect(Collectors.joining(" "))));
            command.flags().stream()
                    .filter(flag -> !flag.label().isEmpty())
                    .forEach(flag -> cases.append(
                            "        %s) %s ;;\n".formatted(String.join(" | ", flag.names()), bashValue(flag))));
            cases.append(
                            command.takesIds()
                                    ? "        *) [[ $current == -* ]] || choices=$(coppice completion ids 2>/dev/null) ;;\n"
                                    : "")
                    .append("      esac\n      ;;\n");
        }
        return script("bash", topLevel().map(CommandSyntax::name).collect(Collectors.joining(" ")), cases);
    }

    private static String bashValue(CommandSyntax.Flag flag) {
        return switch (flag.label()) {
            case "ID" -> "choices=$(coppice completion ids 2>/dev/null)";
            case AGENT -> "choices=$(coppice completion agents 2>/dev/null)";
            case "FILE" -> "compopt -o default; return";
            case "DIR" -> "compopt -o dirnames; return";
            default -> flag.choices().isEmpty() ? "return" : "choices='" + String.join(" ", flag.choices()) + "'";
        };
    }

    public String zsh() {
        StringBuilder cases = new StringBuilder();
        for (CommandSyntax command : commands) {
            cases.append("    '").append(command.name()).append("')\n      _arguments -S");
            for (CommandSyntax.Flag flag : command.flags()) {
                flag.names()
                        .forEach(name -> cases.append(" \\\n        ").append(ShellQuoting.of(zshOption(name, flag))));
            }
            if (!command.actions().isEmpty()) {
                cases.append(" \\\n        '1:action:(")
                        .append(String.join(" ", command.actions()))
                        .append(")'");
            }
            cases.append(" \\\n        '*: :" + (command.takesIds() ? "_coppice_list ids" : "()") + "'\n      ;;\n");
        }
        String names = topLevel()
                .map(command -> ShellQuoting.of(command.name() + ":" + command.summary()))
                .collect(Collectors.joining("\n    "));
        return script("zsh", names, cases);
    }

    private static String zshOption(String name, CommandSyntax.Flag flag) {
        String start = (flag.repeatable() ? "*" : "") + name;
        String description = "[" + flag.description().replaceAll("[\\[\\]:]", "\\\\$0") + "]";
        if (flag.label().isEmpty()) {
            return start + description;
        }
        String values = switch (flag.label()) {
            case "ID" -> "_coppice_list ids";
            case AGENT -> "_coppice_list agents";
            case "FILE" -> "_files";
            case "DIR" -> "_files -/";
            default -> flag.choices().isEmpty() ? " " : "(" + String.join(" ", flag.choices()) + ")";
        };
        return start + (name.startsWith("--") ? "=" : "+") + description + ":"
                + flag.label().replace(":", "\\:") + ":" + values;
    }

    public String fish() {
        StringBuilder lines = new StringBuilder();
        for (CommandSyntax command : commands) {
            String start = "complete -c coppice -n '__coppice_in " + command.name() + "'";
            if (!command.actions().isEmpty()) {
                lines.append("complete -c coppice -n '__coppice_after %s' -a '%s'\n"
                        .formatted(command.name(), String.join(" ", command.actions())));
            }
            if (command.takesIds()) {
                lines.append(start).append(" -a '(coppice completion ids 2>/dev/null)'\n");
            }
            for (CommandSyntax.Flag flag : command.flags()) {
                lines.append(start);
                flag.names()
                        .forEach(name ->
                                lines.append(name.replaceFirst("^--", " -l ").replaceFirst("^-", " -s ")));
                lines.append(fishValue(flag))
                        .append(" -d ")
                        .append(ShellQuoting.of(flag.description()))
                        .append('\n');
            }
        }
        String names = topLevel()
                .map(command -> "complete -c coppice -n __coppice_after -a " + command.name() + " -d "
                        + ShellQuoting.of(command.summary()))
                .collect(Collectors.joining("\n"));
        return script("fish", names, lines);
    }

    private static String fishValue(CommandSyntax.Flag flag) {
        return switch (flag.label()) {
            case "" -> "";
            case "ID" -> " -x -a '(coppice completion ids 2>/dev/null)'";
            case AGENT -> " -x -a '(coppice completion agents 2>/dev/null)'";
            case "FILE" -> " -r -F";
            case "DIR" -> " -x -a '(__fish_complete_directories)'";
            default -> flag.choices().isEmpty() ? " -x" : " -x -a '" + String.join(" ", flag.choices()) + "'";
        };
    }

    private static String script(String shell, String commands, CharSequence options) {
        return BundledFiles.text(CompletionScriptWriter.class, "completion." + shell)
                .replace("@COMMANDS@", commands)
                .replace("@OPTIONS@\n", options);
    }
}
