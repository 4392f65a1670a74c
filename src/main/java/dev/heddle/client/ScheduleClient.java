package dev.heddle.client;

import dev.heddle.api.DeletedSchedule;
import dev.heddle.api.Schedule;
import dev.heddle.api.ScheduleSpec;
import org.jspecify.annotations.Nullable;

/** The calls for schedules, which submit a spec at set times. Get one from {@link HeddleClient#schedules}. */
public final class ScheduleClient {
    private final Connection connection;

    ScheduleClient(Connection connection) {
        this.connection = connection;
    }

    /** The spec is submitted in the caller's name at each tick. Its uploads are kept while the schedule exists. */
    public Schedule create(ScheduleSpec schedule) {
        return connection.call(ApiRequest.post(schedule, "schedules").once(), Schedule.class);
    }

    /** Only an admin may name another user. Null means the caller, or everyone if the caller is an admin. */
    public Listing<Schedule> list(@Nullable String user) {
        return connection.list(ApiRequest.get("schedules").query("user", user), Schedule.class);
    }

    /** The user is null for the caller's own, here and in the next two. */
    public Schedule pause(@Nullable String user, String name) {
        return change(user, ApiRequest.withoutBody("POST", "schedules", name, "pause"), Schedule.class);
    }

    public Schedule resume(@Nullable String user, String name) {
        return change(user, ApiRequest.withoutBody("POST", "schedules", name, "resume"), Schedule.class);
    }

    public DeletedSchedule delete(@Nullable String user, String name) {
        return change(user, ApiRequest.withoutBody("DELETE", "schedules", name), DeletedSchedule.class);
    }

    private <T> T change(@Nullable String user, ApiRequest request, Class<T> reply) {
        return connection.call(request.query("user", user).once(), reply);
    }
}
