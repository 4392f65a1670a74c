-- A commit appends one row to `commit_log`, and checkpoints write the other tables behind it. The tables `containers`,
-- `grant_runs` and `tasks` stay until the first recovery, which packs them into `blocks` and drops them: a server of
-- format 1 may still be leading while this runs.

create table if not exists commit_log (
    sequence_number bigint primary key,
    body            bytea  not null
);

-- H2 adds a column by copying the table, dropping it and renaming the copy, so a crash can leave no table `store`.
create table if not exists saved_epoch (epoch integer not null);
create table if not exists store (id integer primary key, format integer not null, epoch integer not null);
insert into store (id, format, epoch)
    select distinct 1, 1, epoch from saved_epoch where not exists (select 1 from store);
insert into saved_epoch select epoch from store;

-- The last entry of the log whose changes are all in the tables.
alter table store add column if not exists checkpoint_number bigint default 0 not null;
drop table saved_epoch;

-- Up to 256 containers (`kind` 0; `series` is their epoch) or tasks (`kind` 1; `series` is their group) in a row.
-- `marks` has a bit for each state among them, and `live` counts the containers that a recovery needs.
create table if not exists blocks (
    app_number     integer not null,
    kind           integer not null,
    series         integer not null,
    attempt_number integer not null,
    block_number   bigint  not null,
    marks          integer not null,
    records        integer not null,
    live           integer not null,
    bytes          integer not null,
    body           bytea   not null,
    primary key (app_number, kind, series, attempt_number, block_number)
);
-- H2 would otherwise read every body to answer a query of the other columns.
create index if not exists block_summaries
    on blocks (app_number, kind, series, attempt_number, block_number, marks, records, live, bytes);

-- Which blocks of containers have tries of which blocks of tasks.
create table if not exists block_tasks (
    app_number     integer not null,
    task_name      varchar not null,
    series         integer not null,
    attempt_number integer not null,
    block_number   bigint  not null,
    task_block     integer not null,
    primary key (app_number, task_name, series, attempt_number, block_number, task_block)
);

-- Diagnostics that would make a block too large to read at once.
create table if not exists long_diagnostics (
    app_number       integer not null,
    epoch            integer not null,
    attempt_number   integer not null,
    container_number bigint  not null,
    bytes            integer not null,
    body             bytea   not null,
    primary key (app_number, epoch, attempt_number, container_number)
);

-- Asks without their launches, which change with every grant. `asks` is written only when a launch changes.
create table if not exists ask_counts (
    app_number     integer not null,
    attempt_number integer not null,
    ask_id         varchar not null,
    body           varchar not null,
    primary key (app_number, attempt_number, ask_id)
);

-- Damaged rows that could not stay where they were: blocks that had to be written again, in hex, and rows of format 1
-- that could not be packed. `source` is the table that they came from.
create table if not exists unreadable_rows (
    app_number integer not null,
    source     varchar not null,
    row_key    varchar not null,
    cause      varchar not null,
    body       varchar not null,
    primary key (app_number, source, row_key)
);

update store set format = 2 where format < 2;
