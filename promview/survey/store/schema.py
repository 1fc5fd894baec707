"""The survey file's tables, as the steps from nothing to each format.

A new file takes every step, and an old one those that it lacks. A released step never changes.
"""

_FORMAT_1 = """
CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;
CREATE TABLE classes (
    id TEXT PRIMARY KEY, name TEXT NOT NULL, colour TEXT, key TEXT,
    scientific_name TEXT NOT NULL, by_person INTEGER NOT NULL
);
CREATE TABLE runs (id TEXT PRIMARY KEY, choice TEXT NOT NULL, card TEXT NOT NULL,
    classes TEXT NOT NULL);
CREATE TABLE photos (
    id TEXT PRIMARY KEY, position INTEGER NOT NULL UNIQUE, path TEXT NOT NULL,
    sha256 TEXT, bytes INTEGER, modified_ns INTEGER,
    width INTEGER, height INTEGER, captured_at TEXT, latitude REAL, longitude REAL,
    map TEXT, coverage BLOB, file TEXT NOT NULL DEFAULT 'present',
    run TEXT, tried_run TEXT, error TEXT, strangeness REAL,
    -- The rest is derived from the result and the log.
    status TEXT NOT NULL DEFAULT 'uncounted', excluded TEXT, count INTEGER NOT NULL DEFAULT 0,
    open INTEGER NOT NULL DEFAULT 0, settled INTEGER NOT NULL DEFAULT 0,
    unsure INTEGER NOT NULL DEFAULT 0, masses TEXT, stale INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX stale_photos ON photos (position) WHERE stale;
CREATE INDEX photos_by_run ON photos (tried_run);
CREATE TABLE results (
    photo TEXT NOT NULL, run TEXT NOT NULL, masses TEXT NOT NULL,
    proposal BLOB NOT NULL, density BLOB NOT NULL, PRIMARY KEY (photo, run)
);
CREATE TABLE overlaps (
    first TEXT NOT NULL, second TEXT NOT NULL, matrix TEXT NOT NULL, PRIMARY KEY (first, second)
);
CREATE TABLE log (
    position INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, step TEXT NOT NULL, at TEXT NOT NULL,
    who TEXT NOT NULL, action TEXT NOT NULL, photo TEXT, body TEXT NOT NULL,
    previous TEXT NOT NULL, hash TEXT NOT NULL
);
CREATE INDEX log_by_photo ON log (photo, action);
CREATE INDEX log_by_action ON log (action);
CREATE INDEX log_by_step ON log (step);
CREATE TRIGGER log_is_not_rewritten BEFORE UPDATE ON log
    BEGIN SELECT RAISE(ABORT, 'the log is append-only'); END;
CREATE TRIGGER log_is_not_cut BEFORE DELETE ON log
    BEGIN SELECT RAISE(ABORT, 'the log is append-only'); END;
CREATE TRIGGER results_are_not_rewritten BEFORE UPDATE ON results
    BEGIN SELECT RAISE(ABORT, 'a model run is immutable'); END;

-- The tables below are derived, and kept so that no action costs more in a larger survey.
CREATE TABLE steps (position INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, state TEXT NOT NULL);
CREATE INDEX steps_by_state ON steps (state, position);
CREATE TABLE queue (
    photo TEXT NOT NULL, region TEXT NOT NULL, state TEXT NOT NULL, priority REAL NOT NULL,
    PRIMARY KEY (photo, region)
) WITHOUT ROWID;
CREATE INDEX queue_by_priority ON queue (state, priority DESC);
CREATE TABLE tallies (
    photo TEXT NOT NULL, class TEXT NOT NULL, count INTEGER, model_count INTEGER,
    added INTEGER, removed INTEGER, relabelled_in INTEGER, relabelled_out INTEGER,
    confirmed INTEGER, raw REAL, filtered REAL, contested_open INTEGER,
    more REAL, fewer REAL, ground REAL, unsure INTEGER, model_more REAL, model_fewer REAL,
    PRIMARY KEY (photo, class)
) WITHOUT ROWID;
CREATE TABLE digests (
    photo TEXT PRIMARY KEY, scope TEXT NOT NULL, classes TEXT NOT NULL, cells BLOB NOT NULL,
    corrections TEXT NOT NULL, contests TEXT NOT NULL
);
CREATE TABLE waiting_dots (
    photo TEXT NOT NULL, class TEXT NOT NULL, dots INTEGER NOT NULL, contest REAL NOT NULL,
    PRIMARY KEY (photo, class)
) WITHOUT ROWID;
CREATE INDEX waiting_by_contest ON waiting_dots (class, contest DESC, photo, dots);
CREATE TABLE totals (class TEXT PRIMARY KEY, count INTEGER, model_count INTEGER, photos INTEGER);
CREATE TRIGGER tally_added AFTER INSERT ON tallies BEGIN
    INSERT INTO totals VALUES (new.class, new.count, new.model_count, 1) ON CONFLICT DO UPDATE
    SET count = count + new.count, model_count = model_count + new.model_count, photos = photos + 1;
END;
CREATE TRIGGER tally_removed AFTER DELETE ON tallies BEGIN
    UPDATE totals SET count = count - old.count, model_count = model_count - old.model_count,
    photos = photos - 1 WHERE class = old.class;
END;
CREATE TABLE progress (open INTEGER, settled INTEGER, unsure INTEGER);
INSERT INTO progress VALUES (0, 0, 0);
CREATE TRIGGER progress_made AFTER UPDATE OF open, settled, unsure ON photos BEGIN
    UPDATE progress SET open = open + new.open - old.open,
    settled = settled + new.settled - old.settled, unsure = unsure + new.unsure - old.unsure;
END;
"""

