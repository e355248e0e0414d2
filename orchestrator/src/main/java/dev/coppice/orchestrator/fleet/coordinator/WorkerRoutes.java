package dev.coppice.orchestrator.fleet.coordinator;

import static java.util.Objects.requireNonNullElse;

import dev.coppice.orchestrator.error.Refusal;
import dev.coppice.orchestrator.fleet.protocol.FleetMessages;
import dev.coppice.orchestrator.http.JsonResponses;
import dev.coppice.orchestrator.http.RequestParser;
import dev.coppice.orchestrator.task.WorkerJob;
import dev.coppice.worker.git.LfsObjects;
import dev.coppice.worker.git.snapshot.SnapshotImporter;
import dev.coppice.worker.phase.ExceptionExplainer;
import dev.coppice.worker.spec.AmountFormat;
import dev.coppice.worker.spec.RepositorySpec;
import io.vertx.core.Vertx;
import io.vertx.core.file.OpenOptions;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.ext.web.Router;
import io.vertx.ext.web.RoutingContext;
import io.vertx.ext.web.handler.BodyHandler;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/** All that a worker's token can reach. It is served on a port of its own, which has no other route. */
public final class WorkerRoutes {
    private static final long LARGEST_BODY = 16L << 20;
    private static final String HOLDER = "holder";
    private static final String JOB = FleetMessages.PREFIX + "/jobs/:job";

    private final WorkerRegistry registry;
    private final JobClaims jobs;
    private final ProgressReceiver progress;
    private final ResultReceiver results;
    private final UploadFolder uploads;

    public WorkerRoutes(
            WorkerRegistry registry,
            JobClaims jobs,
            ProgressReceiver progress,
            ResultReceiver results,
            UploadFolder uploads) {
        this.registry = registry;
        this.jobs = jobs;
        this.progress = progress;
        this.results = results;
        this.uploads = uploads;
    }

    /** {@code welcome} is given the worker's name. */
    Router router(Vertx vertx, Function<String, FleetMessages.Welcome> welcome) {
        Router router = Router.router(vertx);
        router.route().handler(this::admit).failureHandler(JsonResponses::failure);
        router.put(JOB + "/pack").handler(context -> receive(context, folder -> folder.resolve("pack")));
        router.put(JOB + "/large-files/:id").handler(context -> {
            LfsObjects.Pointer pointer = new LfsObjects.Pointer(largeFileId(context), 0);
            receive(context, folder -> pointer.in(folder.resolve("lfs")));
        });
        router.post().handler(BodyHandler.create(false).setBodyLimit(LARGEST_BODY));
        router.post(FleetMessages.PREFIX + "/hello").handler(JsonResponses.json(200, context -> {
            registry.greet(holder(context), RequestParser.body(context, FleetMessages.Hello.class));
            return welcome.apply(holder(context).name());
        }));
        router.post(JOB + "/claim")
                .handler(JsonResponses.json(200, context -> jobs.claim(context.pathParam("job"), holder(context))));
        router.post(JOB + "/objects/:part")
                .handler(context -> JsonResponses.blocking(context, this::pack)
                        .onSuccess(file -> context.response()
                                .sendFile(file.toString())
                                .onComplete(sent -> vertx.fileSystem().delete(file.toString()))));
        router.post(JOB + "/large-files/:id")
                .handler(context -> JsonResponses.blocking(context, this::largeFile)
                        .onSuccess(file ->
                                context.response().sendFile(file.toString()).onFailure(context::fail)));
        router.post(JOB + "/progress")
                .handler(JsonResponses.json(
                        200,
                        context -> progress.receive(
                                job(context), RequestParser.body(context, FleetMessages.Progress.class))));
        router.post(JOB + "/result").handler(JsonResponses.json(200, context -> {
            WorkerJob job = awaited(context);
            FleetMessages.Delivery delivery = RequestParser.body(context, FleetMessages.Delivery.class);
            RepositorySpec repository = jobs.description(job).assignment().repository();
            results.deliver(job, delivery);
            return new FleetMessages.Receipt(jobs.isStored(repository, delivery));
        }));
        router.route()
                .handler(context ->
                        JsonResponses.error(context, 404, "this port serves workers only; the API is on the other"));
        return router;
    }

