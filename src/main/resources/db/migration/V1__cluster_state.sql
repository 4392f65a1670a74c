-- The same SQL serves H2 and PostgreSQL. A row has columns for its key and for what is searched; `body` holds the whole
-- record as JSON. Times are milliseconds since 1970. H2 commits each DDL statement by itself, so every statement here
-- can run again after a crash, and the format is set last.

create table if not exists cluster (
    id   integer primary key,
    body varchar not null
);

create table if not exists settings (
    name varchar primary key,
    body varchar not null
);

create table if not exists nodes (
    id   varchar primary key,
    body varchar not null
);

create table if not exists submissions (
    app_number      integer primary key,
    user_name       varchar not null,
    idempotency_key varchar,
    body            varchar not null
);
create index if not exists submissions_by_key on submissions (idempotency_key, user_name);

create table if not exists apps (
    app_number integer primary key,
    body       varchar not null
);

-- Apart from the bodies, so that a search that no index narrows still reads little.
create table if not exists app_listing (
    app_number      integer primary key,
    cluster_id      bigint  not null,
    live            boolean not null,
    state           varchar not null,
    user_name       varchar not null,
    queue           varchar not null,
    lower_name      varchar not null,
    lower_type      varchar not null,
    submitted_at_ms bigint  not null,
    finished_at_ms  bigint
);
create index if not exists apps_by_live on app_listing (live, app_number);
create index if not exists apps_by_state on app_listing (state, app_number desc);
create index if not exists apps_by_user on app_listing (user_name, app_number desc);
create index if not exists apps_by_queue on app_listing (queue, app_number desc);
create index if not exists apps_by_submission on app_listing (submitted_at_ms, app_number);
create index if not exists apps_by_end on app_listing (finished_at_ms);
create index if not exists apps_newest_first on app_listing (app_number desc);

create table if not exists app_tags (
    app_number integer not null,
    tag        varchar not null,
    primary key (app_number, tag)
);
create index if not exists apps_by_tag on app_tags (tag, app_number desc);

create table if not exists attempts (
    app_number     integer not null,
    attempt_number integer not null,
    body           varchar not null,
    primary key (app_number, attempt_number)
);

create table if not exists asks (
    app_number     integer not null,
    attempt_number integer not null,
    ask_id         varchar not null,
    body           varchar not null,
    primary key (app_number, attempt_number, ask_id)
);

create table if not exists containers (
    app_number       integer not null,
    epoch            integer not null,
    attempt_number   integer not null,
    container_number bigint  not null,
    live             boolean not null,
    task_name        varchar,
    task_index       integer,
    body             varchar not null,
    primary key (app_number, epoch, attempt_number, container_number)
);
create index if not exists containers_by_group
    on containers (app_number, task_name, epoch, attempt_number, container_number);
create index if not exists containers_by_index on containers (app_number, task_index, task_name);

-- Grants that a master has not started, many to a row. `container_number` is that of the last one, and `standing` tells
-- whether any is still held.
create table if not exists grant_runs (
    app_number       integer not null,
    epoch            integer not null,
    attempt_number   integer not null,
    container_number bigint  not null,
    standing         boolean not null,
    body             varchar not null,
    primary key (app_number, epoch, attempt_number, container_number)
);

create table if not exists tasks (
    app_number  integer not null,
    group_index integer not null,
    task_index  integer not null,
    state       varchar not null,
    body        varchar not null,
    primary key (app_number, group_index, task_index)
);
create index if not exists tasks_by_state on tasks (app_number, state, group_index, task_index);

create table if not exists events (
    app_number   integer not null,
    event_number integer not null,
    body         varchar not null,
    primary key (app_number, event_number)
);

-- A refusal has a number of its own, by which all but the newest are dropped.
create table if not exists audit (
    entry_number   bigint primary key,
    at_ms          bigint  not null,
    refusal_number bigint,
    user_name      varchar not null,
    action         varchar not null,
    target         varchar,
    body           varchar not null
);
create index if not exists audit_newest_first on audit (entry_number desc);
create index if not exists audit_by_time on audit (at_ms);
create index if not exists audit_by_user on audit (user_name, entry_number desc);
create index if not exists audit_by_target on audit (target, entry_number desc);
create index if not exists audit_refusals on audit (refusal_number);

-- Resource-seconds by the hour, which outlive their applications. `account` is a digest of the queue, the user and the
-- tags, which are a JSON array.
create table if not exists resource_usage (
    hour_ms   bigint         not null,
    account   varchar        not null,
    resource  varchar        not null,
    queue     varchar        not null,
    user_name varchar        not null,
    tags      varchar        not null,
    seconds   numeric(38, 6) not null,
    primary key (hour_ms, account, resource)
);

-- Applications that read as gone, but whose other rows and blobs are yet to be deleted.
create table if not exists purging (
    app_number integer primary key,
    cluster_id bigint  not null
);

-- The highest number that has been purged. No new application may take it or a lower one.
create table if not exists expired (
    cluster_id  bigint  primary key,
    last_number integer not null
);

-- The ids that the cluster had before each restore of a backup, with the last number that it had issued under each.
create table if not exists former_clusters (
    cluster_id  bigint  primary key,
    last_number integer not null
);

-- One row. Every transaction locks it, which is how a rise of the epoch shuts out the server before.
create table if not exists store (
    id     integer primary key,
    format integer not null,
    epoch  integer not null
);
insert into store (id, format, epoch) select 1, 1, 0 where not exists (select 1 from store);
