CREATE TABLE outbox (
    seq INTEGER PRIMARY KEY AUTOINCREMENT,
    id TEXT NOT NULL,
    event TEXT NOT NULL,
    task_id TEXT,
    task TEXT,
    text TEXT,
    created_at INTEGER NOT NULL,
    routed INTEGER NOT NULL DEFAULT 0
);

CREATE INDEX outbox_unrouted ON outbox (seq) WHERE routed = 0;

CREATE TABLE deliveries (
    seq INTEGER NOT NULL,
    channel TEXT NOT NULL,
    tries INTEGER NOT NULL DEFAULT 0,
    due_at INTEGER NOT NULL DEFAULT 0,
    held_until INTEGER NOT NULL DEFAULT 0,
    given_up INTEGER NOT NULL DEFAULT 0,
    error TEXT,
    PRIMARY KEY (channel, seq)
);
