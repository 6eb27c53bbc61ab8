-- `documents`, `analyses` and `corrections` are the data. Every other table is derived from them.
CREATE TABLE documents (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    key TEXT UNIQUE, fingerprint TEXT, name TEXT, title TEXT, date TEXT, url TEXT, model TEXT, words INTEGER, fields TEXT
);
CREATE INDEX documents_by_fingerprint ON documents (fingerprint);
CREATE INDEX documents_by_name ON documents (name);
CREATE INDEX documents_by_date ON documents (date, words);

-- The model's output as a JSON Lines record, compressed with Zstandard. No correction changes it.
CREATE TABLE analyses (document INTEGER PRIMARY KEY REFERENCES documents (id), record BLOB);

CREATE TABLE corrections (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    action TEXT, created TEXT, subject TEXT, value TEXT, row_id TEXT, change TEXT
);
CREATE TABLE corrected_documents (
    key TEXT, correction INTEGER REFERENCES corrections (id), PRIMARY KEY (key, correction)
) WITHOUT ROWID;

-- `names` is a JSON list of [name id, start, end], so that the full-text index finds a name by its id.
CREATE TABLE sentences (
    id INTEGER PRIMARY KEY, document INTEGER REFERENCES documents (id), date TEXT,
    start INTEGER, "end" INTEGER, page INTEGER, language TEXT, text TEXT, names TEXT
);
CREATE INDEX sentences_by_document ON sentences (document);
CREATE INDEX sentences_by_date ON sentences (date DESC, document DESC);

-- `rank` is 0 for a row that answers leave out. `last_day` ends in `~`, which sorts after every day of its month or year.
CREATE TABLE events (
    id INTEGER PRIMARY KEY, document INTEGER REFERENCES documents (id), sentence INTEGER REFERENCES sentences (id),
    rank INTEGER, category TEXT, day TEXT, last_day TEXT, status TEXT, parties TEXT, roles TEXT,
    event_id TEXT, start INTEGER, "end" INTEGER, verb TEXT, lemma TEXT, factuality TEXT, event_type TEXT, score REAL,
    who TEXT, whom TEXT, said_by TEXT, "when" TEXT, "where" TEXT, clause TEXT, sense TEXT, negated INTEGER, modal TEXT,
    arg0 TEXT, arg1 TEXT, arg2 TEXT, arg3 TEXT, arg4 TEXT, time TEXT, place TEXT, manner TEXT, cause TEXT, purpose TEXT,
    other TEXT, predicate TEXT, who_type TEXT, whom_type TEXT, tense TEXT, page INTEGER
);
CREATE INDEX events_by_document ON events (document);
CREATE INDEX events_by_sentence ON events (sentence, factuality, event_type, day, last_day, score, verb, lemma);
CREATE INDEX events_by_category ON events (category, rank, day) WHERE category IS NOT NULL;

-- `part` is who, whom, said_by, where, criticised, or author (of a pledge or denial).
CREATE TABLE participants (
    name INTEGER REFERENCES names (id), part TEXT, event INTEGER REFERENCES events (id), PRIMARY KEY (name, part, event)
) WITHOUT ROWID;
CREATE INDEX participants_by_event ON participants (event);

CREATE TABLE quotes (
    id INTEGER PRIMARY KEY, document INTEGER REFERENCES documents (id), sentence INTEGER REFERENCES sentences (id),
    day TEXT, status TEXT, parties TEXT, quote_id TEXT, start INTEGER, "end" INTEGER, said_by TEXT, said_by_type TEXT,
    direct INTEGER, score REAL, page INTEGER, quote TEXT
);
CREATE INDEX quotes_by_document ON quotes (document);

-- `kind` is `claim` for a sentence that attributes a verb to a speaker outside their quotations, with that `event_id` as
-- `row_id`. It is `fragment` for a quotation in such a sentence, and `quote` for any other that no quotation contains.
CREATE TABLE statements (
    id INTEGER PRIMARY KEY, document INTEGER REFERENCES documents (id), rank INTEGER, day TEXT, kind TEXT,
    status TEXT, parties TEXT, row_id TEXT, start INTEGER, "end" INTEGER, direct INTEGER, score REAL, text TEXT, names TEXT
);
CREATE INDEX statements_by_document ON statements (document);
CREATE TABLE speakers (
    name INTEGER REFERENCES names (id), statement INTEGER REFERENCES statements (id), PRIMARY KEY (name, statement)
) WITHOUT ROWID;
CREATE INDEX speakers_by_statement ON speakers (statement);

-- Searches expand a word to the other forms of its lemmas. Both are folded.
CREATE TABLE lemmas (form TEXT, lemma TEXT, count INTEGER, PRIMARY KEY (form, lemma)) WITHOUT ROWID;
CREATE INDEX lemmas_by_lemma ON lemmas (lemma);

CREATE VIRTUAL TABLE sentences_fts USING fts5 (text, names, content="sentences", tokenize="unicode61 remove_diacritics 2");
CREATE VIRTUAL TABLE statements_fts USING fts5 (text, names, content="statements", tokenize="unicode61 remove_diacritics 2");
CREATE VIRTUAL TABLE entities_fts USING fts5 (names, tokenize="unicode61 remove_diacritics 2");
CREATE INDEX entities_by_mentions ON entities (mentions, type);
CREATE INDEX entities_by_quotes ON entities (quotes, type);
