package dev.heddle.api;

/** A stream that waits for its caller to connect, which it may do once, within half a minute. */
@Internal
public record IssuedStream(String id) {}
