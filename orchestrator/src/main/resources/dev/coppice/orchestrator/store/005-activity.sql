CREATE INDEX attempts_by_ending ON attempts (ended_at);

CREATE INDEX attempts_failed ON attempts (ended_at)
    WHERE state IN ('failed', 'check_failed', 'timed_out', 'over_budget', 'interrupted');

CREATE INDEX attempts_by_size ON attempts (bytes) WHERE bytes IS NOT NULL;
