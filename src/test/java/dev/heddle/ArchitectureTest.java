package dev.heddle;

import static com.tngtech.archunit.base.DescribedPredicate.describe;
import static com.tngtech.archunit.base.DescribedPredicate.not;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.assignableTo;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.belongToAnyOf;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static java.util.Map.entry;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaPackage;
import com.tngtech.archunit.core.domain.properties.HasName;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.lang.ArchRule;
import dev.heddle.dispatch.Dispatcher;
import dev.heddle.dispatch.DispatcherThread;
import dev.heddle.dispatch.SteadyClock;
import dev.heddle.scheduler.explain.WaitingReasonCounter;
import dev.heddle.scheduler.queue.Submitter;
import dev.heddle.scheduler.state.Allocation;
import dev.heddle.scheduler.state.Growth;
import dev.heddle.scheduler.state.NodeSpec;
import dev.heddle.scheduler.state.ResourceRequest;
import dev.heddle.scheduler.state.UsageReading;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import org.jspecify.annotations.NullMarked;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;

class ArchitectureTest {
    private static final String CORE = "manager queuefile scheduler token dispatch api";

    /** Each package under {@code dev.heddle}, and the others that it may import. */
    private static final Map<String, String> IMPORTS = Map.ofEntries(
            entry("cli", "peer site tls server sim agent client json " + CORE),
            entry("server", "gss loader site peer tls store sim logview json " + CORE),
            entry("hadoop", "gss loader server site agent client json " + CORE),
            entry("loader", ""),
            entry("sim", "json " + CORE),
            entry("store", "json " + CORE),
            entry("agent", "gss loader site peer tls client logview json token dispatch api"),
            entry("client", "peer tls json api"),
            entry("manager", "queuefile scheduler json token dispatch api"),
            entry("queuefile", "site scheduler json api"),
            entry("scheduler", "api"),
            entry("logview", "api"),
            entry("json", "api"),
            entry("token", "api"),
            entry("tls", "api"),
            entry("gss", "token api"),
            entry("site", "api"),
            entry("peer", ""),
            entry("dispatch", ""),
            entry("api", ""));

    static final List<String> PACKAGES = IMPORTS.keySet().stream().sorted().toList();

    private static final JavaClasses PRODUCT = new ClassFileImporter()
            .importUrl(Dispatcher.class.getProtectionDomain().getCodeSource().getLocation());

    @Test
    void everyClassIsInAPackageOfTheTable() {
        classes()
                .should()
                .resideInAnyPackage(packages(String.join(" ", PACKAGES)))
                .check(PRODUCT);
    }

    @ParameterizedTest
    @FieldSource("PACKAGES")
    void importsRunDownward(String name) {
        check(classes()
                .that()
                .resideInAnyPackage(packages(name))
                .should()
                .onlyDependOnClassesThat(resideInAnyPackage(packages(name + " " + IMPORTS.get(name)))
                        .or(JavaClass.Predicates.resideOutsideOfPackage("dev.heddle.."))));
    }

    /** A package and its sub-packages are separate slices, so a cycle between parent and child counts too. */
    @Test
    void packagesFormNoCycle() {
        slices().matching("dev.heddle.(**)").should().beFreeOfCycles().check(PRODUCT);
    }

    @Test
    void noTwoTopLevelClassesShareAName() {
        assertThat(PRODUCT.stream()
                        .filter(JavaClass::isTopLevelClass)
                        .map(JavaClass::getSimpleName)
                        .filter(name -> !name.equals("package-info")))
                .doesNotHaveDuplicates();
    }

    @Test
    void dispatchNeedsOnlyTheJdk() {
        checkUsesOnly("dispatch", "java..", "org.jspecify..");
    }

    @Test
    void apiNeedsOnlyTheJdkAndAnnotations() {
        checkUsesOnly(
                "api",
                "java..",
                "org.jspecify..",
                "com.fasterxml.jackson.annotation..",
                "io.swagger.v3.oas.annotations..");
    }

    @Test
    void theAgentsPackagesHaveNoCycle() {
        slices().matching("dev.heddle.agent.(**)").should().beFreeOfCycles().check(PRODUCT);
    }

    @Test
    void onlyTheSchedulerSeesItsParts() {
        check(noClasses()
                .that()
                .resideOutsideOfPackage("dev.heddle.scheduler..")
                .should()
                .dependOnClassesThat(resideInAnyPackage("dev.heddle.scheduler.*")
                        .and(JavaClass.Predicates.resideOutsideOfPackage("dev.heddle.scheduler.config"))
                        .and(not(belongToAnyOf(
                                Allocation.class,
                                NodeSpec.class,
                                UsageReading.class,
                                ResourceRequest.class,
                                Growth.class,
                                Submitter.class,
                                WaitingReasonCounter.class)))));
    }

