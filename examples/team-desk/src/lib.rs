//! A team's desk as tools: messages, tasks, schedules, notes and documents, on SQLite.

mod blocks;
mod desk;
mod documents;
mod duplicates;
mod knowledge;
mod messages;
mod schedules;
mod stand_up;
mod tasks;

pub use desk::Desk;

toolspec::mcp_tools_section!();
