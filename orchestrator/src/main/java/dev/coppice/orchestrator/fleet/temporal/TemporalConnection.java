package dev.coppice.orchestrator.fleet.temporal;

import dev.coppice.orchestrator.config.settings.TemporalConnectionSettings;
import dev.coppice.orchestrator.config.settings.TrustedCertificates;
import dev.coppice.worker.output.TerminalText;
import io.temporal.api.workflowservice.v1.DescribeNamespaceRequest;
import io.temporal.api.workflowservice.v1.WorkflowServiceGrpc;
import io.temporal.client.WorkflowClient;
import io.temporal.client.WorkflowClientOptions;
import io.temporal.serviceclient.RpcRetryOptions;
import io.temporal.serviceclient.SimpleSslContextBuilder;
import io.temporal.serviceclient.WorkflowServiceStubs;
import io.temporal.serviceclient.WorkflowServiceStubsOptions;
import io.temporal.worker.WorkerFactory;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.jspecify.annotations.Nullable;

/** A connection to Temporal. It finds its way back by itself after an outage. */
record TemporalConnection(TemporalConnectionSettings address, WorkflowClient client, WorkerFactory factory)
        implements AutoCloseable {
    private static final Duration LONGEST_CALL = Duration.ofSeconds(10);
    private static final Duration RECONNECT = Duration.ofSeconds(2);

    /** Fails unless Temporal answers. */
    static TemporalConnection open(TemporalConnectionSettings address, String identity) throws IOException {
        WorkflowServiceStubsOptions.Builder options = WorkflowServiceStubsOptions.newBuilder()
                .setTarget("dns:///" + address.endpoint())
                .setConnectionBackoffResetFrequency(RECONNECT)
                .setRpcRetryOptions(RpcRetryOptions.newBuilder()
                        .setExpiration(LONGEST_CALL)
                        .setMaximumInterval(RECONNECT)
                        .validateBuildWithDefaults());
        if (address.usesTls()) {
            options.setSslContext(SimpleSslContextBuilder.forPKCS8(contents(address.cert()), contents(address.key()))
                    .setTrustManager(TrustedCertificates.in(address.ca()))
                    .build());
        }
        WorkflowClient client = WorkflowClient.newInstance(
                WorkflowServiceStubs.newServiceStubs(options.build()),
                WorkflowClientOptions.newBuilder()
                        .setNamespace(address.namespace())
                        .setIdentity(identity)
                        .build());
        TemporalConnection connection = new TemporalConnection(address, client, WorkerFactory.newInstance(client));
        try {
            connection.ping();
            return connection;
        } catch (IOException e) {
            connection.close();
            throw e;
        }
    }

    private static @Nullable InputStream contents(@Nullable Path file) throws IOException {
        return file == null ? null : new ByteArrayInputStream(Files.readAllBytes(file));
    }

    WorkflowServiceGrpc.WorkflowServiceBlockingStub service() {
        return client.getWorkflowServiceStubs()
                .blockingStub()
                .withDeadlineAfter(LONGEST_CALL.toMillis(), TimeUnit.MILLISECONDS);
    }

    void ping() throws IOException {
        call(() -> service()
                .describeNamespace(DescribeNamespaceRequest.newBuilder()
                        .setNamespace(address.namespace())
                        .build()));
    }

    void call(Runnable request) throws IOException {
        try {
            request.run();
        } catch (RuntimeException e) {
            Throwable cause = ExceptionUtils.getRootCause(e);
            throw new IOException(
                    "Temporal at " + address.endpoint() + " does not answer" + (address.usesTls() ? " over TLS" : "")
                            + " (" + TerminalText.line(String.valueOf(cause.getMessage()), 200) + ")",
                    e);
        }
    }

    @Override
    public void close() {
        factory.shutdownNow();
        // A poller that loses its channel first prints a stack trace.
        factory.awaitTermination(RECONNECT.toMillis(), TimeUnit.MILLISECONDS);
        client.getWorkflowServiceStubs().shutdownNow();
    }
}
