-- The commits that a pin without this data folder's suffix may keep for it. PinsMigration renames those pins.
CREATE TABLE old_pins (
    repo TEXT NOT NULL,
    commit_id TEXT NOT NULL
);

INSERT INTO old_pins
SELECT repo, base FROM tasks WHERE has_refs
UNION SELECT repo, handed FROM tasks JOIN targets ON task_id = id WHERE has_refs AND handed IS NOT NULL
UNION SELECT repo, commit_id FROM tasks JOIN turn_results ON task_id = id WHERE has_refs;
