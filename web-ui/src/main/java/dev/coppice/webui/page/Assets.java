package dev.coppice.webui.page;

/** The styles, scripts and images of the pages. */
public final class Assets {
    private Assets() {}

    /** Whether the sign-in page needs this path, so that it is served without the token. */
    public static boolean isForSignIn(String path) {
        return path.equals("/assets/base.css") || path.equals("/assets/icon.svg");
    }
}
