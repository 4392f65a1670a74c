package dev.heddle.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.heddle.agent.process.ShellQuoting;
import dev.heddle.api.Env;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** What a task gets of a user's folder. */
@Tag("full")
@ExtendWith(RealProcesses.class)
class FoldersIT {
    private static final String LIST = " -- 'echo $(find . ! -type d | LC_ALL=C sort)'";
    private static final String REPOSITORY = """
            git init -q proj; cd proj
            mkdir -p data sub/deep empty cache
            printf '.env\\ndata/\\n*.log\\ncache/*\\n' > .gitignore
            echo '!keep.log' > sub/.gitignore
            echo local > .git/info/exclude
            mkdir -p ~/.config/git; echo global > ~/.config/git/ignore
            touch .env data/a data/b.log cache/c main.py tracked.log other.log local global sub/keep.log sub/deep/.env
            git add -f .gitignore main.py tracked.log; git commit -qm first
            """;

    private TestCluster cluster;
    private Sandbox sandbox;

    @BeforeEach
    void remember(TestCluster cluster, Sandbox sandbox) {
        this.cluster = cluster;
        this.sandbox = sandbox;
    }

    @Test
    void eachTaskWritesInItsOwnCopyOfALargeFolder() {
        String results = shell("""
                mkdir proj; cd proj; head -c 5000000 /dev/zero > big
                id=$(heddle run -d -n 4 --file . -o proj/r -- \\
                    'cd proj; echo $HEDDLE_TASK_INDEX >> big; tail -c +5000001 big > r')
                heddle wait $id >&2; heddle fetch $id ../out >&2; cat ../out/*/*/proj/r
                """).output();

        assertThat(results).isEqualTo("0\n1\n2\n3\n");
    }

    @Test
    void aSharedFileIsOneReadOnlyCopyAndStaysSoInARerun() {
        List<String> seen = shell("""
                echo one > words
                id=$(heddle run -d -n 2 --label name=a --shared-file words -- 'readlink words; ls -lL words | cut -c-4')
                heddle wait $id >&2; heddle logs --no-prefix $id
                echo two > words
                id=$(heddle rerun $id --file words); heddle wait $id >&2; heddle logs --no-prefix $id
                """).output().lines().toList();

        assertThat(seen).hasSize(8).filteredOn("-r--"::equals).hasSize(4);
        assertThat(seen.stream().filter(line -> line.contains("/cache/")).distinct())
                .hasSize(2);
    }

    @Test
    void whatGitIgnoresIsLeftOutAndNamedInOneLine() {
        Program.Result run = shell(REPOSITORY + """
                git init -q ../lib; (cd ../lib; echo key > .gitignore; touch code; git add .; git commit -qm first)
                git -c protocol.file.allow=always submodule -q add ../lib lib; touch lib/key
                git init -q nested; touch nested/.env
                GIT_DIR=/nowhere heddle run --file . -- 'cd proj; test -d empty && echo $(find . -type f | LC_ALL=C sort)'
                """);

        assertThat(run.output().strip())
                .isEqualTo("./.gitignore ./.gitmodules ./lib/.gitignore ./lib/code ./main.py ./nested/.env"
                        + " ./sub/.gitignore ./sub/keep.log ./tracked.log");
        assertThat(run.stderr().lines().filter(line -> line.contains("left out")))
                .singleElement()
                .asString()
                .contains(".env, .git, cache, data, global and 6 more");
    }

    @Test
    void whatIsNamedOutrightIsSent() {
        assertThat(shell(REPOSITORY + "mkdir logs; touch logs/1.log; heddle run -f data -f cache -f logs -f sub" + LIST)
                        .output()
                        .strip())
                .isEqualTo("./cache/c ./data/a ./data/b.log ./logs/1.log ./sub/.gitignore ./sub/keep.log");
        assertThat(shell("cd proj; heddle run -f . -f .env -f data/a" + LIST).output())
                .contains("./.env ./a ./proj/.env ", "./proj/data/a ")
                .doesNotContain("b.log", "deep/.env", ".git/");
        assertThat(shell("cd proj; heddle run --no-ignore -f ." + LIST).output())
                .contains(".git/HEAD", "deep/.env");
    }

