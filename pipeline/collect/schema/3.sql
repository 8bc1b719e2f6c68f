-- What a choice may be is now for the key's question to say. SQLite cannot drop a check in place.
DROP VIEW latest_answers;
ALTER TABLE answers RENAME TO checked_answers;
CREATE TABLE answers (
    id INTEGER PRIMARY KEY,
    place INTEGER NOT NULL REFERENCES places (id),
    trial TEXT NOT NULL,
    choice TEXT NOT NULL,
    -- Missing where a timed trial was interrupted.
    seconds REAL,
    plays INTEGER NOT NULL,
    answered_at TEXT NOT NULL,
    received_at TEXT NOT NULL,
    chosen_at INTEGER NOT NULL DEFAULT 0,
    UNIQUE (place, trial, choice, seconds, answered_at)
);
INSERT INTO answers SELECT * FROM checked_answers;
DROP TABLE checked_answers;
CREATE INDEX by_choice ON answers (place, trial, chosen_at, id);
CREATE VIEW latest_answers AS
SELECT * FROM answers AS answer
WHERE id = (
    SELECT id FROM answers WHERE place = answer.place AND trial = answer.trial
    ORDER BY chosen_at DESC, id DESC LIMIT 1
);

-- Version 1 did not note the terms that corpus.toml gave. A key's first snapshot was taken with them.
UPDATE snapshots SET snapshot = json_set(snapshot, '$.configured', json((
    SELECT json_object(
        'consent', coalesce(json_extract(first.snapshot, '$.consent'), ''),
        'completion_code', coalesce(json_extract(first.snapshot, '$.completion_code'), ''),
        'return_url', coalesce(json_extract(first.snapshot, '$.return_url'), '')
    ) FROM snapshots AS first WHERE first.key = snapshots.key ORDER BY first.id LIMIT 1
))) WHERE json_extract(snapshot, '$.configured') IS NULL;

-- Several people can now hold one judge's trials.
DROP INDEX one_holder;
CREATE UNIQUE INDEX one_invitation ON places (key, judge)
WHERE released_at IS NULL AND participant IS NULL AND started_at IS NULL;
-- Of those, one counts: whoever has come furthest, and got there first.
CREATE VIEW counted_places AS
SELECT place FROM (
    SELECT place, row_number() OVER (
        PARTITION BY key, judge ORDER BY count(*) DESC, max(first_save)
    ) AS standing
    FROM (SELECT place, min(id) AS first_save FROM answers GROUP BY place, trial)
    JOIN places ON places.id = place WHERE released_at IS NULL GROUP BY place
) WHERE standing = 1;
