CREATE TABLE pushes (
    task_id INTEGER NOT NULL REFERENCES tasks (id),
    number INTEGER NOT NULL,
    record TEXT NOT NULL,
    PRIMARY KEY (task_id, number)
);

CREATE TABLE forge_threads (
    key TEXT PRIMARY KEY,
    project TEXT NOT NULL,
    issue INTEGER,
    task_id INTEGER UNIQUE REFERENCES tasks (id),
    open INTEGER NOT NULL,
    record TEXT NOT NULL
);

CREATE INDEX forge_threads_by_issue ON forge_threads (project, issue);
