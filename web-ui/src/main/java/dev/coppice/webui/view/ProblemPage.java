package dev.coppice.webui.view;

/** Why a page cannot be shown, or why an action was refused. */
public record ProblemPage(String title, String message) {}
