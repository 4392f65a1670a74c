package dev.heddle.site;

import dev.heddle.api.ProblemException;
import dev.heddle.api.Resources;
import dev.heddle.api.YarnVcores;
import java.util.List;

/**
 * The sizes that YARN gives to containers at a site.
 *
 * @param step memory and vcores are rounded up to a multiple of this
 */
public record ContainerSizes(Resources minimum, Resources step, Resources maximum, YarnVcores vcores) {
    private static final String TYPES = "yarn.resource-types.";

    /** The Fair Scheduler has a step of its own. The others round to the minimum. */
    public static ContainerSizes of(HadoopSite site, boolean fair) {
        Resources minimum = read(site, "minimum", 1024, 1);
        Resources maximum = read(site, "maximum", 8192, 4);
        if (!minimum.fitsIn(maximum)) {
            throw ProblemException.invalid(
                    "the minimum allocation, " + minimum + ", is more than the maximum, " + maximum);
        }
        boolean dominant = site.get("yarn.scheduler.capacity.resource-calculator", "")
                .text()
                .endsWith("DominantResourceCalculator");
        return new ContainerSizes(
                minimum,
                fair ? read(site, "increment", 1024, 1) : minimum,
                maximum,
                fair || dominant ? YarnVcores.SCHEDULED : YarnVcores.ONE_EACH);
    }

    public ContainerSizes upTo(Resources largest) {
        return new ContainerSizes(minimum, step, largest, vcores);
    }

    /** A size above the maximum stays above it, so that it is refused and not cut. */
    public Resources rounded(Resources asked) {
        Resources size = asked;
        for (String name : List.of(Resources.MEMORY_MB, Resources.VCORES)) {
            long unit = Math.max(1, step.amount(name));
            long raised = (Math.max(asked.amount(name), minimum.amount(name)) + unit - 1) / unit * unit;
            size = size.with(name, Math.max(asked.amount(name), Math.min(raised, maximum.amount(name))));
        }
        return size.milliVcores() > maximum.milliVcores() ? size : vcores.charged(size);
    }

    private static Resources read(HadoopSite site, String bound, int memoryMb, int vcores) {
        return Resources.of(
                amount(site, "memory-mb." + bound, bound + "-allocation-mb", memoryMb),
                amount(site, "vcores." + bound, bound + "-allocation-vcores", vcores));
    }

    private static int amount(HadoopSite site, String typeKey, String schedulerKey, int otherwise) {
        HadoopSetting setting = site.find(TYPES + typeKey + "-allocation")
                .orElseGet(() -> site.get("yarn.scheduler." + schedulerKey, String.valueOf(otherwise)));
        if (setting.count() < 0) {
            throw setting.mustBe("zero or more");
        }
        return setting.count();
    }
}
