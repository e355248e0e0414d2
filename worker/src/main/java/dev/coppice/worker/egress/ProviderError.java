package dev.coppice.worker.egress;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.MissingNode;
import io.vertx.core.MultiMap;
import io.vertx.core.buffer.Buffer;
import java.io.IOException;
import java.time.Instant;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Reads what an error from Anthropic, OpenAI or Gemini means for the attempt. */
final class ProviderError {
    private static final ObjectMapper JSON = new ObjectMapper();
    private static final Set<String> USAGE_CODES = Set.of("usage_limit_reached");
    private static final Set<String> RATE_CODES = Set.of("rate_limit_exceeded", "rate_limit_error");
    private static final Set<String> ACCOUNT_CODES = Set.of(
            "usage_not_included",
            "insufficient_quota",
            "billing_hard_limit_reached",
            "billing_not_active",
            "billing_error",
            "permission_error",
            "account_deactivated",
            "unsupported_country_region_territory",
            "PERMISSION_DENIED",
            "FAILED_PRECONDITION");
    private static final Set<String> MODEL_CODES =
            Set.of("model_not_found", "model_decommissioned", "DeploymentNotFound");
    /** These also come inside an answer that began as a success. */
    private static final Set<String> OUTAGE_CODES = Set.of(
            "overloaded_error",
            "api_error",
            "timeout_error",
            "server_error",
            "server_is_overloaded",
            "slow_down",
            "UNAVAILABLE",
            "INTERNAL",
            "DEADLINE_EXCEEDED");

    private static final Pattern SPEND_LIMIT = Pattern.compile("(?i)reached your specified .{0,20}usage limits");
    private static final Pattern NO_SERVICE =
            Pattern.compile("(?i)credit balance is too low|credits are depleted|organization has been disabled");
    /** Such a refusal is of one request, not of the account. */
    private static final Pattern ABOUT_CONTENT = Pattern.compile("(?i)moderat|flagged|guardrail|content|safety");

    private static final Pattern NO_MODEL = Pattern.compile(
            "(?i)model is not supported when|model identifier is invalid|reached the end of its life|limit:\\s*0(?!\\d|\\.\\d)");

    private final ReceivedErrorResponse answer;
    private final JsonNode error;

    ProviderError(ReceivedErrorResponse answer) {
        this.answer = answer;
        JsonNode root = parse(answer.body());
        JsonNode first = root.isArray() ? root.path(0) : root;
        // Bedrock and ChatGPT put their words at the top.
        error = first.has("error") ? first.path("error") : first.has("detail") ? first.path("detail") : first;
    }

    /** An error event inside an answer that began as a success. */
    static ProviderError inStream(String json) {
        return new ProviderError(
                new ReceivedErrorResponse(200, MultiMap.caseInsensitiveMultiMap(), Buffer.buffer(json)));
    }

    private static JsonNode parse(Buffer body) {
        try {
            return JSON.readTree(body.getBytes());
        } catch (IOException e) {
            return MissingNode.getInstance();
        }
    }

    boolean refusesKey() {
        return answer.status() == 401
                || (answer.status() == 400 && error.findValuesAsText("reason").contains("API_KEY_INVALID"));
    }

    /** Empty for an error that the agent deals with itself, such as a conversation that has grown too long. */
    Optional<ModelFault> fault(Instant now) {
        return kind().map(kind -> new ModelFault(
                kind,
                kind == ModelFault.Kind.OUTAGE && answer.status() != 200 && !words().isEmpty()
                        ? "status " + answer.status() + ", " + words()
                        : message(),
                now,
                resetAt(now).orElse(null)));
    }

    private Optional<ModelFault.Kind> kind() {
        int status = answer.status();
        if (refusesKey()) {
            return Optional.of(ModelFault.Kind.KEY);
        }
        if (hasCode(MODEL_CODES)
                || NO_MODEL.matcher(words()).find()
                || (status == 404 && words().toLowerCase(Locale.ROOT).contains("model"))) {
            return Optional.of(ModelFault.Kind.MODEL);
        }
        if (status == 402
                || hasCode(ACCOUNT_CODES)
                || NO_SERVICE.matcher(words()).find()
                || (status == 403
                        && !words().isEmpty()
                        && !ABOUT_CONTENT.matcher(words()).find())) {
            return Optional.of(ModelFault.Kind.ACCOUNT);
        }
        if (hasCode(USAGE_CODES)
                || isMonthly()
                || SPEND_LIMIT.matcher(words()).find()
                || (status == 429 && (LimitResetParser.isSubscriptionLimit(answer.headers()) || isDaily()))) {
            return Optional.of(ModelFault.Kind.USAGE_LIMIT);
        }
        if (status == 429 || hasCode(RATE_CODES)) {
            return Optional.of(
                    words().startsWith("Request too large") ? ModelFault.Kind.REQUEST : ModelFault.Kind.RATE_LIMIT);
        }
        boolean outage = status == 200
                ? hasCode(OUTAGE_CODES) || error.path("code").asText().matches("5\\d\\d")
                : status == 408 || status == 499 || (status >= 500 && status != 501 && status != 505);
        return outage ? Optional.of(ModelFault.Kind.OUTAGE) : Optional.empty();
    }

    private Optional<Instant> resetAt(Instant now) {
        if (isDaily()) {
            return Optional.of(LimitResetParser.nextPacificMidnight(now));
        }
        return LimitResetParser.of(answer.headers(), error, now)
                .or(() -> isMonthly() ? Optional.of(LimitResetParser.nextMonth(now)) : Optional.empty());
    }

    private String message() {
        return words().isEmpty() ? "the model's server answered with status " + answer.status() : words();
    }

    private String words() {
        return RemoteTextSanitizer.line(
                error.isTextual()
                        ? error.asText()
                        : error.path("message").asText(error.path("Message").asText("")));
    }

    private boolean hasCode(Set<String> codes) {
        return Stream.of("code", "type", "status")
                .anyMatch(field -> codes.contains(error.path(field).asText()));
    }

    private boolean isMonthly() {
        return error.at("/details/error_code").asText().equals("enforced_spend_limit_reached");
    }

    private boolean isDaily() {
        return error.findValuesAsText("quotaId").stream().anyMatch(id -> id.contains("PerDay") || id.contains("Daily"));
    }
}
