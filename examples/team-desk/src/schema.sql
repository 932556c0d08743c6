PRAGMA journal_mode = WAL;

CREATE TABLE IF NOT EXISTS messages (
    id INTEGER PRIMARY KEY,
    author TEXT NOT NULL,
    content TEXT NOT NULL,
    reply_to INTEGER REFERENCES messages,
    -- A JSON list.
    agent_ids TEXT NOT NULL DEFAULT '[]',
    idempotency_key TEXT,
    UNIQUE (author, idempotency_key)
);

CREATE TABLE IF NOT EXISTS tasks (
    id INTEGER PRIMARY KEY,
    title TEXT NOT NULL,
    status TEXT NOT NULL,
    owner TEXT
);

-- AUTOINCREMENT, so that a removed schedule's id never names another.
CREATE TABLE IF NOT EXISTS schedules (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    reminder TEXT NOT NULL,
    -- JSON.
    trigger TEXT NOT NULL,
    -- Unix milliseconds; null once it will not fire again.
    next_run INTEGER,
    paused INTEGER NOT NULL DEFAULT 0
);

CREATE TABLE IF NOT EXISTS documents (name TEXT PRIMARY KEY, content TEXT NOT NULL);

-- Each note is in both, under one rowid.
CREATE VIRTUAL TABLE IF NOT EXISTS note_words USING fts5(title, body, tokenize = 'porter unicode61');
CREATE VIRTUAL TABLE IF NOT EXISTS note_fragments USING fts5(title, body, tokenize = 'trigram');
