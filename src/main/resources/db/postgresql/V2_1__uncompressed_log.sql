-- Compressing these would cost more time than writing them.
alter table commit_log alter column body set storage external;
alter table blocks alter column body set storage external;
