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

    /// With its default features, and what stdio needs.
    pub fn dependency(self) -> String {
        match self {
            Self::Toolspec => format!(
                "[dependencies.toolspec]\npath = {:?}\n",
                root().join("runtime")
            ),
            Self::Rmcp => {
                "[dependencies.rmcp]\nversion = '3.17'\nfeatures = ['transport-io']\n".into()
            }
            Self::TowerMcp => {
                "[dependencies.tower-mcp]\nversion = '0.25'\nfeatures = ['macros']\n".into()
            }
        }
    }

    /// Only for the programs that serve HTTP. Cargo reads every package of the lock file at each
    /// build, also those of features that are off.
    pub fn http(self) -> String {
        let features = match self {
            Self::Toolspec => "'toolspec/oauth', 'toolspec/webhook', 'toolspec/eval'",
            Self::Rmcp => "'rmcp/transport-streamable-http-server'",
            Self::TowerMcp => "'tower-mcp/http', 'tower-mcp/stateless'",
        };
        let axum = "[dependencies.axum]\nversion = '0.8'\ndefault-features = false\nfeatures = ['http1', 'tokio']\n";
        format!("{axum}[features]\ndefault = ['http']\nhttp = [{features}]\n")
    }
}

pub struct Project {
    source: String,
    name: String,
    folder: PathBuf,
    pub target: PathBuf,
}

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .parent()
        .expect("benches/ is in the repository")
}

impl Project {
    /// `more` gives further tables for a peer's manifest.
    pub fn for_each_peer(
        purpose: &str,
        tools: &[Value],
        more: impl Fn(Peer) -> String,
    ) -> Result<Vec<Self>> {
        let project = |peer: Peer| {
            let name = format!("{purpose}{}-{}", tools.len(), peer.name());
            Self::new(
                name,
                &(peer.dependency() + &more(peer)),
                source::program(peer, tools),
            )
        };
        Peer::ALL.into_iter().map(project).collect()
    }

    /// The programs with the recipe for dynamic linking of `docs/performance.md`.
    pub fn with_dylibs(tools: &[Value]) -> Result<Vec<Self>> {
        let project = |peer: Peer| {
            let dylib = format!("dylib-{}", peer.name());
            let folder = root().join("target/bench").join(&dylib);
            let manifest = include_str!("../templates/manifest.toml").replace("NAME", &dylib);
            let manifest = manifest + "[lib]\ncrate-type = ['dylib']\n" + &peer.dependency();
            let framework = peer.name().replace('-', "_");
            fs::create_dir_all(folder.join("src"))?;
            fs::write(folder.join("Cargo.toml"), manifest)?;
            fs::write(folder.join("src/lib.rs"), format!("use {framework} as _;"))?;

            let table = format!("[dependencies.dylib]\npackage = '{dylib}'\npath = {folder:?}\n");
            Self::new(
                format!("dylib{}-{}", tools.len(), peer.name()),
                &(peer.dependency() + &table),
                source::program(peer, tools) + "use dylib as _;\n",
            )
        };
        Peer::ALL.into_iter().map(project).collect()
    }

    /// `tables` are added to the manifest that all programs share.
    pub fn new(name: String, tables: &str, source: String) -> Result<Self> {
        let home = root().join("target/bench");
        let project = Self {
            folder: home.join(&name),
            target: home.join("target"),
            name,
            source,
        };
        let manifest =
            include_str!("../templates/manifest.toml").replace("NAME", &project.name) + tables;
        fs::create_dir_all(project.folder.join("src"))?;
        project.write("Cargo.toml", &manifest)?;
        project.write("src/main.rs", &project.source)?;
        if !project.folder.join("Cargo.lock").exists() {
            fs::copy(root().join("Cargo.lock"), project.folder.join("Cargo.lock"))?;
        }
        Ok(project)
    }

    /// Changes one tool's body. `newline` also moves every line below it.
    pub fn edit(&self, revision: usize, newline: &str) -> Result<()> {
        let edit = format!("{}\"revision {}\"", newline.repeat(revision), revision % 10);
        self.write(
            "src/main.rs",
            &self.source.replace(source::EDIT_MARK, &edit),
        )
    }

    /// An unchanged file keeps its time, so that cargo does not rebuild it.
    fn write(&self, file: &str, content: &str) -> Result<()> {
        let path = self.folder.join(file);
        if fs::read_to_string(&path).ok().as_deref() != Some(content) {
            fs::write(path, content)?;
        }
        Ok(())
    }

    /// How many seconds it took.
    pub fn cargo(&self, arguments: &[&str]) -> Result<f64> {
        Ok(self.run(Command::new("cargo").args(arguments))?.0)
    }

    /// The crates of a build, one a line.
    pub fn tree(&self) -> Result<String> {
        let mut cargo = Command::new("cargo");
        cargo.args(["tree", "--edges", "normal,build", "--prefix", "none"]);
        let output = cargo.current_dir(&self.folder).output()?;
        ensure!(output.status.success(), "{}: no tree", self.name);
        Ok(String::from_utf8(output.stdout)?)
    }

    /// The seconds of a build, and the compiler's report on its passes.
    pub fn time_passes(&self, all: &[Self]) -> Result<(f64, String)> {
        // The same for all that share the target folder: a change rebuilds their dependencies.
        let crates: Vec<_> = all
            .iter()
            .map(|project| project.name.replace('-', "_"))
            .collect();
        self.run(
            Command::new("cargo")
                .args(["rustc", "--", "-Ztime-passes"])
                .env("RUSTC_BOOTSTRAP", crates.join(",")),
        )
    }

    fn run(&self, cargo: &mut Command) -> Result<(f64, String)> {
        let started = Instant::now();
        let output = cargo
            .current_dir(&self.folder)
            .env("CARGO_TARGET_DIR", &self.target)
            .output()?;
        let log = String::from_utf8_lossy(&output.stderr);
        ensure!(output.status.success(), "{}: {log}", self.name);
        Ok((started.elapsed().as_secs_f64(), log.into()))
    }

    pub fn release(&self) -> Result<PathBuf> {
        self.cargo(&["build", "--release"])?;
        Ok(self.binary("release"))
    }

    pub fn binary(&self, profile: &str) -> PathBuf {
        self.target.join(profile).join(&self.name)
    }
}
