package dev.heddle.api;

/**
 * How the vcores of YARN's containers are counted. Where a site schedules by memory alone, they take none from the
 * scheduler. Everywhere else they still count as one each: in tokens, in reports and as a CPU weight.
 */
@Internal
public enum YarnVcores {
    SCHEDULED,
    ONE_EACH;

    /** What the scheduler charges for a container of this size. */
    public Resources charged(Resources size) {
        return this == ONE_EACH ? size.with(Resources.VCORES, 0) : size;
    }

    /** What one container counts as, given what it is charged. */
    public static Resources ofContainer(Resources charged) {
        return SCHEDULED.ofContainers(charged, 1);
    }

    /** What so many containers count as together. Heddle's own tasks may be among them, and are charged vcores. */
    public Resources ofContainers(Resources charged, long containers) {
        boolean someUncharged = charged.memoryMb() > 0 && (this == ONE_EACH || charged.milliVcores() == 0);
        return someUncharged && charged.milliVcores() < 1000 * containers
                ? charged.with(Resources.VCORES, 1000 * containers)
                : charged;
    }
}
