package dev.heddle.api;

/** What a container's processes really use: resident memory and cores, now and at their peak, and CPU time in all. */
public record ContainerUsage(long memoryMb, double vcores, long peakMemoryMb, double peakVcores, long cpuMs) {}
