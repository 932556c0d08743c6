//! The `Host` and `Origin` headers that may reach the tools.
//!
//! A foreign `Host` is a page that has pointed its own name at this server (DNS rebinding). A
//! foreign `Origin` is a page that calls across sites.

use std::net::IpAddr;
use std::{fmt, io};

use http::{Request, StatusCode, header};

pub(super) const LOCAL_HOSTS: [&str; 3] = ["localhost", "127.0.0.1", "::1"];
pub(super) const LOCAL_ORIGINS: [&str; 3] =
    ["http://localhost:*", "http://127.0.0.1:*", "http://[::1]:*"];

type Refusal = (StatusCode, &'static str);

const FOREIGN_HOST: Refusal = (
    StatusCode::FORBIDDEN,
    "This Host is not allowed. The server's --allow-host adds one.",
);
const FOREIGN_ORIGIN: Refusal = (
    StatusCode::FORBIDDEN,
    "This Origin is not allowed. The server's --allow-origin adds one.",
);

pub(super) struct Allowed {
    hosts: Vec<Host>,
    origins: Vec<Origin>,
}

#[derive(PartialEq)]
struct Host {
    /// In lower case, and an IPv6 address without its brackets.
    name: String,
    /// In a list of allowed hosts, `None` stands for any port.
    port: Option<u16>,
}

#[derive(PartialEq)]
enum Origin {
    /// What a sandboxed frame or a local file sends.
    Null,
    Site {
        scheme: String,
        host: Host,
    },
}

impl Allowed {
    pub(super) fn new(hosts: &[String], origins: &[String]) -> io::Result<Self> {
        let mut allowed = Self {
            hosts: Vec::new(),
            origins: Vec::new(),
        };
        for text in hosts
            .iter()
            .map(|host| host.trim())
            .filter(|host| !host.is_empty())
        {
            let host = Host::parse(text).ok_or_else(|| {
                let advice =
                    "write a name such as tools.example.com, in ASCII and without a scheme or `*`";
                io::Error::other(format!("cannot allow the host {text:?}: {advice}"))
            })?;
            if !allowed.hosts.contains(&host) {
                allowed.hosts.push(host);
            }
        }
        for text in origins
            .iter()
            .map(|origin| origin.trim())
            .filter(|origin| !origin.is_empty())
        {
            allowed.origins.push(Origin::parse_allowed(text).ok_or_else(|| {
                let advice = "write one such as https://app.example.com, in ASCII; `*` may only stand for the port";
                io::Error::other(format!("cannot allow the origin {text:?}: {advice}"))
            })?);
        }
        Ok(allowed)
    }

    /// The allowed hosts, for the log.
    pub(super) fn hosts(&self) -> String {
        let hosts: Vec<_> = self.hosts.iter().map(Host::to_string).collect();
        hosts.join(", ")
    }

    pub(super) fn check<B>(&self, request: &Request<B>) -> Result<(), Refusal> {
        if !host_of(request).is_some_and(|host| self.has_host(&host)) {
            return Err(FOREIGN_HOST);
        }
        for origin in request.headers().get_all(header::ORIGIN) {
            let origin = origin.to_str().ok().and_then(Origin::parse);
            if !origin.is_some_and(|origin| self.has_origin(&origin)) {
                return Err(FOREIGN_ORIGIN);
            }
        }
        Ok(())
    }

    /// For routes beside the endpoint. Monitors reach those by any address of the machine, and DNS
    /// rebinding needs a name.
    pub(super) fn check_host_name<B>(&self, request: &Request<B>) -> Result<(), Refusal> {
        match host_of(request) {
            Some(host) if self.has_host(&host) || host.name.parse::<IpAddr>().is_ok() => Ok(()),
            _ => Err(FOREIGN_HOST),
        }
    }

    fn has_host(&self, host: &Host) -> bool {
        self.hosts.iter().any(|allowed| allowed.covers(host))
    }

    fn has_origin(&self, origin: &Origin) -> bool {
        self.origins.iter().any(|allowed| allowed.covers(origin))
    }
}

fn host_of<B>(request: &Request<B>) -> Option<Host> {
    match request.headers().get(header::HOST) {
        Some(host) => Host::parse(host.to_str().ok()?),
        // HTTP/2 has it in the URI.
        None => Host::parse(request.uri().authority()?.as_str()),
    }
}

impl Host {
    fn parse(text: &str) -> Option<Self> {
        let (name, port) = match text.rsplit_once(':') {
            // The colons of a bare IPv6 address start no port.
            Some((name, port)) if name.ends_with(']') || !name.contains(':') => {
                (name, Some(port.parse().ok()?))
            }
            _ => (text, None),
        };
        let name = name.trim_matches(['[', ']']).to_ascii_lowercase();
        let is_allowed = |byte: u8| {
            byte.is_ascii_alphanumeric() || matches!(byte, b'.' | b'-' | b'_' | b':' | b'~' | b'+')
        };
        (!name.is_empty() && name.bytes().all(is_allowed)).then_some(Self { name, port })
    }

    fn covers(&self, other: &Self) -> bool {
        self.name == other.name && (self.port.is_none() || self.port == other.port)
    }
}

impl fmt::Display for Host {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.port {
            Some(port) if self.name.contains(':') => write!(formatter, "[{}]:{port}", self.name),
            Some(port) => write!(formatter, "{}:{port}", self.name),
            None => formatter.write_str(&self.name),
        }
    }
}

