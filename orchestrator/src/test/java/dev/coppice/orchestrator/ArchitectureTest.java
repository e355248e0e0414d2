package dev.coppice.orchestrator;

import static com.tngtech.archunit.base.DescribedPredicate.not;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.belongToAnyOf;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.core.domain.properties.HasName.Predicates.name;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.fasterxml.jackson.jr.ob.impl.JSONReader;
import com.github.victools.jsonschema.generator.impl.DefinitionKey;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import dev.coppice.orchestrator.store.Tables;
import java.util.Arrays;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.quartz.impl.StdSchedulerFactory;

class ArchitectureTest {
    private static final JavaClasses CLASSES = new ClassFileImporter()
            .withImportOption(new ImportOption.DoNotIncludeTests())
            .importPackages("dev.coppice");

    private static String[] packages(String names) {
        return Arrays.stream(names.split(" "))
                .map(name -> "dev.coppice." + name + "..")
                .toArray(String[]::new);
    }

    @Test
    void noPackagesFormACycle() {
        slices().matching("dev.coppice.(**)").should().beFreeOfCycles().check(CLASSES);
    }

    @Test
    void thePathOfATaskKnowsNoFeature() {
        noClasses()
                .that()
                .resideInAnyPackage(
                        packages(
                                "orchestrator.task orchestrator.store orchestrator.queue orchestrator.submit orchestrator.scheduler orchestrator.execution"))
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage(
                        packages(
                                "orchestrator.loop orchestrator.evidence orchestrator.review orchestrator.landing orchestrator.forge orchestrator.notify orchestrator.schedule orchestrator.fleet orchestrator.http orchestrator.pages orchestrator.cli orchestrator.app"))
                .check(CLASSES);
    }

    @Test
    void theCommandLineReachesTasksOnlyThroughTheApi() {
        noClasses()
                .that()
                .resideInAnyPackage(packages("orchestrator.cli orchestrator.api"))
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage(
                        packages(
                                "orchestrator.task orchestrator.store orchestrator.queue orchestrator.keys orchestrator.config.settings orchestrator.config.tasks orchestrator.config.channel orchestrator.config.secret orchestrator.app worker.turn worker.git"))
                .check(CLASSES);
    }

    @Test
    void settingsAndKeysKnowNoTask() {
        noClasses()
                .that()
                .resideInAnyPackage(packages("orchestrator.config orchestrator.agents orchestrator.keys"))
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage(packages("orchestrator.task orchestrator.store orchestrator.queue"))
                .check(CLASSES);
    }

    /** Three classes lie in an {@code impl} package although their libraries' documented APIs require them. */
    @Test
    void noClassImportsALibrarysInternals() {
        noClasses()
                .should()
                .dependOnClassesThat(resideInAnyPackage("..impl..", "..internal..", "sun..", "org.sqlite.core..")
                        .and(not(belongToAnyOf(JSONReader.class, StdSchedulerFactory.class, DefinitionKey.class))))
                .check(CLASSES);
    }

    @ParameterizedTest
    @CsvSource({
        "org.jdbi.., ..orchestrator.store..",
        "java.sql.., ..orchestrator.store..",
        "org.eclipse.jgit.., ..orchestrator.review..",
        "io.temporal.., ..orchestrator.fleet.temporal..",
        "io.modelcontextprotocol.., ..orchestrator.cli.mcp..",
        "picocli.., ..orchestrator.cli..",
        "com.github.victools.., ..orchestrator.schema..",
        "com.fasterxml.jackson.dataformat.yaml.., ..orchestrator.schema..",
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

    @ParameterizedTest
    @CsvSource({
        "loops, orchestrator.loop",
        "evidence, orchestrator.evidence",
        "reviews, orchestrator.landing",
        "schedules, orchestrator.schedule",
        "fleet, orchestrator.fleet",
        "digest, orchestrator.notify",
        "batches, orchestrator.landing",
        "pendingPullRequests, orchestrator.landing",
        "pushes, orchestrator.landing",
        "forges, orchestrator.forge",
        "refs, orchestrator.retention",
        "submissions, orchestrator.submit"
    })
    void eachFeatureOwnsItsTables(String tables, String owner) {
        noClasses()
                .that()
                .resideOutsideOfPackages(packages(owner + " orchestrator.store"))
                .should()
                .callMethod(Tables.class, tables)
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
}
