BEGIN TRANSACTION;
CREATE TABLE answers (
    id INTEGER PRIMARY KEY,
    place INTEGER NOT NULL REFERENCES places (id),
    trial TEXT NOT NULL,
    choice TEXT NOT NULL CHECK (choice IN ('1', '2', 'equal')),
    seconds REAL NOT NULL,
    plays INTEGER NOT NULL,
    -- By the judge's clock, and by the server's.
    answered_at TEXT NOT NULL,
    received_at TEXT NOT NULL, chosen_at INTEGER NOT NULL DEFAULT 0,
    -- A request that is sent again adds nothing.
    UNIQUE (place, trial, choice, seconds, answered_at)
);
INSERT INTO "answers" VALUES(1,5,'tbad152fa63cd','2',2.0,1,'2026-01-01T10:00:01.000Z','2026-12-25T17:52:33.065Z',1798221153064);
INSERT INTO "answers" VALUES(2,5,'t84f65be4a6cd','2',2.0,1,'2026-01-01T10:00:01.000Z','2026-12-25T17:52:33.066Z',1798221153064);
INSERT INTO "answers" VALUES(3,5,'tc2a4f22f9837','1',2.0,1,'2026-01-01T10:00:01.000Z','2026-12-25T17:52:33.067Z',1798221153064);
INSERT INTO "answers" VALUES(4,5,'t50a792a761fc','2',2.0,1,'2026-01-01T10:00:01.000Z','2026-12-25T17:52:33.072Z',1798221153064);
INSERT INTO "answers" VALUES(5,5,'t50a792a761fc','equal',1.0,1,'2026-01-01T11:00:00.000Z','2026-12-25T17:52:33.074Z',1798221148064);
INSERT INTO "answers" VALUES(6,2,'t8cbb3b43abef','2',2.0,1,'2026-01-01T10:00:01.000Z','2026-12-25T17:52:33.082Z',1798221153080);
INSERT INTO "answers" VALUES(7,2,'t053cec6bc0ac','1',2.0,1,'2026-01-01T10:00:01.000Z','2026-12-25T17:52:33.087Z',1798221153080);
INSERT INTO "answers" VALUES(8,2,'t443e330b75ca','1',2.0,1,'2026-01-01T10:00:01.000Z','2026-12-25T17:52:33.088Z',1798221153080);
INSERT INTO "answers" VALUES(9,2,'tba0fcaa46e5d','1',2.0,1,'2026-01-01T10:00:01.000Z','2026-12-25T17:52:33.090Z',1798221153080);
INSERT INTO "answers" VALUES(10,2,'tba0fcaa46e5d','equal',1.0,1,'2026-01-01T11:00:00.000Z','2026-12-25T17:52:33.095Z',1798221148080);
INSERT INTO "answers" VALUES(11,3,'t6e017730bc79','2',2.0,1,'2026-01-01T10:00:01.000Z','2026-12-25T17:52:33.100Z',1798221153099);
INSERT INTO "answers" VALUES(12,3,'t96359c77bd40','2',2.0,1,'2026-01-01T10:00:01.000Z','2026-12-25T17:52:33.101Z',1798221153099);
INSERT INTO "answers" VALUES(13,3,'t2cc45fbf9f8f','2',2.0,1,'2026-01-01T10:00:01.000Z','2026-12-25T17:52:33.108Z',1798221153099);
INSERT INTO "answers" VALUES(14,3,'t7d3a34d68b78','2',2.0,1,'2026-01-01T10:00:01.000Z','2026-12-25T17:52:33.109Z',1798221153099);
INSERT INTO "answers" VALUES(15,3,'t7d3a34d68b78','equal',1.0,1,'2026-01-01T11:00:00.000Z','2026-12-25T17:52:33.110Z',1798221148099);
INSERT INTO "answers" VALUES(16,4,'te8a3eaa5f245','1',2.0,1,'2026-01-01T10:00:01.000Z','2026-12-25T17:52:33.115Z',1798221153113);
INSERT INTO "answers" VALUES(17,4,'t97c0649dee02','1',2.0,1,'2026-01-01T10:00:01.000Z','2026-12-25T17:52:33.116Z',1798221153113);
INSERT INTO "answers" VALUES(18,4,'tb5523a788776','1',2.0,1,'2026-01-01T10:00:01.000Z','2026-12-25T17:52:33.117Z',1798221153113);
INSERT INTO "answers" VALUES(19,4,'t5a32b38e6725','1',2.0,1,'2026-01-01T10:00:01.000Z','2026-12-25T17:52:33.118Z',1798221153113);
INSERT INTO "answers" VALUES(20,4,'t5a32b38e6725','equal',1.0,1,'2026-01-01T11:00:00.000Z','2026-12-25T17:52:33.119Z',1798221148113);
CREATE TABLE links (
    name TEXT PRIMARY KEY,
    token TEXT NOT NULL
);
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
, about_times TEXT NOT NULL DEFAULT '{}', active_at TEXT, timed_out INTEGER NOT NULL DEFAULT 0, code TEXT, former_token TEXT);
INSERT INTO "places" VALUES(1,'k0831605468','judge01','da038bde9477b962c08e47c51f617c0a','gone','2026-12-25T17:52:33.056Z','Agree?','{}','2026-12-25T17:52:33.058Z','{}','2026-12-25T17:52:33.056Z',1,NULL,'c1f2a2131bb2d075ff3bcef73c131ab2');
INSERT INTO "places" VALUES(2,'k0831605468','judge02','f9ea927a756051db15da640e24916f9c','p2','2026-12-25T17:52:33.076Z','Agree?','{"Language": "Welsh"}',NULL,'{"Language": 1798221153080}','2026-12-25T17:52:33.096Z',0,NULL,'aa592fe2ec1ee07182d37ff3ca894e7c');
INSERT INTO "places" VALUES(3,'k0831605468','judge03','e16a9b487f26352e9946010170d25f8c','p3','2026-12-25T17:52:33.097Z','Agree?','{"Language": "Welsh"}',NULL,'{"Language": 1798221153099}','2026-12-25T17:52:33.110Z',0,NULL,'1f1d7a049768e26415a22541d975507e');
INSERT INTO "places" VALUES(4,'k0831605468','judge04','043dffe62ca83399696bb36a810a7699','p4','2026-12-25T17:52:33.112Z','Agree?','{"Language": "Welsh"}',NULL,'{"Language": 1798221153113}','2026-12-25T17:52:33.119Z',0,NULL,'07c8ba0a077ee803f185109b634942ed');
INSERT INTO "places" VALUES(5,'k0831605468','judge01','727b02396919cc96124039e7dcec1161','p1','2026-12-25T17:52:33.063Z','Agree?','{"Language": "Welsh"}',NULL,'{"Language": 1798221153064}','2026-12-25T17:52:33.075Z',0,NULL,'b3698fb311b0bb4bc8aa045dd9b15e3c');
CREATE TABLE snapshots (
    id INTEGER PRIMARY KEY,
    key TEXT NOT NULL,
    snapshot TEXT NOT NULL
);
INSERT INTO "snapshots" VALUES(1,'k0831605468','{"key":"k0831605468","bundles":{"judge01":{"trials":["tbad152fa63cd","t84f65be4a6cd","tc2a4f22f9837","t50a792a761fc"],"page":{"name":"page.html","size":0},"media":{}},"judge02":{"trials":["t8cbb3b43abef","t053cec6bc0ac","t443e330b75ca","tba0fcaa46e5d"],"page":{"name":"page.html","size":0},"media":{}},"judge03":{"trials":["t6e017730bc79","t96359c77bd40","t2cc45fbf9f8f","t7d3a34d68b78"],"page":{"name":"page.html","size":0},"media":{}},"judge04":{"trials":["te8a3eaa5f245","t97c0649dee02","tb5523a788776","t5a32b38e6725"],"page":{"name":"page.html","size":0},"media":{}}},"consent":"Agree?","completion_code":"C1","return_url":"https://back.invalid/","configured":{}}');
CREATE UNIQUE INDEX one_holder ON places (key, judge) WHERE released_at IS NULL;
CREATE UNIQUE INDEX one_place_each ON places (key, participant);
CREATE INDEX by_choice ON answers (place, trial, chosen_at, id);
CREATE VIEW latest_answers AS
SELECT * FROM answers AS answer
WHERE id = (
    SELECT id FROM answers WHERE place = answer.place AND trial = answer.trial
    ORDER BY chosen_at DESC, id DESC LIMIT 1
);
CREATE INDEX by_former_token ON places (former_token);
COMMIT;
PRAGMA user_version = 2;
