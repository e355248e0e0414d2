CREATE TABLE reviews (
    task_id INTEGER NOT NULL REFERENCES tasks (id),
    number INTEGER NOT NULL,
    state TEXT NOT NULL,
    review TEXT NOT NULL,
    PRIMARY KEY (task_id, number)
);

CREATE TABLE publications (
    task_id INTEGER PRIMARY KEY REFERENCES tasks (id)
);

ALTER TABLE attempts ADD COLUMN bytes INTEGER;

CREATE INDEX attempts_unmeasured ON attempts (ended_at) WHERE bytes IS NULL;
