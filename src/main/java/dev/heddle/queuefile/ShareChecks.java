package dev.heddle.queuefile;

import dev.heddle.api.ProblemException;
import dev.heddle.scheduler.config.Share;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds guarantees that cannot be met on a cluster of any size. One instance looks at one resource. */
record ShareChecks(String resource, ValidationFindings findings) {
    private static final int MAX_RESOURCES = 64;
    /** Tolerates the rounding of doubles, but no difference that a person would write. */
    private static final double SLACK = 1 + 1e-6;

    /** A share, as far as the file determines it: an amount, a fraction of the cluster, or NaN if it is unknown. */
    private record Extent(double value, boolean ofCluster) {
        static final Extent CLUSTER = new Extent(1, true);
        static final Extent NONE = new Extent(0, true);
        static final Extent UNKNOWN = new Extent(Double.NaN, true);

        static Extent of(Share.Part part, Extent whole) {
            if (part instanceof Share.Amount amount) {
                return new Extent((double) amount.amount(), false);
            } else if (part instanceof Share.OfCluster share) {
                return new Extent(share.fraction(), true);
            }
            return part instanceof Share.Fraction share
                    ? new Extent(share.fraction() * whole.value, whole.ofCluster)
                    : UNKNOWN;
        }

        boolean exceeds(Extent other) {
            return ofCluster == other.ofCluster && value > other.value * SLACK;
        }
    }

    static void check(DeclaredQueue root, ValidationFindings findings) {
        Set<String> resources = new TreeSet<>(Set.of(ShareText.OTHERS));
        root.andBelowWithCreated().forEach(queue -> {
            resources.addAll(queue.settings().min().named().keySet());
            resources.addAll(queue.settings().max().named().keySet());
            checkParentHasMin(queue, findings);
        });
        if (resources.size() - 1 > MAX_RESOURCES) {
            throw ProblemException.invalid(
                    "min and max name " + (resources.size() - 1) + " resources; the limit is " + MAX_RESOURCES);
        }
        resources.forEach(resource -> new ShareChecks(resource, findings).below(root, Extent.CLUSTER, Extent.CLUSTER));
    }

    private static void checkParentHasMin(DeclaredQueue queue, ValidationFindings findings) {
        DeclaredQueue parent = queue.parent();
        Share min = queue.settings().min();
        boolean relative = Stream.concat(min.named().values().stream(), Stream.ofNullable(min.others()))
                .anyMatch(part -> part instanceof Share.Fraction || part instanceof Share.Weight);
        if (relative
                && parent != null
                && parent.parent() != null
                && parent.settings().min().equals(Share.UNSET)) {
            findings.warn(queue.path() + ": min has no effect, as it is a part of the guarantee of " + parent.path()
                    + ", which has none; give that queue a min");
        }
    }

    private void below(DeclaredQueue parent, Extent parentMin, Extent parentMax) {
        List<DeclaredQueue> children = parent.children();
        checkPercentages(parent, children, Share.Fraction.class);
        checkPercentages(parent, children, Share.OfCluster.class);
        List<Extent> fixed = children.stream()
                .flatMap(child -> Stream.ofNullable(min(child)))
                .filter(part -> part instanceof Share.Amount || part instanceof Share.OfCluster)
                .map(part -> Extent.of(part, Extent.UNKNOWN))
                .toList();
        double amounts = fixed.stream()
                .filter(each -> !each.ofCluster)
                .mapToDouble(Extent::value)
                .sum();
        if (new Extent(amounts, false).exceeds(parentMin)) {
            findings.warn(parent.path() + ": the queues below it are guaranteed " + describe(new Extent(amounts, false))
                    + ", but it only " + describe(parentMin) + "; raise its min, or lower theirs");
        }
        Extent left = fixed.isEmpty() ? parentMin : Extent.UNKNOWN;
        children.forEach(child -> check(child, left, parentMax));
        parent.created().ifPresent(child -> check(child, left, parentMax));
    }

    private void check(DeclaredQueue queue, Extent left, Extent parentMax) {
        Share.Part minPart = min(queue);
        Share.Part maxPart = queue.settings().max().partFor(resource);
        Extent min = minPart == null ? Extent.NONE : Extent.of(minPart, left);
        Extent max = maxPart == null ? parentMax : Extent.of(maxPart, parentMax);
        if (min.exceeds(max)) {
            findings.mistake(
                    queue.path(),
                    queue.path() + ": min" + ofResource(List.of(queue)) + " is " + describe(min) + ", above "
                            + (maxPart == null ? "the max that it inherits, " : "its max, ") + describe(max)
                            + "; lower min or raise max");
        }
        below(queue, min, max);
    }

    private void checkPercentages(
            DeclaredQueue parent, List<DeclaredQueue> children, Class<? extends Share.Part> kind) {
        List<DeclaredQueue> sharing =
                children.stream().filter(child -> kind.isInstance(min(child))).toList();
        double sum = sharing.stream().mapToDouble(this::percentage).sum();
        if (sum > SLACK) {
            String parts = sharing.stream()
                    .limit(10)
                    .map(child -> child.queue().name() + " " + rounded(percentage(child)))
                    .collect(Collectors.joining(", ", "(", sharing.size() > 10 ? ", ...)" : ")"));
            findings.mistake(
                    sharing.get(sharing.size() - 1).path(),
                    parent.path() + ": min" + ofResource(sharing) + " of the queues below it adds up to " + rounded(sum)
                            + " " + parts + "; lower them to 100% or less");
        }
    }

    private double percentage(DeclaredQueue queue) {
        return Extent.of(Objects.requireNonNull(min(queue)), Extent.CLUSTER).value;
    }

    private Share.@Nullable Part min(DeclaredQueue queue) {
        return queue.settings().min().partFor(resource);
    }

    /** Left out where the queues do not name it, so that one mistake is not reported for every resource. */
    private String ofResource(List<DeclaredQueue> queues) {
        boolean named = queues.stream()
                .map(DeclaredQueue::settings)
                .anyMatch(each -> each.min().named().containsKey(resource)
                        || each.max().named().containsKey(resource));
        return named ? "." + ShareText.key(resource) : "";
    }

    private String describe(Extent extent) {
        return extent.ofCluster
                ? rounded(extent.value) + " of the cluster"
                : ShareText.amount(resource, Math.round(extent.value)).toString();
    }

    private static String rounded(double fraction) {
        return ShareText.percent(Math.rint(fraction * 1e6) / 1e6);
    }
}