_FORMAT_2 = """
-- REPLACE deletes the old row without setting off a DELETE trigger.
CREATE TRIGGER log_is_not_replaced BEFORE INSERT ON log
    WHEN EXISTS (SELECT 1 FROM log WHERE id = new.id OR position = new.position)
    BEGIN SELECT RAISE(ABORT, 'the log is append-only'); END;
CREATE TRIGGER results_are_not_replaced BEFORE INSERT ON results
    WHEN EXISTS (SELECT 1 FROM results WHERE photo = new.photo AND run = new.run)
    OR EXISTS (SELECT 1 FROM results WHERE rowid = new.rowid)
    BEGIN SELECT RAISE(ABORT, 'a model run is immutable'); END;
CREATE TRIGGER results_in_use_stay BEFORE DELETE ON results
    WHEN EXISTS (SELECT 1 FROM photos WHERE id = old.photo AND run = old.run)
    BEGIN SELECT RAISE(ABORT, 'a model run is immutable'); END;

-- The classes that existed at each review whose entry, being of format 1, does not name them.
CREATE TABLE review_classes (entry TEXT PRIMARY KEY, classes TEXT NOT NULL) WITHOUT ROWID;

ALTER TABLE photos ADD COLUMN thumbnail BLOB;
ALTER TABLE photos ADD COLUMN sidecars TEXT;
CREATE INDEX photos_by_content ON photos (sha256);
-- Where one picture is in several encodings: the checksum of one of them, the same for all.
CREATE TABLE pictures (sha256 TEXT PRIMARY KEY, picture TEXT NOT NULL);
CREATE INDEX files_by_picture ON pictures (picture);
ALTER TABLE tallies ADD COLUMN vouched INTEGER NOT NULL DEFAULT 0;
UPDATE photos SET stale = 1;

-- Both belong to the result that stands for a photo, and go when it does.
CREATE TABLE candidates (photo TEXT PRIMARY KEY, packed BLOB NOT NULL);
CREATE TABLE refits (photo TEXT PRIMARY KEY, lesson TEXT NOT NULL, packed BLOB NOT NULL);
ALTER TABLE tallies ADD COLUMN learnt INTEGER NOT NULL DEFAULT 0;
INSERT INTO settings SELECT 'older than learning', 'true' FROM runs LIMIT 1;
CREATE TRIGGER result_changed AFTER UPDATE OF run ON photos WHEN new.run IS NOT old.run BEGIN
    DELETE FROM candidates WHERE photo = old.id;
    DELETE FROM refits WHERE photo = old.id;
END;

DROP TABLE overlaps;
DELETE FROM settings WHERE name = 'overlaps searched';
CREATE TABLE footprints (
    photo TEXT PRIMARY KEY, flight TEXT NOT NULL, west REAL, south REAL, east REAL, north REAL,
    placed_by TEXT NOT NULL, on_earth INTEGER NOT NULL, stage INTEGER NOT NULL DEFAULT 1,
    share BLOB, claim BLOB, ground BLOB, dots BLOB, hidden BLOB, pose BLOB NOT NULL
);
CREATE INDEX footprints_by_place ON footprints (flight, west, east, south, north);
CREATE INDEX footprints_waiting ON footprints (stage, west) WHERE stage > 0;
CREATE TRIGGER picture_changed AFTER UPDATE OF sha256 ON photos WHEN new.sha256 IS NULL BEGIN
    DELETE FROM settings
    WHERE name = 'placed' AND EXISTS (SELECT 1 FROM footprints WHERE photo = old.id);
    UPDATE footprints SET stage = 1
    WHERE flight = (SELECT flight FROM footprints WHERE photo = old.id);
    DELETE FROM footprints WHERE photo = old.id;
END;
"""

FORMATS = (_FORMAT_1, _FORMAT_2)
