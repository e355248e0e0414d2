package dev.coppice.orchestrator.cli;

import dev.coppice.worker.output.TerminalText;

/** Text with colours. Every piece is cleaned as it is added, so the only escapes in it are those of the styles. */
final class Styled {
    /** By their numbers in an escape sequence. */
    enum Style {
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

    Styled(boolean coloured) {
        this.coloured = coloured;
    }

    Styled add(Style style, String piece) {
        String plain = TerminalText.plain(piece);
        text.append(coloured && style != Style.PLAIN ? "\u001b[" + style.code + "m" + plain + "\u001b[m" : plain);
        return this;
    }

    Styled add(String piece) {
        return add(Style.PLAIN, piece);
    }

    @Override
    public String toString() {
        return text.toString();
    }
}
