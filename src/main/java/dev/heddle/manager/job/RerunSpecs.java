package dev.heddle.manager.job;

import dev.heddle.api.AppDependency;
import dev.heddle.api.AppId;
import dev.heddle.api.AppSpec;
import dev.heddle.api.Application;
import dev.heddle.api.FileSpec;
import dev.heddle.api.Indexes;
import dev.heddle.api.Input;
import dev.heddle.api.MasterSpec;
import dev.heddle.api.ProblemException;
import dev.heddle.api.RerunRequest;
import dev.heddle.api.ShownSpec;
import dev.heddle.api.Stdin;
import dev.heddle.api.TaskSpec;
import dev.heddle.manager.state.AppRecord;
import dev.heddle.manager.state.Provenance;
import dev.heddle.manager.state.SubmissionRecord;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Makes the spec for running an application again, on the server or by its owner. */
public final class RerunSpecs {
    private static final int NAMES_SHOWN = 20;

    private RerunSpecs() {}

    /**
     * With {@code failed}, tasks that succeeded are left out, and the rest keep their indexes and count. A gang
     * runs again whole.
     *
     * @param succeeded the indexes that succeeded, by their group's place in the spec
     */
    public static AppSpec of(AppRecord ended, AppSpec stored, RerunRequest how, Map<Integer, BitSet> succeeded) {
        Application app = ended.app();
        boolean failedOnly = how.failed();
        if (!app.state().ended()) {
            throw ProblemException.conflict(app.id() + " is still " + app.state() + "; wait for it or kill it first");
        }
        if (stored.unmanaged() || (failedOnly && stored.tasks().isEmpty())) {
            throw ProblemException.conflict(
                    app.id() + " is not a job, so it has no tasks to run again; submit it again");
        }
        AppSpec spec = withFiles(how.spec() == null ? current(ended, stored) : edited(stored, how.spec()), how.files());
        // What was met stays met, even if the history has since forgotten it.
        Set<AppDependency> met = new HashSet<>(stored.afterApps());
        ended.controls().awaited().forEach(met::remove);
        // Nor does it wait for a job whose outputs it no longer takes.
        Set<AppId> sources = sourcesOf(spec);
        sourcesOf(stored).stream()
                .filter(id -> !sources.contains(id))
                .forEach(id -> met.add(new AppDependency(id, AppDependency.On.SUCCESS)));
        AppSpec.Builder again = spec.toBuilder()
                .afterApps(spec.afterApps().stream()
                        .filter(each -> !met.contains(each))
                        .toList());
        List<TaskSpec> all =
                spec.tasks().stream().map(RerunSpecs::withoutCaller).toList();
        if (!failedOnly) {
            return again.tasks(all).build();
        }
        for (int place = 0; place < all.size(); place++) {
            checkSameTasks(
                    ended.controls().applyTo(stored.tasks().get(place)),
                    all.get(place),
                    succeeded.getOrDefault(place, new BitSet()),
                    all);
        }
        List<TaskSpec> groups = unfinished(app.id(), all, succeeded);
        if (groups.isEmpty()) {
            throw ProblemException.conflict(
                    "every task of " + app.id() + " succeeded; to run them again, rerun the whole job");
        }
        return again.tasks(groups).build();
    }

    private static Set<AppId> sourcesOf(AppSpec spec) {
        return spec.tasks().stream()
                .flatMap(group -> group.inputs().stream())
                .map(Input::app)
                .filter(Objects::nonNull)
                .collect(Collectors.toSet());
    }

