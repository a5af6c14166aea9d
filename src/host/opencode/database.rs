//! OpenCode's SQLite database: where it is, which tables it has, and the queries on them.
//!
//! The database is only read, and OpenCode may be writing it meanwhile. It can hold many gigabytes, nearly all of them
//! messages, so messages are only ever fetched by session, through an index.

use std::path::{Path, PathBuf};
use std::time::Duration;

use percent_encoding::{NON_ALPHANUMERIC, percent_encode};
use rusqlite::{Connection, ErrorCode, OpenFlags, Row};

use crate::base::error::{Error, ErrorKind, Result};
use crate::markdown::read::timestamp::Timestamp;

/// Which of OpenCode's two sets of tables is meant. Version 2 copies the sessions of version 1 and keeps the old tables.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Schema {
    Version1,
    Version2,
}

impl Schema {
    fn session_table(self) -> &'static str {
        match self {
            Self::Version1 => "session",
            Self::Version2 => "session_v2",
        }
    }
}

/// A row of the table of sessions.
#[derive(Debug, Clone)]
pub struct SessionRow {
    pub id: String,
    pub parent: Option<String>,
    pub directory: String,
    pub title: Option<String>,
    /// The version of OpenCode that created it.
    pub version: String,
    pub created: Option<Timestamp>,
    pub updated: Option<Timestamp>,
}

impl SessionRow {
    const COLUMNS: &str = "id, parent_id, directory, title, version, time_created, time_updated";

    fn read(row: &Row<'_>) -> rusqlite::Result<Self> {
        Ok(Self {
            id: text(row, 0)?,
            parent: optional_text(row, 1)?,
            directory: text(row, 2)?,
            title: optional_text(row, 3)?,
            version: text(row, 4)?,
            created: Timestamp::from_millis(row.get(5)?),
            updated: Timestamp::from_millis(row.get(6)?),
        })
    }
}

/// A message as it is stored.
pub enum MessageRow {
    /// The JSON of the message, and that of each of its parts.
    Version1 { data: String, parts: Vec<String> },
    /// The message's type, and its JSON, which holds its parts.
    Version2 { kind: String, data: String },
}

/// The text in `column`. Bytes that are not UTF-8, as where OpenCode has cut a character in half, are replaced.
fn optional_text(row: &Row<'_>, column: usize) -> rusqlite::Result<Option<String>> {
    let bytes = row.get_ref(column)?.as_bytes_or_null()?;
    Ok(bytes.map(|bytes| encoding_rs::UTF_8.decode_without_bom_handling(bytes).0.into_owned()))
}

fn text(row: &Row<'_>, column: usize) -> rusqlite::Result<String> {
    Ok(optional_text(row, column)?.unwrap_or_default())
}

/// A read-only connection. All of its queries see the database as it was at the first of them.
pub struct Database {
    connection: Connection,
    path: PathBuf,
}

impl Database {
    pub fn open(path: &Path) -> Result<Self> {
        let connection = connect(path, "").or_else(|error| {
            // Even a reader creates two files beside the database, which it cannot do in a read-only folder. If they
            // are missing, no program has the database open, and it is safe to read it without them.
            let cannot_create =
                matches!(error.sqlite_error_code(), Some(ErrorCode::CannotOpen | ErrorCode::ReadOnly));
            if cannot_create && !write_ahead_log(path).exists() {
                connect(path, "?immutable=1")
            } else {
                Err(error)
            }
        });
        Ok(Self { connection: connection.map_err(|cause| unreadable(path, &cause))?, path: path.to_owned() })
    }

    /// The sets of tables that the database has. It is an error if it has others in their place, or newer ones.
    pub fn schemas(&self) -> Result<Vec<Schema>> {
        let tables =
            self.query("SELECT name FROM sqlite_schema WHERE type = 'table'", [], |row| text(row, 0))?;
        let mut schemas = vec![Schema::Version1, Schema::Version2];
        schemas.retain(|schema| tables.iter().any(|table| table == schema.session_table()));
        let is_newer = |table: &&String| {
            let number = table.strip_prefix("session_v").and_then(|number| number.parse::<u32>().ok());
            number > Some(2)
        };
        if let Some(table) = tables.iter().find(is_newer) {
            return Err(unknown_schema(&self.path, &format!("it has the table {table}")));
        }
        // A database that OpenCode is just creating has no table at all.
        if schemas.is_empty() && !tables.is_empty() {
            return Err(unknown_schema(&self.path, "it has no table session or session_v2"));
        }
        Ok(schemas)
    }

