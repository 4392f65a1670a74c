package dev.heddle.server.engine;

import dev.heddle.manager.runtime.ManagerSettings;
import java.time.Duration;

/**
 * How a {@link ManagerEngine} runs its manager.
 *
 * @param queueCapacity how many calls may wait for the dispatcher; users may fill half of it
 * @param commitTimeout a commit that takes longer counts as failed
 */
public record EngineSettings(ManagerSettings manager, int queueCapacity, Duration commitTimeout) {}
