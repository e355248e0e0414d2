CREATE TABLE tasks (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    title TEXT NOT NULL,
    repo TEXT NOT NULL,
    base TEXT NOT NULL,
    base_branch TEXT,
    after_task INTEGER REFERENCES tasks (id),
    after_attempt INTEGER,
    settled INTEGER NOT NULL,
    priority INTEGER NOT NULL,
    created_at INTEGER NOT NULL,
    reviewed INTEGER NOT NULL DEFAULT 0,
    standing TEXT NOT NULL,
    options TEXT NOT NULL,
    warnings TEXT NOT NULL,
    prompt TEXT NOT NULL
);

CREATE INDEX tasks_by_standing ON tasks (standing, id);

CREATE INDEX tasks_unsettled ON tasks (after_task) WHERE settled = 0;

CREATE TABLE attempts (
    task_id INTEGER NOT NULL REFERENCES tasks (id),
    number INTEGER NOT NULL,
    agent TEXT NOT NULL,
    state TEXT NOT NULL,
    until INTEGER,
    begun INTEGER NOT NULL,
    cancel_requested INTEGER NOT NULL,
    started_at INTEGER,
    ended_at INTEGER,
    released INTEGER NOT NULL DEFAULT 0,
    contender TEXT NOT NULL,
    status TEXT NOT NULL,
    instruction TEXT NOT NULL,
    findings TEXT NOT NULL,
    PRIMARY KEY (task_id, number)
);

CREATE INDEX attempts_by_state ON attempts (state, until);

CREATE INDEX attempts_kept ON attempts (ended_at) WHERE released = 0;

CREATE TABLE holds (
    agent TEXT PRIMARY KEY,
    until INTEGER NOT NULL,
    strikes INTEGER NOT NULL,
    reason TEXT NOT NULL
);

CREATE TABLE spending (
    day TEXT PRIMARY KEY,
    usd REAL NOT NULL
);

CREATE TABLE marks (
    name TEXT PRIMARY KEY,
    value TEXT NOT NULL
);
