-- The tasks that a request with an idempotency key made, so that a repeat of it gets the same ones.
CREATE TABLE submissions (
    key TEXT NOT NULL,
    task_id INTEGER NOT NULL REFERENCES tasks (id),
    fingerprint TEXT NOT NULL,
    PRIMARY KEY (key, task_id)
);
