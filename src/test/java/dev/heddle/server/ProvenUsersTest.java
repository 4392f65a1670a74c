package dev.heddle.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.heddle.manager.access.Caller;
import dev.heddle.server.auth.ProvenUsers;
import dev.heddle.server.auth.SiteUsers;
import dev.heddle.site.SiteFolder;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ProvenUsersTest {
    @TempDir
    Path folder;

    @Test
    void onlyTheNodesServiceAndRealmMakeANode() {
        ProvenUsers users = site("nm/_HOST@EXAMPLE.COM", "*");

        assertThat(users.requireNode("nm/n1.example@EXAMPLE.COM")).isEqualTo(Caller.node("n1.example"));
        for (String other : List.of(
                "nm@EXAMPLE.COM", "nm/n1@EXAMPLExCOM", "xnm/n1@EXAMPLE.COM", "nm/*@EXAMPLE.COM", "rm/n1@EXAMPLE.COM")) {
            assertThatThrownBy(() -> users.requireNode(other)).hasMessageContaining("is not a node's principal");
            users.requireUser(other);
        }
        assertThat(site("nodes@EXAMPLE.COM", "*")
                        .requireNode("nodes@EXAMPLE.COM")
                        .isAnyNode())
                .isTrue();
    }

    @Test
    void aServiceNameThatNodesShareWithServersIsAUserOnlyOnTheServersHosts() {
        ProvenUsers users = site("yarn/_HOST@EXAMPLE.COM", "*");
        users.useLogin("yarn", Set.of("yarn/rm1@EXAMPLE.COM"));

        users.requireUser("yarn/rm1@EXAMPLE.COM");
        assertThatThrownBy(() -> users.requireUser("yarn/n1@EXAMPLE.COM")).hasMessageContaining("cannot act as a user");
    }

    @Test
    void anAdministratorIsTheServersUserOrIsNamed() {
        ProvenUsers open = site("nm/_HOST@EXAMPLE.COM", "*");
        open.useLogin("rm", Set.of());
        assertThat(open.user("rm", List.of()).admin()).isTrue();
        assertThat(open.user(System.getProperty("user.name"), List.of()).admin())
                .isFalse();

        ProvenUsers named = site("nm/_HOST@EXAMPLE.COM", "ada ops");
        assertThat(named.user("ada", List.of()).admin()).isTrue();
        assertThat(named.user("bo", List.of("ops")).admin()).isTrue();
        assertThat(named.user("bo", List.of("lab")).admin()).isFalse();
    }

    private ProvenUsers site(String nodes, String admins) {
        return new SiteUsers(new SiteFolder(folder)
                        .yarn(
                                "hadoop.security.authentication=kerberos",
                                "yarn.nodemanager.principal=" + nodes,
                                "yarn.admin.acl=" + admins)
                        .read())
                .proven();
    }
}
