package dev.heddle.api;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Checks a job's task groups: their names are unique, and their dependencies exist and form no cycle. */
final class TaskGraph {
    private static final Pattern IN_INPUTS = Pattern.compile("(?s)[./]*+(?<![.])" + Input.FOLDER + "(/.*)?");

    private TaskGraph() {}

    static void check(List<TaskSpec> groups) {
        Checks.range("the length of tasks", groups.size(), 0, AppSpec.MAX_GROUPS);
        Checks.range(
                "the sum of count over tasks",
                groups.stream().mapToLong(TaskGraph::size).sum(),
                0,
                AppSpec.MAX_TASKS);
        Map<String, TaskSpec> byName = new LinkedHashMap<>();
        for (TaskSpec group : groups) {
            if (byName.put(group.name(), group) != null) {
                throw new IllegalArgumentException(
                        "tasks has two groups with the name " + Checks.quote(group.name()) + "; give each its own");
            }
        }
        for (int i = 0; i < groups.size(); i++) {
            for (String needed : groups.get(i).after()) {
                if (!byName.containsKey(needed)) {
                    throw new IllegalArgumentException(
                            "tasks[" + i + "].after has " + Checks.quote(needed) + ", but no group has that name");
                }
            }
            checkInputs(i, groups.get(i), byName);
            checkServices(i, groups.get(i), byName);
        }
        checkAcyclic(byName);
    }

    private static void checkInputs(int place, TaskSpec group, Map<String, TaskSpec> byName) {
        for (int i = 0; i < group.inputs().size(); i++) {
            Input input = group.inputs().get(i);
            if (input.app() != null) {
                continue;
            }
            String name = Objects.requireNonNull(input.group());
            String subject = "tasks[" + place + "].inputs[" + i + "] names " + Checks.quote(name);
            TaskSpec source = byName.get(name);
            if (source == null) {
                throw new IllegalArgumentException(subject + ", but no group has that name");
            }
            if (source.outputs().isEmpty() && StoredValues.limitsApply()) {
                throw new IllegalArgumentException(
                        subject + ", which has no outputs; give it some, or use after if only the order matters");
            }
            if (input.sameIndex() && !source.count().equals(group.count())) {
                throw new IllegalArgumentException(subject + " with sameIndex, but that group has " + source.count()
                        + " tasks and this one " + group.count() + "; give both the same count");
            }
        }
        if (!group.inputs().isEmpty()
                && group.files().stream()
                        .anyMatch(file -> IN_INPUTS.matcher(file.name()).matches())) {
            throw new IllegalArgumentException("tasks[" + place + "].files has an entry in the folder " + Input.FOLDER
                    + ", where its inputs go; give the entry another name");
        }
    }

    private static void checkServices(int place, TaskSpec group, Map<String, TaskSpec> byName) {
        for (String needed : group.dependencies()) {
            if (Objects.requireNonNull(byName.get(needed)).service()) {
                throw new IllegalArgumentException("tasks[" + place + "] waits for " + Checks.quote(needed)
                        + ", which is a service and so never succeeds");
            }
        }
        if (group.service() && group.inputs().stream().anyMatch(Input::sameIndex)) {
            throw new IllegalArgumentException(
                    "tasks[" + place + "] is a service, whose count can change, so its inputs cannot have sameIndex");
        }
    }

    private static long size(TaskSpec group) {
        return group.indexes() == null ? group.count() : group.indexSet().cardinality();
    }

    /** A depth-first walk on a stack of its own, since a chain of groups can be deeper than a thread's. */
    private static void checkAcyclic(Map<String, TaskSpec> byName) {
        Set<String> done = new HashSet<>();
        Set<String> path = new LinkedHashSet<>();
        Deque<Visit> stack = new ArrayDeque<>();
        stack.push(new Visit("", byName.keySet().iterator()));
        while (!stack.isEmpty()) {
            Visit visit = stack.element();
            if (!visit.needs.hasNext()) {
                path.remove(visit.group);
                done.add(stack.pop().group);
                continue;
            }
            String next = visit.needs.next();
            if (path.contains(next)) {
                String cycle = path.stream()
                        .dropWhile(name -> !name.equals(next))
                        .limit(20)
                        .collect(Collectors.joining(" -> "));
                boolean byInputs = path.stream()
                        .anyMatch(name -> !Objects.requireNonNull(byName.get(name))
                                .inputs()
                                .isEmpty());
                throw new IllegalArgumentException((byInputs ? "after and inputs form" : "after forms")
                        + " a cycle in tasks: " + cycle + " -> " + next + "; remove one link");
            }
            if (!done.contains(next)) {
                path.add(next);
                stack.push(new Visit(
                        next,
                        Objects.requireNonNull(byName.get(next)).dependencies().iterator()));
            }
        }
    }

    private record Visit(String group, Iterator<String> needs) {}
}