    /// Each session that is a child or has one.
    pub fn related_sessions(&self, schema: Schema) -> Result<Vec<SessionRow>> {
        let table = schema.session_table();
        let condition = format!("parent_id IS NOT NULL OR id IN (SELECT parent_id FROM {table})");
        self.query(
            &format!("SELECT {} FROM {table} WHERE {condition}", SessionRow::COLUMNS),
            [],
            SessionRow::read,
        )
    }

    /// The session `root`, if it exists, and all of its descendants, the oldest first.
    pub fn session_tree(&self, schema: Schema, root: &str) -> Result<Vec<SessionRow>> {
        let table = schema.session_table();
        let sql = format!(
            "WITH RECURSIVE tree(member) AS (SELECT ?1 UNION SELECT id FROM {table} JOIN tree ON parent_id = member)
             SELECT {} FROM tree CROSS JOIN {table} ON id = member ORDER BY time_created, id",
            SessionRow::COLUMNS
        );
        self.query(&sql, [root], SessionRow::read)
    }

    /// Calls `visit` with each message of `session`, in order. Only one message is in memory at a time.
    pub fn for_each_message(
        &self,
        schema: Schema,
        session: &str,
        mut visit: impl FnMut(MessageRow),
    ) -> Result<()> {
        let mut run = || -> rusqlite::Result<()> {
            match schema {
                Schema::Version1 => {
                    let mut messages = self.connection.prepare(
                        "SELECT id, data FROM message WHERE session_id = ?1 ORDER BY time_created, id",
                    )?;
                    let mut parts =
                        self.connection.prepare("SELECT data FROM part WHERE message_id = ?1 ORDER BY id")?;
                    let mut rows = messages.query([session])?;
                    while let Some(row) = rows.next()? {
                        let parts = parts.query_map([text(row, 0)?], |part| text(part, 0))?;
                        let parts = parts.collect::<rusqlite::Result<_>>()?;
                        visit(MessageRow::Version1 { data: text(row, 1)?, parts });
                    }
                }
                Schema::Version2 => {
                    let mut messages = self.connection.prepare(
                        "SELECT type, data FROM session_message WHERE session_id = ?1 ORDER BY seq",
                    )?;
                    let mut rows = messages.query([session])?;
                    while let Some(row) = rows.next()? {
                        visit(MessageRow::Version2 { kind: text(row, 0)?, data: text(row, 1)? });
                    }
                }
            }
            Ok(())
        };
        run().map_err(|cause| unreadable(&self.path, &cause))
    }

    fn query<T>(
        &self,
        sql: &str,
        parameters: impl rusqlite::Params,
        read: impl FnMut(&Row<'_>) -> rusqlite::Result<T>,
    ) -> Result<Vec<T>> {
        let run = || -> rusqlite::Result<Vec<T>> {
            self.connection.prepare(sql)?.query_map(parameters, read)?.collect()
        };
        run().map_err(|cause| unreadable(&self.path, &cause))
    }
}

/// Opens the database at `path` with the URI parameters `options`, and begins the one transaction in which it is read.
fn connect(path: &Path, options: &str) -> rusqlite::Result<Connection> {
    let uri =
        format!("file:{}{options}", percent_encode(path.as_os_str().as_encoded_bytes(), NON_ALPHANUMERIC));
    let connection =
        Connection::open_with_flags(uri, OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI)?;
    connection.busy_timeout(Duration::from_secs(5))?;
    connection.execute_batch("BEGIN")?;
    // SQLite touches no file until the first query, so make one now to learn whether it can.
    connection.query_row("SELECT count(*) FROM sqlite_schema", [], |_| Ok(()))?;
    Ok(connection)
}

/// The file in which SQLite keeps the latest changes to the database at `path`.
pub fn write_ahead_log(path: &Path) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push("-wal");
    name.into()
}

fn unreadable(path: &Path, cause: &rusqlite::Error) -> Error {
    // The whole message of this variant repeats the query.
    let cause = match cause {
        rusqlite::Error::SqlInputError { msg, .. } => msg.clone(),
        other => other.to_string(),
    };
    if cause.starts_with("no such ") {
        return unknown_schema(path, &cause);
    }
    Error::new(ErrorKind::Io, format!("cannot read OpenCode's database: {cause}")).in_file(path)
}

fn unknown_schema(path: &Path, difference: &str) -> Error {
    Error::usage(format!("famfile does not know the schema of this OpenCode database: {difference}"))
        .in_file(path)
        .hint("upgrade famfile, or name only the other hosts to `famfile import`")
}
