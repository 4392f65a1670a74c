package dev.heddle.server.files;

import dev.heddle.api.AppDependency;
import dev.heddle.api.AppId;
import dev.heddle.api.AppSpec;
import dev.heddle.api.Application;
import dev.heddle.api.ContainerId;
import dev.heddle.api.Indexes;
import dev.heddle.api.Input;
import dev.heddle.api.Page;
import dev.heddle.api.Problem;
import dev.heddle.api.ProblemException;
import dev.heddle.api.TaskSpec;
import dev.heddle.manager.access.Caller;
import dev.heddle.manager.state.Provenance;
import dev.heddle.manager.state.Provenance.Borrowed;
import dev.heddle.manager.state.Provenance.Part;
import dev.heddle.manager.state.SubmissionRecord;
import dev.heddle.server.engine.Pages;
import dev.heddle.store.history.HistoryReader;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.commons.io.function.Uncheck;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/** Finds, for a submission, where the outputs are that its inputs name, and refuses it unless all of them can be had. */
@Component
public record InputResolver(OutputStore outputs, FileRetention retention) {
    private static final int MAX_JOBS = 100;
    private static final long MAX_PROVENANCE_BYTES = 8 << 20;

    /** @param spec as it was given, but waiting in {@code afterApps} for the live jobs whose outputs it takes */
    public record Resolved(AppSpec spec, Provenance provenance) {}

    public static boolean hasInputs(AppSpec spec) {
        return spec.tasks().stream().anyMatch(group -> !group.inputs().isEmpty());
    }

    /**
     * Returns all that the job builds on, and keeps that from retention until the submission is stored.
     *
     * @param earlier what a rerun takes over from the run before
     */
    public Resolved resolve(HistoryReader store, Caller caller, AppSpec spec, Provenance earlier) {
        if (!hasInputs(spec) && earlier.equals(Provenance.NONE)) {
            return new Resolved(spec, earlier);
        }
        Resolution resolution = new Resolution(store, caller, spec, earlier);
        for (int place = 0; place < spec.tasks().size(); place++) {
            resolution.add("tasks[" + place + "]", spec.tasks().get(place));
        }
        Provenance all = new Provenance(earlier.inherited(), List.copyOf(resolution.borrowed), earlier.resumes());
        if (all.footprint() > MAX_PROVENANCE_BYTES) {
            throw ProblemException.invalid("the job takes outputs from too many groups of other jobs; split it");
        }
        retention.inSubmission(all.sources());
        resolution.needed.forEach((part, place) -> requireKept(store, part, place));
        if (resolution.awaited.isEmpty()) {
            return new Resolved(spec, all);
        }
        List<AppDependency> after = Stream.concat(spec.afterApps().stream(), resolution.awaited.stream())
                .toList();
        try {
            return new Resolved(spec.toBuilder().afterApps(after).build(), all);
        } catch (IllegalArgumentException tooMany) {
            throw ProblemException.invalid("with the jobs that its inputs wait for, " + tooMany.getMessage());
        }
    }

    private void requireKept(HistoryReader store, Part part, String place) {
        Stream<ContainerId> expired = Pages.items(
                after -> Uncheck.get(() -> outputs.expired(part.app(), part.group(), null, after, Page.MAX_LIMIT)));
        if (store.app(part.app()).isEmpty() || expired.findAny().isPresent()) {
            throw new ProblemException(
                    410,
                    Problem.OUTPUTS_EXPIRED,
                    place + " needs the outputs of " + part.group() + " in " + part.app()
                            + ", which have expired or were evicted; run that group again");
        }
    }

    /** One group's outputs, as its job shows them. */
    private static final class Source {
        final List<Part> parts = new ArrayList<>();

        /** The tasks that have outputs, or will have. */
        final BitSet indexes = new BitSet();

        final BitSet unsuccessful = new BitSet();

        /** Null if the job only inherited the group. */
        @Nullable
        Integer count;
    }

    private static final class Resolution {
        final Set<Borrowed> borrowed = new LinkedHashSet<>();

        final List<AppDependency> awaited = new ArrayList<>();

        /** Each with the place in the spec that names it first. */
        final Map<Part, String> needed = new LinkedHashMap<>();

        private final HistoryReader store;
        private final Caller caller;
        private final Map<String, Source> own;
        private final Map<AppId, Map<String, Source>> others = new HashMap<>();

        Resolution(HistoryReader store, Caller caller, AppSpec spec, Provenance earlier) {
            this.store = store;
            this.caller = caller;
            this.own = sourcesOf(spec, earlier);
        }

