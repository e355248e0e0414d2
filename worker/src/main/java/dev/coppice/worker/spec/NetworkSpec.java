package dev.coppice.worker.spec;

import java.util.List;

/**
 * The rules of an attempt's proxy.
 *
 * @param allow entries of the form {@code HOST}, {@code *.DOMAIN} or {@code HOST:PORT}, admitted in every mode
 */
public record NetworkSpec(NetworkMode mode, List<String> allow) {}
