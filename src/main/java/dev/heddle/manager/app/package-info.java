/**
 * Applications and their attempts: submission, life cycle, timeouts, usage and timeline. An application and its parts
 * call each other, so they share one package. What it runs is up to an {@code AppDriver}, which {@code job} and
 * {@code master} implement.
 *
 * <p>{@link dev.heddle.manager.app.SubmissionService} checks an {@code AppSpec} against the cluster, and
 * {@link dev.heddle.manager.app.RMApp} acts on its fields. The spec is stored whole, so a new field needs no new
 * record.
 */
@NullMarked
package dev.heddle.manager.app;

import org.jspecify.annotations.NullMarked;
