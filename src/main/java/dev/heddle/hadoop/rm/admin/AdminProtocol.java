package dev.heddle.hadoop.rm.admin;

import dev.heddle.api.AuditEntry;
import dev.heddle.api.Identity;
import dev.heddle.api.NodeId;
import dev.heddle.api.ProblemException;
import dev.heddle.api.ResourceSpec;
import dev.heddle.api.Resources;
import dev.heddle.hadoop.records.YarnExceptions;
import dev.heddle.hadoop.records.YarnIds;
import dev.heddle.hadoop.records.YarnRecords;
import dev.heddle.manager.node.PartitionService;
import dev.heddle.server.auth.AccessRule;
import dev.heddle.server.rpc.HttpTwin;
import dev.heddle.server.yarnsite.SiteRefresher;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.yarn.api.records.NodeLabel;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.apache.hadoop.yarn.server.api.protocolrecords.AddToClusterNodeLabelsRequest;
import org.apache.hadoop.yarn.server.api.protocolrecords.AddToClusterNodeLabelsResponse;
import org.apache.hadoop.yarn.server.api.protocolrecords.CheckForDecommissioningNodesRequest;
import org.apache.hadoop.yarn.server.api.protocolrecords.CheckForDecommissioningNodesResponse;
import org.apache.hadoop.yarn.server.api.protocolrecords.RefreshAdminAclsRequest;
import org.apache.hadoop.yarn.server.api.protocolrecords.RefreshAdminAclsResponse;
import org.apache.hadoop.yarn.server.api.protocolrecords.RefreshClusterMaxPriorityRequest;
import org.apache.hadoop.yarn.server.api.protocolrecords.RefreshClusterMaxPriorityResponse;
import org.apache.hadoop.yarn.server.api.protocolrecords.RefreshNodesRequest;
import org.apache.hadoop.yarn.server.api.protocolrecords.RefreshNodesResourcesRequest;
import org.apache.hadoop.yarn.server.api.protocolrecords.RefreshNodesResourcesResponse;
import org.apache.hadoop.yarn.server.api.protocolrecords.RefreshNodesResponse;
import org.apache.hadoop.yarn.server.api.protocolrecords.RefreshQueuesRequest;
import org.apache.hadoop.yarn.server.api.protocolrecords.RefreshQueuesResponse;
import org.apache.hadoop.yarn.server.api.protocolrecords.RefreshServiceAclsRequest;
import org.apache.hadoop.yarn.server.api.protocolrecords.RefreshServiceAclsResponse;
import org.apache.hadoop.yarn.server.api.protocolrecords.RefreshSuperUserGroupsConfigurationRequest;
import org.apache.hadoop.yarn.server.api.protocolrecords.RefreshSuperUserGroupsConfigurationResponse;
import org.apache.hadoop.yarn.server.api.protocolrecords.RefreshUserToGroupsMappingsRequest;
import org.apache.hadoop.yarn.server.api.protocolrecords.RefreshUserToGroupsMappingsResponse;
import org.apache.hadoop.yarn.server.api.protocolrecords.RemoveFromClusterNodeLabelsRequest;
import org.apache.hadoop.yarn.server.api.protocolrecords.RemoveFromClusterNodeLabelsResponse;
import org.apache.hadoop.yarn.server.api.protocolrecords.ReplaceLabelsOnNodeRequest;
import org.apache.hadoop.yarn.server.api.protocolrecords.ReplaceLabelsOnNodeResponse;
import org.apache.hadoop.yarn.server.api.protocolrecords.UpdateNodeResourceRequest;
import org.apache.hadoop.yarn.server.api.protocolrecords.UpdateNodeResourceResponse;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The calls of YARN's {@code ResourceManagerAdministrationProtocol} that are served. */
public final class AdminProtocol {
    private static final Logger LOG = LoggerFactory.getLogger(AdminProtocol.class);
    private static final HttpTwin QUEUES = HttpTwin.of("PUT /api/v1/queues/config");
    private static final HttpTwin SHOW_HOSTS = HttpTwin.of("GET /api/v1/hosts");
    private static final HttpTwin HOSTS = HttpTwin.of("PUT /api/v1/hosts");
    private static final HttpTwin NODE = HttpTwin.of("PATCH /api/v1/nodes/{nodeId}");
    private static final HttpTwin ADD_LABELS = HttpTwin.of("POST /ws/v1/cluster/add-node-labels");
    private static final HttpTwin REMOVE_LABELS = HttpTwin.of("POST /ws/v1/cluster/remove-node-labels");
    private static final HttpTwin REPLACE_LABELS = HttpTwin.of("POST /ws/v1/cluster/replace-node-to-labels");
    private static final HttpTwin GROUPS = new HttpTwin("getGroupsForUser", AccessRule.ADMINS, null);

    private final AdminCalls calls;
    private final SiteRefresher site;

    public AdminProtocol(AdminCalls calls) {
        this.calls = calls;
        this.site = calls.server().site();
    }

    /** The response has no place for warnings, so they go to the log. */
    public RefreshQueuesResponse refreshQueues(RefreshQueuesRequest request) {
        calls.call(QUEUES, site::refreshQueues).forEach(warning -> LOG.warn("The queues: {}", warning));
        return RefreshQueuesResponse.newInstance();
    }

    public RefreshClusterMaxPriorityResponse refreshClusterMaxPriority(RefreshClusterMaxPriorityRequest request) {
        calls.call(QUEUES, site::refreshMaxPriority);
        return RefreshClusterMaxPriorityResponse.newInstance();
    }

