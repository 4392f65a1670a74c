package dev.heddle.hadoop.masters;

import dev.heddle.api.Ask;
import dev.heddle.api.Preference;
import dev.heddle.api.Resources;
import dev.heddle.hadoop.records.YarnExceptions;
import dev.heddle.hadoop.records.YarnRecords;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import org.apache.hadoop.yarn.api.protocolrecords.AllocateRequest;
import org.apache.hadoop.yarn.api.records.ExecutionType;
import org.apache.hadoop.yarn.api.records.ExecutionTypeRequest;
import org.apache.hadoop.yarn.api.records.ResourceRequest;
import org.apache.hadoop.yarn.exceptions.InvalidResourceRequestException;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.jspecify.annotations.Nullable;

/** Reads the requests of an allocate call. All are checked before any counts, so a refused call changes nothing. */
final class AskRows {
    private AskRows() {}

    /** {@code appLabel} is the node label of a request that names none. An empty one in a request opts out of it. */
    static List<AskRow> of(AllocateRequest call, UnaryOperator<Resources> sizes, @Nullable String appLabel)
            throws YarnException {
        if (!call.getSchedulingRequests().isEmpty()) {
            throw YarnExceptions.unsupported("allocate with scheduling requests, which carry placement constraints");
        }
        List<AskRow> rows = new ArrayList<>();
        for (ResourceRequest request : call.getAskList()) {
            try {
                rows.add(checked(row(request, sizes, appLabel)));
            } catch (IllegalArgumentException e) {
                throw new InvalidResourceRequestException(request + " is refused: " + e.getMessage());
            }
        }
        rows.removeIf(row -> !canBePlace(row.place()));
        return rows;
    }

    /** YARN takes any text for a host or a rack, and some input formats name the empty one. No node is ever there. */
    static boolean canBePlace(String name) {
        try {
            var unused = Preference.onHost(name);
            return true;
        } catch (IllegalArgumentException e) {
            return false;
        }
    }

    private static AskRow row(ResourceRequest request, UnaryOperator<Resources> sizes, @Nullable String appLabel)
            throws YarnException {
        if (request.getPriority() == null || request.getCapability() == null || request.getResourceName() == null) {
            throw new IllegalArgumentException("a request needs a priority, a capability and a resource name");
        }
        ExecutionTypeRequest type = request.getExecutionTypeRequest();
        boolean opportunistic = type != null && type.getExecutionType() == ExecutionType.OPPORTUNISTIC;
        // One that merely may be opportunistic gets an ordinary container.
        if (opportunistic && type.getEnforceExecutionType()) {
            throw YarnExceptions.unsupported("allocate for opportunistic containers");
        }
        AskKey key = new AskKey(
                request.getPriority().getPriority(),
                request.getAllocationRequestId(),
                sizes.apply(YarnRecords.fromYarn(request.getCapability())),
                opportunistic);
        String label = request.getNodeLabelExpression();
        return new AskRow(
                key,
                request.getResourceName(),
                Math.max(0, request.getNumContainers()),
                request.getRelaxLocality(),
                YarnRecords.labels(label == null ? appLabel : label));
    }

    private static AskRow checked(AskRow row) {
        Ask ask = Ask.of(row.key().askId(), row.count(), row.key().size());
        var unused = ask.placement().withLabels(row.labels());
        return row;
    }
}
