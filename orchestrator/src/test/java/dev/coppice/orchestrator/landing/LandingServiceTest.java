package dev.coppice.orchestrator.landing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;
import static org.awaitility.Awaitility.await;

import dev.coppice.orchestrator.api.AcceptRequest;
import dev.coppice.orchestrator.api.LandingBatchJson;
import dev.coppice.orchestrator.api.LandingJson;
import dev.coppice.orchestrator.api.ReviewJson;
import dev.coppice.orchestrator.api.ReviewState;
import dev.coppice.orchestrator.error.Refusal;
import dev.coppice.orchestrator.execution.CommandRunner;
import dev.coppice.orchestrator.forge.client.ForgeConnector;
import dev.coppice.orchestrator.keys.UserEnvironment;
import dev.coppice.orchestrator.retention.TaskRefs;
import dev.coppice.orchestrator.review.SampleRepository;
import dev.coppice.orchestrator.scheduler.QueueFixture;
import dev.coppice.orchestrator.task.Attempt;
import dev.coppice.orchestrator.task.AttemptId;
import dev.coppice.orchestrator.task.Task;
import dev.coppice.orchestrator.task.TaskBase;
import dev.coppice.worker.process.ProgramFinder;
import dev.coppice.worker.spec.Ending;
import dev.coppice.worker.spec.SavedWork;
import dev.coppice.worker.spec.TurnObserver;
import dev.coppice.worker.spec.TurnResult;
import io.vertx.core.Vertx;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Function;
import java.util.function.IntFunction;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import picocli.CommandLine.Command;

/** Accepts on real git and SQLite, with no server. The merged result's check is answered by the test. */
class LandingServiceTest extends QueueFixture {
    @AutoClose
    static final Vertx VERTX = Vertx.vertx();

    private final List<String> checked = new CopyOnWriteArrayList<>();
    private SampleRepository repository;
    private LandingService landings;
    private UserEnvironment user;
    private AgentMergeRequester handover;
    private MergeCheckRunner mergeCheck;
    private String result;
    private IntFunction<Map<String, ?>> optionsOfTask = task -> Map.of();
    private volatile Function<TurnObserver, Ending> check = observer -> Ending.DONE;

    @BeforeEach
    void endATurnOnABranch() throws IOException {
        repository = SampleRepository.in(Files.createDirectory(folder.resolve("repo")));
        String base = repository.commit("echo base >shared");
        result = repository.commit("git switch -qc branch; echo agent >shared");
        repository.run("git switch -q main");
        add("shell", 0, Map.of(), new TaskBase(repository.folder(), base, "main", null, true, false));
        claim("");
        recorder.finish(new AttemptId(1, 1), result(Ending.DONE, result, null, null, null));
        user = new UserEnvironment(settings, Map.of("PATH", ProgramFinder.SYSTEM_PATH, "HOME", folder.toString()));
        ReviewRecorder reviews = new ReviewRecorder(store);
        MergeCheckRunner scripted = new MergeCheckRunner(new CommandRunner() {
            @Override
            public TurnResult run(Task task, Attempt attempt, String commit, Command command, TurnObserver observer) {
                checked.add(commit);
                return TurnResult.of(check.apply(observer), "the check exited with 1");
            }

            @Override
            public TurnResult ask(Task task, Question question, TurnObserver observer) {
                throw new AssertionError("a landing asks no agent");
            }

            @Override
            public void abandon(AttemptId id, String name) {
                checked.add("abandoned " + id);
            }
        });
        handover = new AgentMergeRequester(
                tasks, controls, reviews, new TaskRepositoryOpener(user), new TaskRefs(store, user), settings);
        mergeCheck = scripted;
        landings = newServer();
    }

    private LandingService newServer() {
        PushedBranchRecords branches = new PushedBranchRecords(store);
        PullRequestOpenerFactory openers = new PullRequestOpenerFactory(
                new ForgeConnector(VERTX, settings, user, Clock.systemUTC()),
                branches,
                new PushedCommitMerger(store, new TaskRepositoryOpener(user), settings),
                mergeCheck);
        return new LandingService(
                store,
                tasks,
                new TaskRefs(store, user),
                user,
                settings,
                handover,
                mergeCheck,
                branches,
                openers,
                task -> {
                    throw new AssertionError("there is no race to rank");
                });
    }

