package dev.coppice.orchestrator.api;

/** The answer to {@code POST /api/v1/sign-in-codes}. {@code /?code=CODE} signs one browser in, within a minute. */
public record SignInCode(String code) {}
