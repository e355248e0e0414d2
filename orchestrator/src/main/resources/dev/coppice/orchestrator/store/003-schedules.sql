CREATE TABLE schedules (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    cron TEXT NOT NULL,
    zone TEXT NOT NULL,
    title TEXT NOT NULL,
    handled_until INTEGER NOT NULL,
    last_task INTEGER REFERENCES tasks (id) ON DELETE SET NULL,
    request TEXT NOT NULL
);
CREATE TABLE firings (
    schedule_id INTEGER NOT NULL REFERENCES schedules (id) ON DELETE CASCADE,
    slot INTEGER NOT NULL,
    outcome TEXT NOT NULL,
    task_id INTEGER,
    reason TEXT,
    PRIMARY KEY (schedule_id, slot)
);
