package dev.heddle.api;

/** The answer to a schedule's deletion. */
public record DeletedSchedule(String name, String user) {}
