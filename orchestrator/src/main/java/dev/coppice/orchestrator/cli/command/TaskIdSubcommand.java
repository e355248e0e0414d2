package dev.coppice.orchestrator.cli.command;

import picocli.CommandLine.Parameters;

/** A command about one task or attempt. */
abstract class TaskIdSubcommand extends Subcommand {
    @Parameters(index = "0", paramLabel = "ID", description = "A task (12) or an attempt (12.1).")
    String id = "";
}