        void add(String place, TaskSpec group) {
            Set<String> folders = new HashSet<>();
            for (int i = 0; i < group.inputs().size(); i++) {
                Input input = group.inputs().get(i);
                String at = place + ".inputs[" + i + "]";
                Map<String, Source> sources = input.app() == null ? own : other(at, input.app());
                Set<String> names = input.group() == null ? sources.keySet() : Set.of(input.group());
                if (names.isEmpty() || !sources.keySet().containsAll(names)) {
                    throw ProblemException.invalid(at + ": " + input.app() + " has no group "
                            + (input.group() == null ? "" : "named \"" + input.group() + "\" ") + "with outputs");
                }
                for (String name : names) {
                    String folder = Objects.requireNonNullElse(input.name(), name);
                    if (!folders.add(folder)) {
                        throw ProblemException.invalid(
                                at + " would be a second input in " + Input.FOLDER + "/" + folder
                                        + "; give it a group and a name of its own, like {app: ID, group: main, name: baseline}");
                    }
                    take(at, group, input, name, Objects.requireNonNull(sources.get(name)));
                }
            }
        }

        private void take(String at, TaskSpec group, Input input, String name, Source source) {
            String what = name + (input.app() == null ? "" : " in " + input.app());
            if (input.sameIndex()) {
                if (source.count != null && !source.count.equals(group.count())) {
                    throw ProblemException.invalid(at + " has sameIndex, but " + what + " has " + source.count
                            + " tasks and this group " + group.count() + "; give both the same count");
                }
                BitSet orphans = group.indexSet();
                orphans.andNot(source.indexes);
                if (!orphans.isEmpty()) {
                    throw ProblemException.invalid(at + " has sameIndex, but index " + orphans.nextSetBit(0)
                            + " is not among the indexes of " + what);
                }
            }
            if (!source.unsuccessful.isEmpty()) {
                BitSet lacking = input.sameIndex() ? group.indexSet() : (BitSet) source.indexes.clone();
                lacking.and(source.unsuccessful);
                if (!lacking.isEmpty()) {
                    throw ProblemException.conflict(at + " needs the outputs of " + what + ", but its task "
                            + lacking.nextSetBit(0) + " did not succeed; rerun that job, and name the rerun");
                }
            }
            for (Part part : source.parts) {
                needed.putIfAbsent(part, at);
                if (input.app() != null) {
                    borrowed.add(new Borrowed(input.app(), part));
                }
            }
        }

        private Map<String, Source> other(String at, AppId id) {
            return others.computeIfAbsent(id, first -> read(at, id));
        }

        private Map<String, Source> read(String at, AppId id) {
            if (others.size() >= MAX_JOBS) {
                throw ProblemException.invalid(at + ": a job may take inputs from " + MAX_JOBS + " other jobs");
            }
            Application app = store.app(id)
                    .orElseThrow(() -> ProblemException.invalid(
                            at + ": " + id + (store.hasExpired(id) ? " has expired" : " does not exist")))
                    .app();
            if (!caller.seesInside(id, app.user())) {
                throw ProblemException.forbidden(at + ": " + id + " belongs to " + app.user()
                        + "; only its owner and admins may read its outputs");
            }
            boolean ended = app.state().ended();
            if (!ended) {
                awaited.add(new AppDependency(id, AppDependency.On.SUCCESS));
            }
            SubmissionRecord job = store.requireSubmission(id);
            Map<String, Source> sources = sourcesOf(job.spec(), job.buildsOn());
            Map<Integer, BitSet> succeeded = ended ? store.succeededTasks(id) : Map.of();
            for (int place = 0; place < job.spec().tasks().size(); place++) {
                TaskSpec group = job.spec().tasks().get(place);
                Source source = sources.get(group.name());
                if (source != null) {
                    source.parts.add(new Part(id, group.name(), Indexes.format(group.indexSet())));
                }
                if (source != null && ended) {
                    source.unsuccessful.or(group.indexSet());
                    source.unsuccessful.andNot(succeeded.getOrDefault(place, new BitSet()));
                }
            }
            return sources;
        }

        /** The groups that have outputs, with only their inherited parts. */
        private static Map<String, Source> sourcesOf(AppSpec spec, Provenance provenance) {
            Map<String, Source> sources = new LinkedHashMap<>();
            for (Part part : provenance.inherited()) {
                Source source = sources.computeIfAbsent(part.group(), first -> new Source());
                source.parts.add(part);
                source.indexes.or(Indexes.parse(part.indexes()));
            }
            for (TaskSpec group : spec.tasks()) {
                if (!group.outputs().isEmpty()) {
                    Source source = sources.computeIfAbsent(group.name(), first -> new Source());
                    source.indexes.or(group.indexSet());
                    source.count = group.count();
                }
            }
            return sources;
        }
    }
}
