package dev.coppice.orchestrator.config.secret;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import dev.coppice.orchestrator.config.command.ConfiguredCommandRunner;
import dev.coppice.orchestrator.config.value.ExpectedFormat;
import dev.coppice.orchestrator.config.value.InvalidValue;
import dev.coppice.orchestrator.error.Refusal;
import dev.coppice.orchestrator.text.TextFiles;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.TimeoutException;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Where a secret is kept: {@code {env: NAME}}, {@code {file: ~/path}} or {@code {command: pass show x}}. */
@ExpectedFormat(value = "{env: NAME}, {file: ~/path} or {command: COMMAND}", exactlyOneKey = true)
public record SecretSource(
        @JsonPropertyDescription("The name of a variable.") @Nullable
        String env,

        @JsonPropertyDescription("A path that begins with / or ~/.") @Nullable
        String file,

        @JsonPropertyDescription("A command that prints the secret. It runs on the host.") @Nullable
        String command) {
    private static final Duration COMMAND_LIMIT = Duration.ofSeconds(30);

    public SecretSource {
        List<String> given =
                Stream.of(env, file, command).filter(Objects::nonNull).toList();
        if (given.size() != 1 || given.get(0).isBlank() || given.get(0).contains("\0")) {
            throw new IllegalArgumentException(
                    "a secret needs exactly one source; write {env: NAME}, {file: ~/path} or {command: COMMAND}");
        }
        if (env != null && !env.matches("[A-Za-z_]\\w*")) {
            throw new InvalidValue("env", " is not a variable's name; give the name, without $, not its value");
        }
        if (file != null && !file.startsWith("/") && !file.startsWith("~/")) {
            throw new IllegalArgumentException("a secret's file is a relative path; start it with / or ~/");
        }
    }

    /**
     * Blocks to fetch the value, which is empty only for an unset or blank variable.
     *
     * @throws Refusal if the file or command gives none
     */
    public Optional<String> read(Map<String, String> environment) {
        if (env != null) {
            return Optional.ofNullable(environment.get(env)).map(String::strip).filter(value -> !value.isEmpty());
        }
        byte[] bytes =
                file != null ? readFile(file, environment) : runCommand(Objects.requireNonNull(command), environment);
        if (bytes.length >= ConfiguredCommandRunner.MOST_OUTPUT_BYTES) {
            throw Refusal.badInput(describe() + " gives 64 KiB or more; make it give the secret alone");
        }
        String value = TextFiles.decode(bytes, describe()).strip();
        if (value.isEmpty()) {
            throw Refusal.badInput(describe() + " gives nothing; make it give the secret");
        }
        return Optional.of(value);
    }

    /** Names the source in a sentence. A command's arguments are left out, since they may hold the secret. */
    public String describe() {
        if (command == null) {
            return env != null ? "the variable " + env : "the file " + file;
        }
        String program = command.strip().split("\\s+", 2)[0];
        return program.matches("[\\w./~-]+") ? "the command `" + program + "`" : "the secret's command";
    }

    /** Differs for any two sources, which {@link #describe} does not. It may hold the secret. */
    public String identity() {
        return env + "\0" + file + "\0" + command;
    }

    @Override
    public String toString() {
        return describe();
    }

    private byte[] readFile(String name, Map<String, String> environment) {
        String home = environment.get("HOME");
        if (name.startsWith("~/") && home == null) {
            throw Refusal.badInput("cannot find " + describe() + " because HOME is not set; give its full path");
        }
        Path path = Path.of(name.startsWith("~/") ? home + name.substring(1) : name);
        if (!Files.isRegularFile(path)) {
            throw Refusal.badInput(describe() + " is missing or not a regular file; create it or correct its path");
        }
        try (InputStream stream = Files.newInputStream(path)) {
            return stream.readNBytes(ConfiguredCommandRunner.MOST_OUTPUT_BYTES);
        } catch (IOException e) {
            throw Refusal.badInput("cannot read " + describe() + "; check its permissions");
        }
    }

    private byte[] runCommand(String script, Map<String, String> environment) {
        try {
            ConfiguredCommandRunner.Result result =
                    ConfiguredCommandRunner.run(script, environment, new byte[0], COMMAND_LIMIT);
            if (result.exitCode() != 0) {
                throw Refusal.badInput(
                        describe() + " exited with code " + result.exitCode() + "; run it in a terminal to see why");
            }
            return result.output();
        } catch (TimeoutException e) {
            throw Refusal.badInput(describe() + " did not end within " + COMMAND_LIMIT.toSeconds()
                    + " s; if it asks for a passphrase, unlock it first");
        } catch (IOException e) {
            throw Refusal.unavailable("cannot start " + describe() + "; check that sh and timeout are installed");
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw Refusal.unavailable(describe() + " was interrupted; try again");
        }
    }
}