    /** A command is a method that returns nothing. Vectors are exempt, since explanations compute with their own. */
    @Test
    void explanationsGiveTheSchedulerNoCommands() {
        check(noClasses()
                .that()
                .resideInAPackage("dev.heddle.scheduler.explain")
                .should()
                .callMethodWhere(describe(
                        "the target is a command of the scheduler",
                        call -> call.getTargetOwner()
                                        .getPackageName()
                                        .matches("dev\\.heddle\\.scheduler\\.(state|queue|placement|preemption)")
                                && call.getTarget().getRawReturnType().isEquivalentTo(void.class))));
    }

    @Test
    void springStaysInServerAndStore() {
        checkConfined("server store", "org.springframework..");
    }

    @Test
    void jpaStaysInStore() {
        checkConfined("store", "jakarta.persistence..", "org.hibernate..");
    }

    @Test
    void theAdapterNeedsNothingOfTheServer() {
        String[] wire = packages("hadoop.kerberos hadoop.nm hadoop.rm hadoop.tokens");
        check(noClasses()
                .that()
                .resideInAnyPackage(packages("hadoop"))
                .and()
                .resideOutsideOfPackages(wire)
                .should()
                .dependOnClassesThat(resideInAnyPackage(wire)
                        .or(resideInAnyPackage(packages("server agent manager queuefile scheduler token dispatch")))));
    }

    @Test
    void hadoopStaysInItsAdapter() {
        checkConfined("hadoop", "org.apache.hadoop..");
    }

    @Test
    void managerAndSchedulerDoNoIo() {
        check(noClasses()
                .that()
                .resideInAnyPackage(packages("manager scheduler"))
                .should()
                .dependOnClassesThat(resideInAnyPackage("java.nio.file..", "java.nio.channels..", "java.sql..")
                        .or(HasName.Predicates.nameMatching("java\\.net\\.(?!URI).*"))
                        .or(HasName.Predicates.nameMatching("java\\.io\\.(.*File.*|PrintStream|Console)"))
                        .or(belongToAnyOf(Process.class, ProcessBuilder.class))));
    }

    @Test
    void managerAndSchedulerUseNoThreadsOrLocks() {
        check(noClasses()
                .that()
                .resideInAnyPackage(packages("manager scheduler"))
                .should()
                .dependOnClassesThat(assignableTo(Thread.class)
                        .or(assignableTo(Executor.class))
                        .or(belongToAnyOf(Executors.class, java.util.Timer.class, DispatcherThread.class))
                        .or(resideInAnyPackage("java.util.concurrent.locks.."))));
    }

    @Test
    void managerAndSchedulerReadNoWallClock() {
        check(noClasses()
                .that()
                .resideInAnyPackage(packages("manager scheduler"))
                .should()
                .accessTargetWhere(describe(
                        "the target reads the system's time",
                        access -> access.getTarget()
                                .getFullName()
                                .matches("java\\.lang\\.System\\.(currentTimeMillis|nanoTime)\\(\\)"
                                        + "|java\\.time\\.\\w+\\.(now|system\\w*)\\(.*")))
                .orShould()
                .callMethod(SteadyClock.class, "steadyClock"));
    }

    @Test
    void packagesAreNamedForSubjects() {
        noClasses()
                .should()
                .resideInAnyPackage("..util..", "..common..", "..helper..", "..impl..", "..dto..")
                .check(PRODUCT);
    }

    @Test
    void everyPackageIsNullMarked() {
        assertThat(PRODUCT.stream()
                        .map(JavaClass::getPackage)
                        .filter(javaPackage -> !javaPackage.isAnnotatedWith(NullMarked.class))
                        .map(JavaPackage::getName)
                        .distinct())
                .as("packages without @NullMarked in a package-info.java")
                .isEmpty();
    }

    private static void checkUsesOnly(String name, String... libraries) {
        check(classes()
                .that()
                .resideInAnyPackage(packages(name))
                .should()
                .onlyDependOnClassesThat(resideInAnyPackage(packages(name)).or(resideInAnyPackage(libraries))));
    }

    private static void checkConfined(String names, String... libraries) {
        check(noClasses()
                .that()
                .resideOutsideOfPackages(packages(names))
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage(libraries));
    }

    /** The table also rules on packages that have no class. */
    private static void check(ArchRule rule) {
        rule.allowEmptyShould(true).check(PRODUCT);
    }

    private static String[] packages(String names) {
        return Arrays.stream(names.split(" "))
                .map(name -> "dev.heddle." + name + "..")
                .toArray(String[]::new);
    }
}
