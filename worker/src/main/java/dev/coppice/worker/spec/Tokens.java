package dev.coppice.worker.spec;

/** Token counts. {@code input} includes tokens read from or written to a cache. */
public record Tokens(long input, long output) {
    public Tokens plus(Tokens other) {
        return new Tokens(input + other.input, output + other.output);
    }
}
