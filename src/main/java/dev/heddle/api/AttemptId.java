package dev.heddle.api;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;

/** One run of an application's master: {@code appattempt_<cluster>_0001_000001}. */
public record AttemptId(AppId app, int number) {

    @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
    public static AttemptId parse(String text) {
        IdText parts = new IdText(text, "appattempt_1700000000000_0001_000001");
        return parts.end(read(parts.skip("appattempt")));
    }

    static AttemptId read(IdText parts) {
        return AppId.read(parts).attempt(parts.skip("_").nextInt());
    }

    @JsonValue
    @Override
    public String toString() {
        return IdText.part(app.appendParts(new StringBuilder("appattempt")), number, 6)
                .toString();
    }
}
