//! Shapes for their readers: clients, the lock file, and a model that reads words and examples.

mod example;
mod publish;
mod words;
