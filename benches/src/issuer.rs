//! An identity provider on loopback, with one RS256 key. `openssl` makes the key and signs.

use std::io::{BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::path::Path;
use std::process::Command;
use std::{fs, io, thread};

use anyhow::{Result, ensure};
use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD as BASE64;
use serde_json::json;

pub const RESOURCE: &str = "https://tools.example/mcp";

pub struct Issuer {
    pub url: String,
    /// A token for [`RESOURCE`].
    pub token: String,
}

impl Issuer {
    /// Keeps its files in `folder`, and answers until the process ends.
    pub fn start(folder: &Path) -> Result<Self> {
        let listener = TcpListener::bind("127.0.0.1:0")?;
        let url = format!("http://{}", listener.local_addr()?);
        openssl(folder, &["genrsa", "-out", "key.pem", "2048"])?;

        let modulus = openssl(folder, &["rsa", "-in", "key.pem", "-noout", "-modulus"])?;
        let modulus = hex::decode(modulus["Modulus=".len()..].trim_ascii())?;
        let key = json!({"kty": "RSA", "kid": "1", "e": "AQAB", "n": BASE64.encode(modulus)});
        // One document is both the discovery document and the key set.
        let document = json!({"issuer": url, "jwks_uri": url, "keys": [key]}).to_string();
        thread::spawn(move || {
            listener
                .incoming()
                .try_for_each(|stream| respond(stream?, &document))
        });

        let header = json!({"alg": "RS256", "kid": "1"});
        let claims = json!({"iss": url, "aud": RESOURCE, "sub": "bench", "exp": u32::MAX});
        let signed = [header, claims].map(|part| BASE64.encode(part.to_string()));
        let signed = signed.join(".");
        fs::write(folder.join("signed"), &signed)?;
        let signature = openssl(folder, &["dgst", "-sha256", "-sign", "key.pem", "signed"])?;
        let token = format!("{signed}.{}", BASE64.encode(signature));
        Ok(Self { url, token })
    }
}

fn openssl(folder: &Path, arguments: &[&str]) -> Result<Vec<u8>> {
    let mut openssl = Command::new("openssl");
    let output = openssl.args(arguments).current_dir(folder).output()?;
    ensure!(output.status.success(), "openssl {arguments:?} failed");
    Ok(output.stdout)
}

fn respond(mut stream: TcpStream, body: &str) -> io::Result<()> {
    let mut request = BufReader::new(&stream);
    while request.read_line(&mut String::new())? > 2 {}
    let head = format!("Connection: close\r\nContent-Length: {}", body.len());
    write!(stream, "HTTP/1.1 200 OK\r\n{head}\r\n\r\n{body}")
}
