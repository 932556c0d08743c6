//! Who gets in, apart from OAuth.

use axum::Router;
use axum::http::{Method, StatusCode};
use serde_json::json;
use toolspec::http::Http;
use toolspec::{CallContext, Caller, Registry, tools};

use super::process::{client, listening, run};
use super::requests::*;

const PAGE: &str = "https://app.example";

suite::tools_for_tests! {
    async fn show_headers(context: CallContext) -> String {
        format!("{:?} {context:?}", context.headers().unwrap())
    }
}

async fn guarded_server() -> (tokio::process::Child, String) {
    let flags = format!("serve --allow-host desk.example --allow-origin {PAGE} --http");
    listening(&flags, &[("TOOLSPEC_BEARER_TOKEN", "sesame\n")]).await
}

#[tokio::test]
async fn host_and_origin_are_checked_before_the_token() {
    let (_server, url) = guarded_server().await;
    for (header, value) in [("host", "desk.example"), ("origin", PAGE)] {
        let request = || list(&url).header(header, value);
        assert_eq!(status(request().bearer_auth("sesame")).await, 200);
        assert_eq!(status(request()).await, 401);
    }
    for (header, value) in [
        ("host", "other.example"),
        ("origin", "https://app.example:8443"),
        ("origin", "null"),
    ] {
        let request = || list(&url).header(header, value);
        assert_eq!(status(request().bearer_auth("sesame")).await, 403);
        assert_eq!(status(request()).await, 403);
    }
    for (value, expected) in [
        ("bearer sesame", 200),
        ("Bearer sesam", 401),
        ("Basic sesame", 401),
        ("", 401),
    ] {
        let request = list(&url).header("authorization", value);
        assert_eq!(status(request).await, expected, "{value}");
    }
}

#[tokio::test]
async fn only_an_allowed_page_passes_the_preflight_and_reads_answers() {
    let (_server, url) = guarded_server().await;
    let preflight = async |origin| {
        let request = client()
            .request(Method::OPTIONS, &url)
            .header("origin", origin)
            .header("access-control-request-method", "POST")
            .header(
                "access-control-request-headers",
                "authorization,mcp-param-region",
            );
        request.send().await.unwrap()
    };
    let allowed = preflight(PAGE).await;
    assert_eq!(allowed.status(), 200);
    assert_eq!(allowed.headers()["access-control-allow-origin"], PAGE);
    assert_eq!(
        allowed.headers()["access-control-allow-headers"],
        "authorization,mcp-param-region"
    );
    assert!(
        !allowed
            .headers()
            .contains_key("access-control-allow-credentials")
    );

    let foreign = preflight("https://other.example").await;
    assert_eq!(foreign.status(), 403);
    assert!(
        !foreign
            .headers()
            .contains_key("access-control-allow-origin")
    );

    let challenge = list(&url).header("origin", PAGE).send().await.unwrap();
    assert_eq!(challenge.headers()["access-control-allow-origin"], PAGE);
    let exposed = challenge.headers()["access-control-expose-headers"].to_str();
    assert!(exposed.unwrap().contains("www-authenticate"));
}

#[tokio::test]
async fn a_tool_sees_the_headers_but_no_credentials() {
    let registry = Registry::builder(tools!(self)).build().unwrap();
    let service = Http::new()
        .bearer_token("sesame")
        .service(registry)
        .unwrap();
    let url = serve(Router::new().fallback_service(service)).await;
    let request = call(&url, NEW, "show_headers", json!({}))
        .bearer_auth("sesame")
        .header("cookie", "session=sesame")
        .header("x-region", "north");
    let seen = body(request).await;
    assert!(seen.contains("north") && !seen.contains("sesame"), "{seen}");
}

#[tokio::test]
async fn unsafe_or_faulty_settings_stop_the_start() {
    let no_token = [("TOOLSPEC_BEARER_TOKEN", "")];
    for (arguments, environment, advice) in [
        ("serve --http 0.0.0.0:0", &[][..], "--allow-unauthenticated"),
        ("serve --http 127.0.0.1:0", &no_token, "set but empty"),
        (
            "serve --http 127.0.0.1:0 --allow-origin app.example",
            &[],
            "https://app.example.com",
        ),
    ] {
        let (code, _, error) = run(arguments, environment).await;
        assert!(code == 1 && error.contains(advice), "{error}");
    }
}

#[tokio::test]
async fn a_hook_makes_the_caller() {
    let http = Http::new().authenticate(|request| {
        let is_boss = request.headers.contains_key("x-boss");
        let caller = is_boss.then(|| Caller::named("boss").with_scopes(["admin"]));
        async { caller.ok_or(StatusCode::FORBIDDEN) }
    });
    let service = http.service(suite_tools().build().unwrap()).unwrap();
    let url = serve(Router::new().nest_service("/api/mcp", service)).await + "/api/mcp";
    for (revision, tool, answer) in [(OLD, "wipe", "Done."), (NEW, "count", "1 boss")] {
        let request = || call(&url, revision, tool, json!({}));
        assert_eq!(status(request()).await, 403);
        assert!(body(request().header("x-boss", "")).await.contains(answer));
    }
}
