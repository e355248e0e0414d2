package dev.coppice.worker.git.template;

import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What an attempt's repository has from the turns before this one.
 *
 * @param turnFiles the folder of each turn whose refs it was given
 * @param lastCommit where the last turn left the branch, if the private repository is that turn's
 * @param isReply whether the agent has had a turn before, on this machine or another
 */
public record EarlierTurns(List<Path> turnFiles, @Nullable String lastCommit, boolean isReply) {}
