package dev.coppice.orchestrator;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ArchitectureTest {
    private static final JavaClasses CLASSES = new ClassFileImporter()
            .withImportOption(new ImportOption.DoNotIncludeTests())
            .importPackages("dev.coppice");

    /** Each package, and the only ones that it may use. A name without a dot is in the same module. */
    private static final String RULES = """
            worker.spec:
            worker.files:
            worker.output:
            worker.packages: files process
            worker.process: files
            worker.sandbox: spec
            worker.agent: spec output
            worker.egress: spec files
            worker.limits: spec files process
            worker.mounts: spec files sandbox
            worker.home: spec files mounts
            worker.workspace: spec files output process mounts
            worker.warm: spec files process limits machine workspace
            worker.machine: spec files output process sandbox mounts limits
            worker.image: spec files output process mounts machine
            worker.console: spec files process mounts machine image
            worker.run: *
            webui.view:
            webui.page: view
            orchestrator.api:
            orchestrator.cli: api worker.spec worker.files worker.output
            orchestrator.change: api worker.workspace
            orchestrator.task: api worker.spec worker.output
            orchestrator.config: api worker.spec worker.files worker.output worker.agent worker.egress worker.image
            orchestrator.store: change api task worker.spec worker.files
            orchestrator.keys: api config worker.spec worker.files worker.output worker.mounts worker.packages worker.egress
            orchestrator.queue: change api task config store keys worker.spec worker.files worker.output worker.egress worker.mounts worker.workspace
            orchestrator.dispatch: change api task config keys queue worker.*
            orchestrator.schedule: api task store queue worker.output
            orchestrator.doctor: api config keys notify worker.*
            orchestrator.notify: api config store worker.files worker.output worker.egress
            orchestrator.review: change api worker.output worker.workspace
            orchestrator.improve: api task config keys queue dispatch worker.*
            orchestrator.landing: change api task config keys queue dispatch worker.*
            orchestrator.http: change landing api schedule task config keys queue dispatch doctor notify review webui.page worker.spec worker.files worker.output
            orchestrator.pages: change landing api task config keys queue schedule notify review http webui.* worker.spec worker.output
            orchestrator.wire: dispatch worker.spec worker.workspace
            orchestrator.temporal: config worker.output
            orchestrator.fleet: api task config store keys queue dispatch http wire temporal worker.*
            orchestrator.remote: api task config keys dispatch wire temporal worker.*
            orchestrator.app: * worker.* webui.*
            """;

    @Test
    void packagesUseOnlyWhatTheyMay() {
        Map<String, List<String>> allowed = new HashMap<>();
        RULES.lines()
                .map(line -> line.split(":? +|:$"))
                .forEach(words -> allowed.put(
                        words[0],
                        Arrays.stream(words)
                                .skip(1)
                                .map(name -> name.contains(".") ? name : words[0].replaceFirst("\\..*", "." + name))
                                .toList()));

        assertThat(CLASSES.stream().map(ArchitectureTest::packageOf).distinct()).isSubsetOf(allowed.keySet());
        assertThat(CLASSES.stream()
                        .flatMap(type -> type.getDirectDependenciesFromSelf().stream())
                        .filter(use -> use.getTargetClass().getPackageName().startsWith("dev.coppice."))
                        .filter(use -> {
                            String from = packageOf(use.getOriginClass());
                            String to = packageOf(use.getTargetClass());
                            return !from.equals(to)
                                    && allowed.get(from).stream()
                                            .noneMatch(rule -> to.matches(rule.replace("*", ".*")));
                        })
                        .map(use -> use.getOriginClass().getName() + " uses "
                                + use.getTargetClass().getName())
                        .distinct())
                .isEmpty();
    }

    @Test
    void noPackagesFormACycle() {
        slices().matching("dev.coppice.(*).(*)..").should().beFreeOfCycles().check(CLASSES);
    }

    @ParameterizedTest
    @CsvSource({
        "org.jdbi.., ..orchestrator.store..",
        "java.sql.., ..orchestrator.store..",
        "org.eclipse.jgit.., ..orchestrator.review..",
        "io.temporal.., ..orchestrator.temporal..",
        "picocli.., ..orchestrator.cli..",
        "org.quartz.., ..orchestrator.schedule.."
    })
    void eachLibraryStaysInItsPackage(String library, String owner) {
        noClasses()
                .that()
                .resideOutsideOfPackage(owner)
                .should()
                .dependOnClassesThat()
                .resideInAPackage(library)
                .check(CLASSES);
    }

    @Test
    void theCommandLineLoadsNoServer() {
        noClasses()
                .that()
                .resideInAnyPackage("..orchestrator.cli..", "..orchestrator.api..")
                .should()
                .dependOnClassesThat()
                .resideInAPackage("io.vertx..")
                .check(CLASSES);
    }

    private static String packageOf(JavaClass type) {
        return type.getPackageName().replaceFirst("dev\\.coppice\\.(\\w+\\.\\w+).*", "$1");
    }
}
