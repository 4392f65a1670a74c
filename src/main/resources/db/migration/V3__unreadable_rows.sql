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

update store set format = 3 where format < 3;
