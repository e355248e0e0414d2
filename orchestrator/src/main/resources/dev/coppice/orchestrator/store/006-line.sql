ALTER TABLE attempts ADD COLUMN priority INTEGER NOT NULL DEFAULT 0;

UPDATE attempts SET priority = (SELECT priority FROM tasks WHERE id = task_id);

CREATE INDEX attempts_in_line ON attempts (priority DESC, started_at IS NULL, task_id, number) WHERE state = 'queued';
