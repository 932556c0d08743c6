//! The generated crates, and cargo.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;

use anyhow::{Result, ensure};
use serde_json::Value;

use crate::source;

#[derive(Clone, Copy, PartialEq)]
pub enum Peer {
    Toolspec,
    Rmcp,
    TowerMcp,
}

impl Peer {
    pub const ALL: [Self; 3] = [Self::Toolspec, Self::Rmcp, Self::TowerMcp];

    pub fn name(self) -> &'static str {
        match self {
            Self::Toolspec => "toolspec",
            Self::Rmcp => "rmcp",
            Self::TowerMcp => "tower-mcp",
        }
    }

    /// The dependency with its default features and what stdio needs, and the features for HTTP.
    fn dependency(self) -> (String, &'static str) {
        match self {
            Self::Toolspec => (
                format!("toolspec = {{ path = {:?} }}", root().join("runtime")),
                r#""toolspec/http", "toolspec/webhook""#,
            ),
            Self::Rmcp => (
                r#"rmcp = { version = "3.17", features = ["transport-io"] }"#.into(),
                r#""dep:axum", "rmcp/transport-streamable-http-server""#,
            ),
            Self::TowerMcp => (
                r#"tower-mcp = { version = "0.25", features = ["macros"] }"#.into(),
                r#""dep:axum", "tower-mcp/http", "tower-mcp/stateless""#,
            ),
        }
    }
}

pub struct Project {
    pub source: String,
    name: String,
    folder: PathBuf,
    pub target: PathBuf,
}

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("benches/ is in the repository")
}

impl Project {
    pub fn for_each_peer(purpose: &str, tools: &[Value], with_http: bool) -> Result<Vec<Self>> {
        Peer::ALL
            .into_iter()
            .map(|peer| Self::new(&format!("{purpose}{}", tools.len()), peer, source::program(peer, tools), with_http))
            .collect()
    }

    pub fn new(purpose: &str, peer: Peer, source: String, with_http: bool) -> Result<Self> {
        let (name, home) = (format!("{purpose}-{}", peer.name()), root().join("target/bench"));
        let project = Self { folder: home.join(&name), target: home.join("target"), name, source };
        let ((dependency, http), default) = (peer.dependency(), if with_http { "\"http\"" } else { "" });
        let manifest = format!(
            "[package]\nname = {:?}\nedition = \"2024\"\n[workspace]\n[features]\ndefault = [{default}]\nhttp = [{http}]\n[dependencies]\n{dependency}\n{}",
            project.name,
            include_str!("../templates/dependencies.toml"),
        );
        fs::create_dir_all(project.folder.join("src"))?;
        project.write("Cargo.toml", &manifest)?;
        project.write("src/main.rs", &project.source)?;
        if !project.folder.join("Cargo.lock").exists() {
            fs::copy(root().join("Cargo.lock"), project.folder.join("Cargo.lock"))?;
        }
        Ok(project)
    }

    /// An unchanged file keeps its time, so that cargo does not rebuild it.
    pub fn write(&self, file: &str, content: &str) -> Result<()> {
        let path = self.folder.join(file);
        if fs::read_to_string(&path).ok().as_deref() != Some(content) {
            fs::write(path, content)?;
        }
        Ok(())
    }

    /// How many seconds it took.
    pub fn cargo(&self, arguments: &[&str]) -> Result<f64> {
        let started = Instant::now();
        let output = Command::new("cargo")
            .args(arguments)
            .current_dir(&self.folder)
            .env("CARGO_TARGET_DIR", &self.target)
            .output()?;
        ensure!(output.status.success(), "{}: {}", self.name, String::from_utf8_lossy(&output.stderr));
        Ok(started.elapsed().as_secs_f64())
    }

    pub fn release(&self) -> Result<PathBuf> {
        self.cargo(&["build", "--release"])?;
        Ok(self.target.join("release").join(&self.name))
    }
}
