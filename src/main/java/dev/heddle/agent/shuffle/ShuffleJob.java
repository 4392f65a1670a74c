package dev.heddle.agent.shuffle;

import java.nio.file.Path;
import java.util.List;
import java.util.function.Supplier;

/** A job that has had a task on this node, and the folders in which its maps leave their outputs. */
record ShuffleJob(JobKey key, Supplier<List<Path>> folders) {}
