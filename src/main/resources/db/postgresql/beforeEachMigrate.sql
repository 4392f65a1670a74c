-- Flyway would warn of each table that "already exists, skipping".
set local client_min_messages = warning;
