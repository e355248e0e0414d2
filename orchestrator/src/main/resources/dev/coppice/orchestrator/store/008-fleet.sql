-- The label of the workers that run it. Null for this machine, and empty where it only steers a loop on workers.
ALTER TABLE attempts ADD COLUMN pool TEXT;

CREATE TABLE workers (
  name TEXT PRIMARY KEY,
  record TEXT NOT NULL
);

CREATE TABLE jobs (
  id TEXT NOT NULL UNIQUE,
  task_id INTEGER NOT NULL REFERENCES tasks (id),
  number INTEGER NOT NULL,
  turn INTEGER NOT NULL,
  pool TEXT NOT NULL,
  worker TEXT,
  instance TEXT,
  state TEXT NOT NULL,
  log_start INTEGER NOT NULL,
  raw_start INTEGER NOT NULL,
  commission TEXT
);

CREATE INDEX jobs_by_task ON jobs (task_id);

CREATE INDEX jobs_open ON jobs (state) WHERE state = 'OPEN';