    /** Further done tasks, each with a branch of its own from main. Returns their ids. */
    private List<String> results(int count) throws IOException {
        List<String> ids = new ArrayList<>();
        for (int task = 2; task < count + 2; task++) {
            String base = main();
            String commit = repository.commit("git switch -qc b" + task + "; echo " + task + " >f" + task);
            repository.run("git switch -q main");
            add(
                    "shell",
                    0,
                    optionsOfTask.apply(task),
                    new TaskBase(repository.folder(), base, "main", null, true, false));
            claim("");
            TurnResult done = result(Ending.DONE, commit, null, null, null);
            recorder.finish(
                    new AttemptId(task, 1),
                    done.with(done.findings()
                            .with(new SavedWork("b" + task, commit, 1, 1, 0, List.of(), List.of(), List.of()), null)));
            ids.add(Integer.toString(task));
        }
        repository.commit("echo mine >other");
        return ids;
    }

    private LandingBatchJson ended(LandingBatchJson batch) {
        return await().atMost(Duration.ofMinutes(2))
                .until(() -> landings.batch(Long.parseLong(batch.id())), LandingBatchJson::ended);
    }

    private boolean checkedCommitHas(String file) {
        try {
            return repository
                    .run("git ls-tree --name-only " + checked.get(checked.size() - 1))
                    .lines()
                    .anyMatch(file::equals);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private void begin(String strategy, String commit) throws IOException {
        landings.accept("1.1", new AcceptRequest(strategy, null, commit, null, null, null, false, false, false, null));
    }

    private ReviewJson accept(String strategy, String commit) throws IOException {
        begin(strategy, commit);
        return await().until(() -> shown("1.1").review(), review -> !review.is(ReviewState.WORKING));
    }

    private String main() throws IOException {
        return repository.run("git rev-parse main");
    }

    @Test
    void whatPassedAlreadyLandsWithoutAnotherCheckAndIsRecorded() throws IOException {
        assertThat(accept("squash", result).state()).isEqualTo(ReviewState.ACCEPTED);

        assertThat(repository.folder().resolve("shared")).hasContent("agent");
        assertThat(checked).isEmpty();
        assertThat(shown("1.1").landings())
                .extracting(LandingJson::target, LandingJson::strategy, LandingJson::commit, LandingJson::landedAs)
                .containsExactly(tuple("main", "squash", result, main()));
    }

    @Test
    void theCommitThatLandsIsTheOneThatWasChecked() throws IOException {
        repository.commit("echo mine >other");
        accept("merge", null);
        assertThat(checked).containsExactly(main());
    }

    @Test
    void aTargetThatMovesDuringTheCheckIsCheckedAgain() throws IOException {
        repository.commit("echo mine >other");
        check = observer -> {
            check = later -> Ending.DONE;
            assertThatCode(() -> repository.commit("echo late >late")).doesNotThrowAnyException();
            return Ending.DONE;
        };
        accept("rebase", null);
        assertThat(checked).hasSize(2).endsWith(main());
        assertThat(repository.run("cat shared other late")).isEqualTo("agent\nmine\nlate");
    }

    @Test
    void aFailedCheckChangesNothing() throws IOException {
        String before = repository.commit("echo mine >other");
        check = observer -> Ending.CHECK_FAILED;
        assertThat(accept("merge", null).state()).isEqualTo(ReviewState.CHECK_FAILED);
        assertThat(main()).isEqualTo(before);
        assertThat(shown("1.1").landings()).isEmpty();
    }

    @Test
    void aConflictNamesItsFilesAndChangesNothing() throws IOException {
        String before = repository.commit("echo mine >shared");
        assertThat(accept("merge", null).conflicts()).containsExactly("shared");
        assertThat(main()).isEqualTo(before);
    }

    @Test
    void aCommitThatWasNotSeenDoesNotLand() throws IOException {
        String before = main();
        repository.commit("git switch -q branch; echo unseen >more");
        repository.run("git switch -q main");
        assertThat(accept("merge", result).state()).isEqualTo(ReviewState.BLOCKED);
        assertThat(main()).isEqualTo(before);
    }

    @Test
    void aRunningAcceptKeepsRepliesOffAndCanBeCancelled() throws IOException {
        String before = repository.commit("echo mine >other");
        check = observer -> await().until(observer::stopRequest, Optional::isPresent)
                .orElseThrow()
                .ending();
        begin("merge", null);
        await().until(() -> !checked.isEmpty());
        assertThatThrownBy(() -> controls.reply("1.1", "more", false, Map.of())).isInstanceOf(Refusal.class);

        landings.cancel("1");

        assertThat(shown("1.1").review().message()).contains("cancelled");
        assertThat(main()).isEqualTo(before);
    }

    @Test
    void anAcceptThatAnEarlierServerLeftIsEnded() throws Exception {
        new ReviewRecorder(store).record(new AttemptId(1, 1), ReviewJson.of(ReviewState.WORKING, "merging", "main"));
        landings.start();
        assertThat(checked).containsOnly("abandoned 1.1");
        assertThat(shown("1.1").review().state()).isEqualTo(ReviewState.BLOCKED);
    }

    @ParameterizedTest
    @CsvSource({"none, 20, 1", "f2, 19, 10", "f12, 19, 10", "f21, 19, 10"})
    void twentyResultsTakeOneCheckOrWithABadOneAtMostTen(String bad, int landed, int mostChecks) throws IOException {
        List<String> ids = results(20);
        check = observer -> checkedCommitHas(bad) ? Ending.CHECK_FAILED : Ending.DONE;

        LandingBatchJson batch = ended(landings.acceptAll(ids, AcceptRequest.PLAIN));

        assertThat(checked)
                .hasSize(batch.checks())
                .hasSizeBetween(1, mostChecks)
                .contains(main());
        assertThat(repository.run("ls f*").lines()).hasSize(landed).doesNotContain(bad);
        assertThat(batch.results())
                .filteredOn(result -> !result.review().landed())
                .allMatch(result -> result.attempt().equals(bad.substring(1) + ".1")
                        && result.review().is(ReviewState.CHECK_FAILED));
        assertThat(texts("landed")).singleElement().asString().startsWith(landed + " of 20 landed");
    }

    @Test
    void theSameCommandWithOtherIncludedFilesIsAnotherCheck() throws IOException {
        optionsOfTask = task -> Map.of("include", List.of(".env" + task));

        assertThat(ended(landings.acceptAll(results(2), AcceptRequest.PLAIN)).checks())
                .isEqualTo(2);
    }

    @Test
    void aConflictThatCannotGoBackToAScriptSaysBoth() throws IOException {
        repository.commit("echo mine >shared");
        AcceptRequest repair = new AcceptRequest(null, null, null, null, null, 1, false, false, false, null);

        assertThat(ended(landings.acceptAll(List.of("1"), repair))
                        .results()
                        .get(0)
                        .review()
                        .message())
                .startsWith("1.1 did not land: it conflicts with main in shared; a script cannot be asked");
    }

    @Test
    void aTargetThatFailsItsOwnCheckCostsLittleMoreThanOneCheckEach() throws IOException {
        List<String> ids = results(8);
        check = observer -> Ending.CHECK_FAILED;

        assertThat(ended(landings.acceptAll(ids, AcceptRequest.PLAIN)).summary())
                .isEqualTo("0 of 8 landed, with 13 checks");
    }

    @Test
    void cancellingOneResultLetsTheRestLand() throws IOException {
        List<String> ids = results(3);
        check = observer -> checkedCommitHas("f3")
                ? await().until(observer::stopRequest, Optional::isPresent)
                        .orElseThrow()
                        .ending()
                : Ending.DONE;
        LandingBatchJson batch = landings.acceptAll(ids, AcceptRequest.PLAIN);
        await().until(() -> !checked.isEmpty());

        landings.cancel("3");

        assertThat(ended(batch).results().get(1).review().message()).contains("cancelled");
        assertThat(repository.run("ls f*").lines()).containsExactly("f2", "f4");
    }

    @Test
    void theNextServerGoesOnWithABatch() throws Exception {
        List<String> ids = results(2);
        check = observer -> await().until(observer::stopRequest, Optional::isPresent)
                .orElseThrow()
                .ending();
        LandingBatchJson batch = landings.acceptAll(ids, AcceptRequest.PLAIN);
        await().until(() -> !checked.isEmpty());
        landings.stop();
        check = observer -> Ending.DONE;

        landings = newServer();
        landings.start();

        assertThat(ended(batch).summary()).startsWith("2 of 2 landed");
    }
}
