package dev.heddle.cli.job;

import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.heddle.api.Params;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ParamsFileTest {
    private static final Params CLEAN =
            Params.table(List.of("LR", "NOTE"), List.of(List.of("0.10", "a, \"b\"; c\nd"), List.of("007", "")));

    private static Params parse(String text) {
        return ParamsFile.parse("runs.csv", text.getBytes(UTF_8));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "LR,NOTE\n0.10,@\n007,\n",
                "\ufeffLR,NOTE\r\n0.10,@\r\n007,",
                "LR,NOTE\r0.10,@\r007,\r",
                "LR;NOTE\n0.10;@\n007;\n",
                "sep=;\r\n\"LR\";\"NOTE\"\n0.10;@\n007;\n",
                "LR\tNOTE\n0.10\t@\n007\t\n",
                "LR, NOTE\n0.10, @\n007, \n",
                "\n;;;\n;LR;NOTE;\n;0.10;@;\n;;;\n\n;007;;\n;;;\n"
            })
    void aFileReadsTheSameHoweverItWasSaved(String form) {
        String text = form.replace("@", "\"a, \"\"b\"\"; c\nd\"");

        assertThat(parse(text)).isEqualTo(CLEAN);
        assertThat(ParamsFile.parse("runs.csv", text.replace("\ufeff", "").getBytes(UTF_16)))
                .isEqualTo(CLEAN);
    }

    @Test
    void valuesAreTextWhateverTheyHold() {
        assertThat(parse("A;B\n0,1; =1+1 \n").of(0).values()).containsExactly("0,1", " =1+1 ");
        assertThat(parse("A\nx;y\n").of(0).values()).containsExactly("x;y");
    }

    @Test
    void aRefusalNamesTheLine() {
        assertThatThrownBy(() -> parse("A,B\n\"1\n\",2\n3\n"))
                .hasMessageStartingWith("runs.csv: line 4: it has values for 1 of the 2");
        assertThatThrownBy(() -> parse("A,B\n\n1,2,3\n"))
                .hasMessageStartingWith("runs.csv: line 3: column 3 has a value but no name");
        assertThatThrownBy(() -> parse("My sweep\nA,B\n1,2\n"))
                .hasMessageStartingWith("runs.csv: line 1: \"My sweep\" is not a variable name");
        assertThatThrownBy(() -> parse("A,B\n1,2\n\"3,4\n"))
                .hasMessageStartingWith("runs.csv: line 3: a value that starts with a quote");
        assertThatThrownBy(() -> parse("Values,\nA,B\n1,2\n"))
                .hasMessageContaining("The first line must name every variable");
        assertThatThrownBy(() -> parse("A,A\n1,2\n")).hasMessageContaining("\"A\" twice");
        assertThatThrownBy(() -> parse("A,B\n")).hasMessageContaining("a line for each task");
    }
}
