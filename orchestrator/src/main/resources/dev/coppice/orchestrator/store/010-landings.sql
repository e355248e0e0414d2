-- Whether the base may be a snapshot of uncommitted work. For older tasks only the commit itself can tell.
ALTER TABLE tasks ADD COLUMN dirty INTEGER NOT NULL DEFAULT 1;

CREATE INDEX tasks_by_leader ON tasks (after_task) WHERE after_task IS NOT NULL;

CREATE TABLE targets (
    task_id INTEGER NOT NULL REFERENCES tasks (id),
    number INTEGER NOT NULL,
    branch TEXT NOT NULL,
    served TEXT,
    handed TEXT,
    PRIMARY KEY (task_id, number)
);

INSERT INTO targets
SELECT task_id, number, review ->> 'target', CASE WHEN reviews.state IN ('accepted', 'pull_request') THEN findings ->> '$.work.commit' END, NULL
FROM reviews JOIN attempts USING (task_id, number) WHERE review ->> 'target' IS NOT NULL;

CREATE TABLE landings (
    task_id INTEGER NOT NULL REFERENCES tasks (id),
    number INTEGER NOT NULL,
    landing TEXT NOT NULL
);

CREATE INDEX landings_by_task ON landings (task_id);

INSERT INTO landings
SELECT task_id, number, json_object(
    'target', review ->> 'target', 'base', base, 'from', base,
    'commit', findings ->> '$.work.commit', 'landedAs', review ->> 'commit')
FROM reviews JOIN attempts USING (task_id, number) JOIN tasks ON id = task_id
WHERE reviews.state = 'accepted' AND findings ->> '$.work.commit' IS NOT NULL;

CREATE TABLE turn_results (
    task_id INTEGER NOT NULL REFERENCES tasks (id),
    number INTEGER NOT NULL,
    branch TEXT NOT NULL,
    commit_id TEXT NOT NULL,
    result TEXT NOT NULL,
    UNIQUE (task_id, number, branch, commit_id)
);

INSERT INTO turn_results
SELECT task_id, number, findings ->> '$.work.branch', findings ->> '$.work.commit', json_object(
    'branch', findings ->> '$.work.branch', 'commit', findings ->> '$.work.commit', 'merged', json_array())
FROM attempts WHERE findings ->> '$.work.commit' IS NOT NULL;

INSERT INTO marks VALUES ('folder-id', lower(hex(randomblob(4))));

-- Whether Coppice may still have refs of its own for the task.
ALTER TABLE tasks ADD COLUMN has_refs INTEGER NOT NULL DEFAULT 1;

CREATE INDEX tasks_with_refs ON tasks (standing) WHERE has_refs;

CREATE TABLE aside_refs (
    task_id INTEGER NOT NULL REFERENCES tasks (id),
    number INTEGER NOT NULL,
    ref TEXT NOT NULL,
    PRIMARY KEY (task_id, number, ref)
);

-- Until now only a warning named them.
INSERT OR IGNORE INTO aside_refs
SELECT task_id, number, substr(value, instr(value, 'refs/coppice/aside/'), 31)
FROM attempts, json_each(findings, '$.warnings') WHERE value GLOB '* kept as refs/coppice/aside/[0-9a-f]*';

-- An empty list in a request now overrides the template's, and the form stored one for every field left blank.
UPDATE schedules SET request = json_remove(request, '$.agents') WHERE request -> '$.agents' = '[]';

UPDATE schedules SET request = json_remove(request, '$.allow') WHERE request -> '$.allow' = '[]';

UPDATE schedules SET request = json_remove(request, '$.scripts') WHERE request -> '$.scripts' = '[]';