    /** Successes, outputs and checkpoints carry over by index, so an index must still stand for the same task. */
    private static void checkSameTasks(TaskSpec before, TaskSpec after, BitSet succeeded, List<TaskSpec> all) {
        if (before.service() && (before.params() == null || before.checkpoint().isEmpty())) {
            return;
        }
        if (!before.count().equals(after.count())) {
            throw notTheSameTasks(before.name() + " had " + before.count() + " tasks, and would have " + after.count());
        }
        BitSet left = before.indexSet();
        left.andNot(succeeded);
        if (!Objects.equals(before.params(), after.params())) {
            for (int index = 0; index < before.count(); index++) {
                boolean carriesOver = !left.get(index) || !before.checkpoint().isEmpty();
                if (carriesOver && !paramsOf(before, index).equals(paramsOf(after, index))) {
                    throw notTheSameTasks(before.name() + "[" + index + "] would keep its "
                            + (left.get(index) ? "checkpoint" : "result") + " under other parameters");
                }
            }
        }
        left.andNot(after.indexSet());
        if (!left.isEmpty() && all.stream().anyMatch(group -> needs(group, before.name()))) {
            throw notTheSameTasks("later groups would run without " + before.name() + "[" + left.nextSetBit(0)
                    + "], which has not succeeded");
        }
    }

    private static Map<String, String> paramsOf(TaskSpec group, int index) {
        return group.params() == null ? Map.of() : group.params().of(index);
    }

    private static boolean needs(TaskSpec group, String other) {
        return group.after().contains(other)
                || group.inputs().stream().anyMatch(input -> input.app() == null && other.equals(input.group()));
    }

    private static ProblemException notTheSameTasks(String why) {
        return ProblemException.invalid(
                "a rerun of the failed tasks cannot make this change: " + why + "; rerun the whole job instead");
    }

    public static ShownSpec shown(AppRecord app, AppSpec stored) {
        return ShownSpec.of(current(app, stored));
    }

    /** With the changes that were made while it was live. */
    private static AppSpec current(AppRecord record, AppSpec stored) {
        Application app = record.app();
        return stored.toBuilder()
                .id(null)
                .name(app.name())
                .queue(app.queue())
                .priority(app.priority())
                .timeout(app.timeout())
                .tasks(stored.tasks().stream().map(record.controls()::applyTo).toList())
                .build();
    }

    private static AppSpec edited(AppSpec stored, AppSpec given) {
        if (given.kind() != stored.kind() || !groupNames(given).equals(groupNames(stored))) {
            throw ProblemException.invalid(
                    "spec must have the groups or the master of the application that it reruns, in the same order;"
                            + " submit it as a new one instead");
        }
        MasterSpec master = stored.master();
        return given.withEachLaunch((place, launch) -> launch.withSecretsOf(
                master != null ? master.launch() : stored.tasks().get(place).launch()));
    }

    private static List<String> groupNames(AppSpec spec) {
        return spec.tasks().stream().map(TaskSpec::name).toList();
    }

    /** What the new job, with the spec {@code again}, takes over from the ended one. */
    public static Provenance provenance(
            SubmissionRecord ended, AppSpec again, boolean failedOnly, Map<Integer, BitSet> succeeded) {
        Map<String, TaskSpec> runAgain =
                again.tasks().stream().collect(Collectors.toMap(TaskSpec::name, group -> group));
        List<Provenance.Part> candidates = new ArrayList<>(ended.buildsOn().inherited());
        succeeded.forEach((place, indexes) -> {
            TaskSpec group = ended.spec().tasks().get(place);
            if (!group.outputs().isEmpty()) {
                candidates.add(new Provenance.Part(ended.id(), group.name(), Indexes.format(indexes)));
            }
        });
        Map<String, TaskSpec> ranBefore =
                ended.spec().tasks().stream().collect(Collectors.toMap(TaskSpec::name, group -> group));
        List<Provenance.Part> inherited = new ArrayList<>();
        for (Provenance.Part part : candidates) {
            // A gang, or a group of an edited spec, may run again what has succeeded.
            BitSet indexes = Indexes.parse(part.indexes());
            TaskSpec group = runAgain.get(part.group());
            if (group != null) {
                indexes = indexes.get(0, group.count());
                indexes.andNot(group.indexSet());
                if (!failedOnly) {
                    checkCanInherit(Objects.requireNonNull(ranBefore.get(part.group())), group, part.app(), indexes);
                }
            }
            if (!indexes.isEmpty()) {
                inherited.add(new Provenance.Part(part.app(), part.group(), Indexes.format(indexes)));
            }
        }
        List<AppId> resumes = new ArrayList<>();
        if (failedOnly
                && again.tasks().stream().anyMatch(group -> !group.checkpoint().isEmpty())) {
            resumes.add(ended.id());
            resumes.addAll(ended.buildsOn().resumes());
        }
        return new Provenance(inherited, List.of(), resumes);
    }

