package dev.heddle.manager.journal;

import dev.heddle.api.Application;
import dev.heddle.api.AttemptId;
import dev.heddle.api.ContainerId;
import dev.heddle.api.NodeId;
import dev.heddle.manager.state.AppRecord;
import dev.heddle.manager.state.AskRecord;
import dev.heddle.manager.state.AttemptRecord;
import dev.heddle.manager.state.AuditRecord;
import dev.heddle.manager.state.ChangeSet;
import dev.heddle.manager.state.ClusterRecord;
import dev.heddle.manager.state.ContainerRecord;
import dev.heddle.manager.state.EventRecord;
import dev.heddle.manager.state.NodeRecord;
import dev.heddle.manager.state.SettingRecord;
import dev.heddle.manager.state.SubmissionRecord;
import dev.heddle.manager.state.TaskRecord;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Gathers the rows of one commit. {@link ChangeSet} says what each list means. */
public final class ChangeSetBuilder {
    public @Nullable ClusterRecord cluster;
    public final List<SettingRecord> settings = new ArrayList<>();
    public final List<NodeRecord> nodes = new ArrayList<>();
    public final List<SubmissionRecord> submissions = new ArrayList<>();
    public final List<AppRecord> apps = new ArrayList<>();
    public final List<AttemptRecord> attempts = new ArrayList<>();
    public final List<AskRecord> asks = new ArrayList<>();
    public final List<ContainerRecord> containers = new ArrayList<>();
    public final List<TaskRecord> tasks = new ArrayList<>();
    public final List<EventRecord> events = new ArrayList<>();
    public final List<AuditRecord> audit = new ArrayList<>();
    public final PendingCharges charges = new PendingCharges();
    public final List<ContainerId> droppedContainers = new ArrayList<>();
    public final List<AttemptId> endedAttempts = new ArrayList<>();
    public final List<NodeId> forgottenNodes = new ArrayList<>();
    public final List<Application> killedUnreadable = new ArrayList<>();

    ChangeSet toChangeSet() {
        return new ChangeSet(
                cluster,
                settings,
                nodes,
                submissions,
                apps,
                attempts,
                asks,
                containers,
                tasks,
                events,
                audit,
                charges.records(),
                droppedContainers,
                endedAttempts,
                forgottenNodes,
                killedUnreadable);
    }
}
