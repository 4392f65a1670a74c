package dev.heddle.agent.disk;

import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.api.AppId;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class AppCachesTest {
    private static final AppId APP = new AppId(7, 1);

    @TempDir
    Path folder;

    @Test
    void aFullDiskIsOnlyReadAndAHungOneIsLeftAlone() {
        Path good = folder.resolve("good");
        Path full = folder.resolve("full");
        Path hung = folder.resolve("hung");
        LocalDirs disks = new LocalDirs(List.of(good, full, hung));
        AppCaches caches = new AppCaches(disks);
        caches.add(APP, "ada");
        disks.markBad(full);
        disks.markHung(hung);
        String own = "usercache/ada/appcache/" + APP;

        assertThat(caches.forWriting(APP)).containsExactly(good.resolve(own));
        assertThat(caches.forReading(APP)).containsExactly(good.resolve(own), full.resolve(own));
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "..", "../../etc", "a/b", "zo\u00eb", "a\nb"})
    void aNameThatCannotBeAFoldersIsReplaced(String user) {
        AppCaches caches = new AppCaches(new LocalDirs(List.of(folder)));
        caches.add(APP, user);
        Path made = caches.forWriting(APP).get(0);

        assertThat(folder.relativize(made).toString()).matches("usercache/%[\\w-]{36}/appcache/" + APP);
    }
}