    /** A plain rerun of a rerun still leaves tasks out, so those must be the ones whose outputs it inherits. */
    private static void checkCanInherit(TaskSpec before, TaskSpec after, AppId from, BitSet indexes) {
        boolean sameCount = before.count().equals(after.count());
        if (sameCount && Objects.equals(before.params(), after.params())) {
            return;
        }
        indexes.stream()
                .filter(index -> !sameCount || !paramsOf(before, index).equals(paramsOf(after, index)))
                .findFirst()
                .ifPresent(index -> {
                    throw ProblemException.invalid(after.name() + "[" + index + "] would keep its result from " + from
                            + " under " + (sameCount ? "other parameters" : "another count")
                            + "; to run all its tasks, add --indexes 0-" + (after.count() - 1));
                });
    }

    /** Replaces the spec's files that have the same names. A name that the spec lacks is refused as a likely typo. */
    static AppSpec withFiles(AppSpec spec, List<FileSpec> files) {
        Map<String, FileSpec> newer = new LinkedHashMap<>();
        files.forEach(file -> newer.put(file.name(), file));
        Set<String> names = new TreeSet<>();
        AppSpec changed = spec.withEachFile(old -> {
            names.add(old.name());
            return replace(old, newer.get(old.name()));
        });
        for (String name : newer.keySet()) {
            if (!names.contains(name)) {
                throw ProblemException.invalid("the job has no file named \"" + name + "\" to replace; it has "
                        + (names.isEmpty()
                                ? "none"
                                : names.stream().limit(NAMES_SHOWN).collect(Collectors.joining(", "))));
            }
        }
        return changed;
    }

    /** A plain file inherits the type, sharing and executable flag of the file that it replaces. */
    private static FileSpec replace(FileSpec old, @Nullable FileSpec newer) {
        if (newer == null) {
            return old;
        }
        FileSpec form = newer.type() == FileSpec.Type.FILE ? old : newer;
        return new FileSpec(
                newer.source(),
                old.name(),
                form.type(),
                newer.visibility(),
                newer.sha256(),
                form.executable() || newer.executable(),
                form.pattern(),
                newer.version(),
                old.shared() || newer.shared());
    }

    /** What a caller streamed to the first run was not kept. */
    private static TaskSpec withoutCaller(TaskSpec group) {
        return group.stdin() == null || group.stdin().stream() == null
                ? group
                : group.toBuilder().launch(group.launch().withStdin(Stdin.GONE)).build();
    }

    private static List<TaskSpec> unfinished(AppId ended, List<TaskSpec> groups, Map<Integer, BitSet> succeeded) {
        Map<String, TaskSpec> kept = new LinkedHashMap<>();
        for (int place = 0; place < groups.size(); place++) {
            TaskSpec group = groups.get(place);
            BitSet left = group.indexSet();
            left.andNot(succeeded.getOrDefault(place, new BitSet()));
            if (!left.isEmpty()) {
                kept.put(
                        group.name(),
                        group.gang() || group.service()
                                ? group
                                : group.toBuilder()
                                        .indexes(Indexes.format(left))
                                        .build());
            }
        }
        return kept.values().stream()
                .map(group -> group.toBuilder()
                        .after(group.after().stream().filter(kept::containsKey).toList())
                        .inputs(group.inputs().stream()
                                .map(input -> input.app() != null || kept.containsKey(input.group())
                                        ? input
                                        : new Input(ended, input.group(), input.sameIndex(), input.name()))
                                .toList())
                        .build())
                .toList();
    }
}
