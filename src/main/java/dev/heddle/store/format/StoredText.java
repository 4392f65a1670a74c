package dev.heddle.store.format;

import com.google.protobuf.CodedInputStream;
import dev.heddle.json.Json;
import java.io.IOException;
import java.nio.charset.StandardCharsets;

/** Any Java string as bytes: UTF-8 or, if it has surrogates, which may be unpaired, a marker and its JSON. */
public final class StoredText {
    /** No UTF-8 text has this byte. */
    private static final byte AS_JSON = (byte) 0xFF;

    private StoredText() {}

    public static byte[] bytes(String text) {
        if (!StoredJson.hasSurrogates(text)) {
            return text.getBytes(StandardCharsets.UTF_8);
        }
        byte[] marked = (" " + StoredJson.of(text)).getBytes(StandardCharsets.UTF_8);
        marked[0] = AS_JSON;
        return marked;
    }

    public static String read(CodedInputStream in) throws IOException {
        byte[] bytes = in.readByteArray();
        return bytes.length > 0 && bytes[0] == AS_JSON
                ? Json.mapper().readValue(bytes, 1, bytes.length - 1, String.class)
                : new String(bytes, StandardCharsets.UTF_8);
    }
}
