-- What is served, as JSON. The last row is in force; its files are in the folder hosted/.
CREATE TABLE snapshots (
    id INTEGER PRIMARY KEY,
    key TEXT NOT NULL,
    snapshot TEXT NOT NULL
);

-- The researcher's link and the open link.
CREATE TABLE links (
    name TEXT PRIMARY KEY,
    token TEXT NOT NULL
);

-- One person's hold on one judge's trials. Releasing it adds a new row for the next person.
CREATE TABLE places (
    id INTEGER PRIMARY KEY,
    key TEXT NOT NULL,
    judge TEXT NOT NULL,
    token TEXT NOT NULL UNIQUE,
    participant TEXT,
    started_at TEXT,
    -- The text that was agreed to at started_at, if there was one.
    consent TEXT,
    about TEXT NOT NULL DEFAULT '{}',
    released_at TEXT
);
CREATE UNIQUE INDEX one_holder ON places (key, judge) WHERE released_at IS NULL;
CREATE UNIQUE INDEX one_place_each ON places (key, participant);

-- Only ever added to. The last row of a trial is its answer, and the rest are its history.
CREATE TABLE answers (
    id INTEGER PRIMARY KEY,
    place INTEGER NOT NULL REFERENCES places (id),
    trial TEXT NOT NULL,
    choice TEXT NOT NULL CHECK (choice IN ('1', '2', 'equal')),
    seconds REAL NOT NULL,
    plays INTEGER NOT NULL,
    -- By the judge's clock, and by the server's.
    answered_at TEXT NOT NULL,
    received_at TEXT NOT NULL,
    -- A request that is sent again adds nothing.
    UNIQUE (place, trial, choice, seconds, answered_at)
);

CREATE VIEW latest_answers AS
SELECT * FROM answers AS answer
WHERE id = (SELECT max(id) FROM answers WHERE place = answer.place AND trial = answer.trial);
