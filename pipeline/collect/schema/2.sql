-- Saves can arrive late, so the last choice goes by when it was made: milliseconds since 1970, on
-- the server's clock. Earlier answers keep the order in which they came.
ALTER TABLE answers ADD COLUMN chosen_at INTEGER NOT NULL DEFAULT 0;
CREATE INDEX by_choice ON answers (place, trial, chosen_at, id);
DROP VIEW latest_answers;
CREATE VIEW latest_answers AS
SELECT * FROM answers AS answer
WHERE id = (
    SELECT id FROM answers WHERE place = answer.place AND trial = answer.trial
    ORDER BY chosen_at DESC, id DESC LIMIT 1
);

-- The same for each reply in `about`, by question.
ALTER TABLE places ADD COLUMN about_times TEXT NOT NULL DEFAULT '{}';
-- The last time that the page was opened, or saved something.
ALTER TABLE places ADD COLUMN active_at TEXT;
UPDATE places SET active_at =
    coalesce((SELECT max(received_at) FROM answers WHERE place = places.id), started_at);
-- Whether it was released for want of activity, rather than by the researcher.
ALTER TABLE places ADD COLUMN timed_out INTEGER NOT NULL DEFAULT 0;
-- The completion code that this person was first shown.
ALTER TABLE places ADD COLUMN code TEXT;
-- Its private link, which closed when someone took the place by the open link.
ALTER TABLE places ADD COLUMN former_token TEXT;
CREATE INDEX by_former_token ON places (former_token);