    private void admit(RoutingContext context) {
        String token = requireNonNullElse(context.request().getHeader("Authorization"), "")
                .replaceFirst("^Bearer ", "");
        String instance = requireNonNullElse(context.request().getHeader(FleetMessages.INSTANCE_HEADER), "");
        Optional<String> name = registry.nameOf(token);
        if (name.isEmpty()) {
            JsonResponses.error(
                    context, 401, "the worker's token is unknown or revoked; make one with `coppice workers add NAME`");
        } else if (!instance.matches("\\w{1,40}")) {
            JsonResponses.error(context, 400, "the request names no instance; use `coppice worker`");
        } else {
            registry.heard(name.get(), Instant.now());
            context.put(HOLDER, new WorkerJob.Holder(name.get(), instance)).next();
        }
    }

    private static WorkerJob.Holder holder(RoutingContext context) {
        return context.get(HOLDER);
    }

    private WorkerJob job(RoutingContext context) {
        return jobs.heldBy(holder(context), context.pathParam("job"));
    }

    private WorkerJob awaited(RoutingContext context) {
        return jobs.awaitedFrom(holder(context), context.pathParam("job"));
    }

    private Path pack(RoutingContext context) throws IOException {
        WorkerJob job = job(context);
        FleetMessages.JobDescription description = jobs.description(job);
        int part = IntStream.range(0, description.manifest().parts().size())
                .filter(index -> Integer.toString(index).equals(context.pathParam("part")))
                .findFirst()
                .orElseThrow(() -> Refusal.badInput("the job has no such part; ask for one that it lists"));
        List<String> haves = requireNonNullElse(
                RequestParser.body(context, FleetMessages.Haves.class).ids(), List.of());
        Path file = uploads.scratch();
        try {
            jobs.exporter(description.assignment().repository()).pack(description.manifest(), part, haves, file);
            return file;
        } catch (IOException e) {
            Files.deleteIfExists(file);
            throw Refusal.badInput("the orchestrator cannot read the repository: " + ExceptionExplainer.explain(e));
        }
    }

    private Path largeFile(RoutingContext context) throws IOException {
        FleetMessages.JobDescription description = jobs.description(job(context));
        Path file = jobs.exporter(description.assignment().repository())
                .largeFile(description.manifest().largeFiles().stream()
                        .filter(pointer -> pointer.id().equals(largeFileId(context)))
                        .findFirst()
                        .orElseThrow(() -> Refusal.badInput("the job has no such file; ask for one that it lists")));
        if (!Files.exists(file)) {
            throw Refusal.badInput("a Git LFS object has gone from the repository; run `git lfs pull`, then retry");
        }
        return file;
    }

    private static String largeFileId(RoutingContext context) {
        String id = context.pathParam("id");
        if (!id.matches("[0-9a-f]{64}")) {
            throw Refusal.badInput("that is no id of a Git LFS object; send its SHA-256");
        }
        return id;
    }

    /** Straight to a file, so that a large pack needs no memory. It counts only once it is whole. */
    private void receive(RoutingContext context, UnaryOperator<Path> place) {
        HttpServerRequest request = context.request().pause();
        JsonResponses.blocking(context, ignored -> {
                    if (awaited(context).isCheck()) {
                        throw Refusal.badInput("a check brings no files; send its result alone");
                    }
                    Path file = uploads.scratch();
                    String length = requireNonNullElse(request.getHeader("Content-Length"), "");
                    if (!length.matches("\\d{1,18}") || Long.parseLong(length) > SnapshotImporter.LARGEST_PACK) {
                        throw Refusal.badInput("a result may hold at most "
                                + AmountFormat.size(SnapshotImporter.LARGEST_PACK) + "; keep large files out of git");
                    } else if (Long.parseLong(length)
                            > file.resolveSibling(".").toFile().getUsableSpace() / 4) {
                        throw Refusal.unavailable(
                                "the orchestrator's disk is too full for the result; free some space there");
                    }
                    return file;
                })
                .onFailure(refused -> request.resume())
                .onSuccess(file -> context.vertx()
                        .fileSystem()
                        .open(file.toString(), new OpenOptions())
                        .compose(request::pipeTo)
                        .compose(whole -> context.vertx()
                                .executeBlocking(
                                        () -> {
                                            uploads.put(awaited(context), file, place);
                                            return file;
                                        },
                                        false))
                        .onSuccess(done -> context.response().end())
                        .onFailure(context::fail)
                        .onFailure(broken -> context.vertx().fileSystem().delete(file.toString())));
    }
}
