-- A name with an office: the unit of entity resolution. Rows of events refer to it, so a merge changes only `entity`.
-- `key_id` is the id that `key` has with no office, and that its entity has unless it joins another.
CREATE TABLE names (
    id INTEGER PRIMARY KEY, key TEXT, office TEXT, key_id INTEGER, type TEXT, documents INTEGER, entity INTEGER
);
CREATE INDEX names_by_key_id ON names (key_id);
CREATE INDEX names_by_key ON names (key);
CREATE INDEX names_by_entity ON names (entity);

CREATE TABLE appearances (
    name INTEGER, document INTEGER, date TEXT, spelling TEXT, type TEXT, description TEXT, aliases TEXT,
    mentions INTEGER, events INTEGER, quotes INTEGER,
    PRIMARY KEY (name, document)
) WITHOUT ROWID;
CREATE INDEX appearances_by_document ON appearances (document);

-- `key` may shorten `name`, and `documents` give both for one entity.
CREATE TABLE short_forms (key TEXT, name INTEGER, documents INTEGER, PRIMARY KEY (key, name)) WITHOUT ROWID;
CREATE INDEX short_forms_by_name ON short_forms (name);

-- What a user decided: the entity of a name, and the name of an entity.
CREATE TABLE pins (key TEXT, office TEXT, entity INTEGER, PRIMARY KEY (key, office)) WITHOUT ROWID;
CREATE TABLE labels (entity INTEGER PRIMARY KEY, name TEXT);

CREATE TABLE entities (
    id INTEGER PRIMARY KEY, name TEXT, type TEXT, description TEXT, aliases TEXT,
    mentions INTEGER, events INTEGER, quotes INTEGER, documents INTEGER, first_date TEXT, last_date TEXT
);