    @Test
    void aSpecsFoldersFollowTheRulesInAWorktreeOutsideARepositoryAndThroughLinks() {
        String sent = shell(REPOSITORY + """
                git worktree add -q ../tré; cd ..; touch tré/.env
                mkdir plain; echo secret > plain/.gitignore; touch plain/secret plain/open
                ln -s ../proj/.env plain/config; ln -s ../proj/sub plain/linked
                echo 'tasks: [{command: "echo $(find . ! -type d | LC_ALL=C sort)", files: [tré, plain]}]' > job.yaml
                id=$(LC_ALL=C heddle submit job.yaml); heddle wait $id >&2; heddle logs $id
                """).output();

        assertThat(sent.strip())
                .isEqualTo("./plain/.gitignore ./plain/linked/.gitignore ./plain/linked/keep.log ./plain/open"
                        + " ./tré/.gitignore ./tré/main.py ./tré/tracked.log");
    }

    @Test
    void aFolderIsNotTakenForAnIgnoredOneByMistake() {
        String sent = shell("""
                mkdir notes; echo .env > notes/.gitignore; touch notes/.env notes/README
                git init -q dotfiles; echo '*' > dotfiles/.gitignore; mkdir dotfiles/proj; cd dotfiles/proj
                echo .env > .gitignore; touch .env main.py
                heddle run -f "$PWD" -f ../../notes""" + LIST).output();

        assertThat(sent.strip()).isEqualTo("./notes/.gitignore ./notes/README ./proj/.gitignore ./proj/main.py");
    }

    @Test
    void nothingIsSentIfGitCannotTellWhatItIgnores() {
        Program.Result run = shell("mkdir proj; cd proj; echo 'gitdir: /nowhere' > .git; heddle run --file . -- true");

        assertThat(run.exitCode()).isNotZero();
        assertThat(run.stderr()).contains("cannot upload", "git is needed", "--no-ignore");
    }

    @Test
    void onlyLinksToSomethingOutsideAreFollowed() {
        String seen = shell("""
                mkdir -p proj/a; echo far > outside; cd proj; echo near > a/x
                ln -s "$PWD/a/x" inside; ln -s ../outside out; ln -s nowhere dangling; ln -s loop loop
                ln -s .. a/top; ln -s .. up
                heddle run --file . -- 'cd proj; echo $(readlink inside dangling loop a/top up) $(cat inside out)'
                """).output();

        assertThat(seen.strip()).isEqualTo("a/x nowhere loop .. .. near far");
    }

    @Test
    void aVirtualEnvironmentRunsPackedOrAsAFolder() {
        assumeTrue(Files.isExecutable(Path.of("/usr/bin/python3")), "this machine has no /usr/bin/python3");
        String seen = shell("""
                /usr/bin/python3 -m venv --without-pip .venv; echo '*' > .venv/.gitignore
                echo 'print("found")' > "$(echo .venv/lib/*/site-packages)/mine.py"
                tar -C .venv -czf env.tar.gz .
                cat > job.yaml <<'END'
                tasks:
                  - files: [.venv, {source: env.tar.gz, name: env, type: archive}]
                    command: for e in .venv env; do test -L $e/bin/python3 && $e/bin/python -c 'import mine'; done
                END
                id=$(heddle submit job.yaml); heddle wait $id >&2; heddle logs $id
                """).output();

        assertThat(seen).isEqualTo("found\nfound\n");
    }

    /** Runs a script that has {@code heddle} as a function, and a home of its own. */
    private Program.Result shell(String script) {
        List<String> words = new ArrayList<>();
        Project.heddle().forEach(word -> words.add(ShellQuoting.quote(word)));
        Path file = sandbox.write("script", "heddle() { " + String.join(" ", words) + " \"$@\"; }\n" + script);
        sandbox.write("home/.gitconfig", "[user]\nname = Ada\nemail = ada@example.org\n");
        String home = sandbox.path("home").toString();
        return sandbox.start(
                        List.of("sh", "-e", file.toString()),
                        Map.of(Env.SERVER, cluster.url(), "HOME", home, "XDG_CONFIG_HOME", home + "/.config"))
                .awaitExit();
    }
}