    public RefreshNodesResponse refreshNodes(RefreshNodesRequest request) {
        switch (request.getDecommissionType()) {
            case NORMAL -> calls.call(HOSTS, site::refreshNodes);
            case GRACEFUL ->
                calls.call(HOSTS, caller -> site.refreshNodesGracefully(caller, request.getDecommissionTimeout()));
            case FORCEFUL ->
                calls.onManager(
                        HOSTS,
                        (manager, caller) -> manager.nodeAdmin()
                                .setHostLists(caller, manager.nodeAdmin().listsInForce()));
        }
        return RefreshNodesResponse.newInstance();
    }

    public CheckForDecommissioningNodesResponse checkForDecommissioningNodes(
            CheckForDecommissioningNodesRequest request) {
        List<NodeId> nodes = calls.onManager(
                SHOW_HOSTS, (manager, caller) -> manager.nodeAdmin().decommissioning());
        return CheckForDecommissioningNodesResponse.newInstance(
                nodes.stream().map(YarnIds::toYarn).collect(Collectors.toSet()));
    }

    public RefreshNodesResourcesResponse refreshNodesResources(RefreshNodesResourcesRequest request) {
        calls.call(NODE, site::refreshNodeResources);
        return RefreshNodesResourcesResponse.newInstance();
    }

    public UpdateNodeResourceResponse updateNodeResource(UpdateNodeResourceRequest request) throws YarnException {
        Map<NodeId, ResourceSpec> sizes = new LinkedHashMap<>();
        for (var update : request.getNodeResourceMap().entrySet()) {
            if (update.getValue().getOverCommitTimeout() >= 0) {
                throw YarnExceptions.unsupported("updateNodeResource with an overcommit timeout");
            }
            sizes.put(
                    YarnIds.fromYarn(update.getKey()), sizeOf(update.getValue().getResource()));
        }
        calls.onManager(NODE, (manager, caller) -> manager.nodeAdmin().resize(caller, sizes));
        return UpdateNodeResourceResponse.newInstance();
    }

    public AddToClusterNodeLabelsResponse addToClusterNodeLabels(AddToClusterNodeLabelsRequest request) {
        Set<String> names = new TreeSet<>();
        Set<String> exclusive = new TreeSet<>();
        for (NodeLabel label : request.getNodeLabels()) {
            names.add(label.getName());
            if (label.isExclusive()) {
                exclusive.add(label.getName());
            }
        }
        calls.onManager(ADD_LABELS, (manager, caller) -> {
            for (String name : names) {
                if (!exclusive.contains(name) && manager.partitions().isExclusive(name)) {
                    throw ProblemException.invalid("the queue file makes the label " + name
                            + " exclusive, so it cannot be added with exclusive=false");
                }
            }
            return manager.partitions().declare(caller, names, exclusive);
        });
        return AddToClusterNodeLabelsResponse.newInstance();
    }

    public RemoveFromClusterNodeLabelsResponse removeFromClusterNodeLabels(RemoveFromClusterNodeLabelsRequest request) {
        Set<String> names = Set.copyOf(request.getNodeLabels());
        calls.onManager(REMOVE_LABELS, (manager, caller) -> manager.partitions().remove(caller, names));
        return RemoveFromClusterNodeLabelsResponse.newInstance();
    }

    public ReplaceLabelsOnNodeResponse replaceLabelsOnNode(ReplaceLabelsOnNodeRequest request) {
        Map<NodeId, String> labels = new LinkedHashMap<>();
        request.getNodeToLabels()
                .forEach((node, names) -> labels.put(YarnIds.fromYarn(node), PartitionService.only(names)));
        calls.onManager(
                REPLACE_LABELS, (manager, caller) -> manager.partitions().assign(caller, labels));
        return ReplaceLabelsOnNodeResponse.newInstance();
    }

    public String[] getGroupsForUser(String user) {
        return calls.call(GROUPS, caller -> {
            String name = ProblemException.checked(() -> Identity.checkUser("the user", user));
            return CompletableFuture.completedFuture(
                    UserGroupInformation.createRemoteUser(name).getGroupNames());
        });
    }

    public RefreshUserToGroupsMappingsResponse refreshUserToGroupsMappings(RefreshUserToGroupsMappingsRequest request) {
        calls.audited(AuditEntry.REFRESH_SITE, "users' groups", calls.access()::refreshGroups);
        return RefreshUserToGroupsMappingsResponse.newInstance();
    }

    public RefreshAdminAclsResponse refreshAdminAcls(RefreshAdminAclsRequest request) {
        calls.audited(AuditEntry.REFRESH_SITE, "yarn.admin.acl", calls.access()::refreshAdmins);
        return RefreshAdminAclsResponse.newInstance();
    }

    public RefreshSuperUserGroupsConfigurationResponse refreshSuperUserGroupsConfiguration(
            RefreshSuperUserGroupsConfigurationRequest request) {
        calls.audited(AuditEntry.REFRESH_SITE, "proxy users", calls.access()::refreshProxyUsers);
        return RefreshSuperUserGroupsConfigurationResponse.newInstance();
    }

    public RefreshServiceAclsResponse refreshServiceAcls(RefreshServiceAclsRequest request) {
        calls.audited(
                AuditEntry.REFRESH_SITE, "hadoop-policy.xml", calls.access().policy()::refresh);
        return RefreshServiceAclsResponse.newInstance();
    }

    /** A request has a zero for every type of resource that the command did not name, and those stay as they are. */
    private static ResourceSpec sizeOf(Resource resource) {
        Resources size = YarnRecords.fromYarn(resource);
        Map<String, Long> amounts = size.amounts();
        size.countable().keySet().forEach(name -> amounts.remove(name, 0L));
        return new ResourceSpec(amounts);
    }
}
