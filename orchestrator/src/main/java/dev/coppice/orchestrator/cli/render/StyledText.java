package dev.coppice.orchestrator.cli.render;

import dev.coppice.worker.output.TerminalText;

/** Text with colours. Every piece is cleaned as it is added, so the only escapes in it are those of the styles. */
public final class StyledText {
    /** By their numbers in an escape sequence. */
    public enum Style {
        PLAIN(0),
        BOLD(1),
        DIM(2),
        RED(31),
        GREEN(32),
        YELLOW(33),
        CYAN(36);

        private final int code;

        Style(int code) {
            this.code = code;
        }
    }

    private final StringBuilder text = new StringBuilder();
    private final boolean coloured;

    public StyledText(boolean coloured) {
        this.coloured = coloured;
    }

    public StyledText add(Style style, String piece) {
        String plain = TerminalText.plain(piece);
        text.append(coloured && style != Style.PLAIN ? "\u001b[" + style.code + "m" + plain + "\u001b[m" : plain);
        return this;
    }

    public StyledText add(String piece) {
        return add(Style.PLAIN, piece);
    }

    @Override
    public String toString() {
        return text.toString();
    }
}