impl Origin {
    fn parse(text: &str) -> Option<Self> {
        if text == "null" {
            return Some(Self::Null);
        }
        let (scheme, host) = text.split_once("://")?;
        let scheme = scheme.to_ascii_lowercase();
        let mut host = Host::parse(host)?;
        // A browser leaves the default port out.
        host.port = host.port.or(match scheme.as_str() {
            "http" => Some(80),
            "https" => Some(443),
            _ => None,
        });
        Some(Self::Site { scheme, host })
    }

    /// Also takes a page's whole URL, and `:*` for any port.
    fn parse_allowed(text: &str) -> Option<Self> {
        let before_path = match text.match_indices('/').nth(2) {
            Some((path, _)) => &text[..path],
            None => text,
        };
        let Some(before_port) = before_path.strip_suffix(":*") else {
            return Self::parse(before_path);
        };
        let mut origin = Self::parse(before_port)?;
        if let Self::Site { host, .. } = &mut origin {
            host.port = None;
        }
        Some(origin)
    }

    fn covers(&self, other: &Self) -> bool {
        match (self, other) {
            (
                Self::Site { scheme, host },
                Self::Site {
                    scheme: other_scheme,
                    host: other_host,
                },
            ) => scheme == other_scheme && host.covers(other_host),
            _ => self == other,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn allowed(hosts: &[&str], origins: &[&str]) -> io::Result<Allowed> {
        let owned = |texts: &[&str]| texts.iter().map(|&text| text.into()).collect::<Vec<_>>();
        Allowed::new(&owned(hosts), &owned(origins))
    }

    fn request(host: &str) -> http::request::Builder {
        Request::builder().header("host", host)
    }

    #[test]
    fn a_host_matches_by_its_whole_name_and_its_port() {
        let allowed = allowed(&["Desk.example", "api.example:8443", "::1"], &[]).unwrap();
        let check = |host| allowed.check(&request(host).body(()).unwrap());
        for host in [
            "desk.EXAMPLE",
            "desk.example:1",
            "api.example:8443",
            "[::1]:80",
            "[::1]",
        ] {
            assert_eq!(check(host), Ok(()), "{host}");
        }
        for host in [
            "",
            "api.example",
            "desk.example.net",
            "a@desk.example",
            "desk.example:x",
        ] {
            assert_eq!(check(host), Err(FOREIGN_HOST), "{host}");
        }
        assert_eq!(allowed.check(&Request::new(())), Err(FOREIGN_HOST));
        let in_the_uri = Request::get("https://desk.example/mcp").body(()).unwrap();
        assert_eq!(allowed.check(&in_the_uri), Ok(()));
    }

    #[test]
    fn an_origin_matches_by_scheme_name_and_port() {
        let origins = [
            "https://app.example/start",
            "http://[::1]:*",
            "vscode-webview://abc",
        ];
        let allowed = allowed(&["localhost"], &origins).unwrap();
        let check = |origin| {
            let request = request("localhost").header("origin", origin);
            allowed.check(&request.body(()).unwrap())
        };
        for origin in [
            "https://app.example",
            "https://app.example:443",
            "http://[::1]:3000",
            "vscode-webview://abc",
        ] {
            assert_eq!(check(origin), Ok(()), "{origin}");
        }
        for origin in [
            "",
            "null",
            "http://app.example",
            "https://app.example:8443",
            "https://app.example.net",
        ] {
            assert_eq!(check(origin), Err(FOREIGN_ORIGIN), "{origin}");
        }
    }

    #[test]
    fn a_setting_that_could_never_match_is_an_error() {
        for host in ["https://desk.example", "*", "*.example", "bücher.example"] {
            assert!(allowed(&[host], &[]).is_err(), "{host}");
        }
        for origin in ["app.example", "*", "https://*.example", "https://"] {
            assert!(allowed(&[], &[origin]).is_err(), "{origin}");
        }
    }
}
