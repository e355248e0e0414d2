package dev.coppice.webui.view;

/** A task with one attempt open. */
public record TaskPage(TaskView task, AttemptView open) {}
