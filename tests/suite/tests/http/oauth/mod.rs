//! Sign-in, against a provider of the test's own. `tests/outside` has a real one.

mod provider;

use std::time::Duration;

use axum::Router;
use axum::http::StatusCode;
use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use jsonwebtoken::{EncodingKey, Header, get_current_timestamp};
use reqwest::{RequestBuilder, Response};
use serde_json::{Value, json};
use toolspec::http::{Claims, Http, OAuth};
use toolspec::{CallContext, Caller, Extension, Registry, tools};

use self::provider::{Key, Provider, RESOURCE};
use super::process::{PATIENCE, client, finish, listening, run, terminate};
use super::requests::*;

const METADATA: &str = "https://tools.example/.well-known/oauth-protected-resource/api/mcp";

suite::tools_for_tests! {
    async fn whoami(claims: Extension<Claims>, context: CallContext) -> String {
        let email = claims.get("email").and_then(Value::as_str).unwrap_or("-");
        format!("{} {email} {}", context.user().unwrap(), context.caller().identity())
    }

    #[tool(scopes = ["read"])]
    async fn peek() {}

    #[tool(scopes = ["write", "audit"])]
    async fn rewrite() {}
}

fn registry() -> Registry {
    Registry::builder(tools!(self)).build().unwrap()
}

fn oauth(provider: &Provider) -> OAuth {
    OAuth::new(&provider.issuer, RESOURCE)
}

/// Mounts the tools in a team's own router, and gives their URL.
async fn mount(http: Http, registry: Registry) -> String {
    let tools = http.service(registry).unwrap();
    let router = Router::new()
        .merge(tools.oauth_routes())
        .nest_service("/api/mcp", tools);
    serve(router).await + "/api/mcp"
}

async fn start() -> (Provider, String) {
    let provider = Provider::start().await;
    let url = mount(Http::new().oauth(oauth(&provider)), registry()).await;
    (provider, url)
}

async fn status_with(url: &str, token: &str) -> u16 {
    status(list(url).bearer_auth(token)).await
}

async fn text(request: RequestBuilder) -> String {
    let answer: Value = request.send().await.unwrap().json().await.unwrap();
    answer["result"]["content"][0]["text"]
        .as_str()
        .unwrap()
        .to_owned()
}

fn challenge(response: &Response) -> (u16, &str) {
    let challenge = response.headers()["www-authenticate"].to_str().unwrap();
    (response.status().as_u16(), challenge)
}

#[tokio::test]
async fn a_client_without_a_token_learns_where_to_sign_in() {
    let (provider, url) = start().await;
    let refusal = list(&url)
        .header("host", "tools.example")
        .send()
        .await
        .unwrap();
    let expected = format!(r#"Bearer scope="audit read write", resource_metadata="{METADATA}""#);
    assert_eq!(challenge(&refusal), (401, &*expected));

    for path in ["/api/mcp", ""] {
        let url = format!(
            "http://{}/.well-known/oauth-protected-resource{path}",
            address(&url)
        );
        let response = client()
            .get(url)
            .header("origin", "https://app.example")
            .send()
            .await
            .unwrap();
        assert!(
            response
                .headers()
                .contains_key("access-control-allow-origin")
        );
        let expected = json!({
            "resource": RESOURCE,
            "authorization_servers": [provider.issuer],
            "bearer_methods_supported": ["header"],
            "scopes_supported": ["audit", "read", "write"],
        });
        assert_eq!(response.json::<Value>().await.unwrap(), expected);
    }
}

#[tokio::test]
async fn each_kind_of_bad_token_is_refused_with_its_reason() {
    let provider = Provider::start().await;
    let shared_secret =
        json!({"kty": "oct", "kid": "shared", "k": BASE64_URL_SAFE_NO_PAD.encode("sesame")});
    let mut for_encryption = Key(3).published_as("encrypting");
    for_encryption["use"] = "enc".into();
    provider
        .state()
        .keys
        .extend([shared_secret, for_encryption]);
    let url = mount(Http::new().oauth(oauth(&provider)), registry()).await;

    let now = get_current_timestamp();
    let good = provider.claims(json!({}));
    let encoded = |part: &Value| BASE64_URL_SAFE_NO_PAD.encode(part.to_string());
    let unsigned = format!("{}.{}.", encoded(&json!({"alg": "none"})), encoded(&good));
    let hmac = jsonwebtoken::encode(
        &Header::default(),
        &good,
        &EncodingKey::from_secret(b"sesame").unwrap(),
    );
    let raised = encoded(&provider.claims(json!({"scope": "write"})));
    let mut altered: Vec<_> = provider
        .token(json!({}))
        .split('.')
        .map(String::from)
        .collect();
    altered[1] = raised;

    assert_eq!(status_with(&url, &provider.token(json!({}))).await, 200);
    for (token, reason) in [
        ("opaque-0123456789".into(), "not a JWT"),
        ("a.b.c".into(), "not a JWT"),
        (unsigned, "public-key algorithm"),
        (hmac.unwrap(), "public-key algorithm"),
        (altered.join("."), "signature"),
        (Key(2).sign("first", &good), "signature"),
        (Key(2).sign("second", &good), "does not publish"),
        (Key(3).sign("encrypting", &good), "does not publish"),
        (
            provider.token(json!({"iss": "https://other.example"})),
            "another issuer",
        ),
        (
            provider.token(json!({"aud": "https://tools.example"})),
            "another audience",
        ),
        (provider.token(json!({"aud": []})), "another audience"),
        (provider.token(json!({"exp": now - 1})), "expired"),
        (provider.token(json!({"nbf": now + 600})), "not valid yet"),
        (provider.token(json!({"iss": null})), "missing"),
        (
            provider.token(json!({"iss": [provider.issuer]})),
            "malformed",
        ),
        (provider.token(json!({"aud": null})), "missing"),
        (provider.token(json!({"exp": null})), "missing"),
        (provider.token(json!({"sub": null})), "missing"),
        (provider.token(json!({"sub": ""})), "missing"),
        (provider.token(json!({"exp": "never"})), "malformed"),
        (provider.token(json!({"nbf": "soon"})), "malformed"),
        (provider.token(json!({"cnf": {"jkt": "a"}})), "bound"),
    ] {
        let refusal = list(&url).bearer_auth(&token).send().await.unwrap();
        let (status, challenge) = challenge(&refusal);
        assert_eq!(status, 401);
        for part in [r#"error="invalid_token""#, reason, METADATA] {
            assert!(challenge.contains(part), "no {part} in {challenge}");
        }
    }
}

#[tokio::test]
async fn a_remembered_token_still_expires() {
    let (provider, url) = start().await;
    let token = provider.token(json!({"exp": get_current_timestamp() + 4}));
    assert_eq!(status_with(&url, &token).await, 200);
    until_status(&url, &token, 401).await;
}

async fn until_status(url: &str, token: &str, wanted: u16) {
    let waiting = async {
        while status_with(url, token).await != wanted {
            tokio::time::sleep(Duration::from_millis(100)).await;
        }
    };
    tokio::time::timeout(PATIENCE, waiting).await.unwrap();
}

#[tokio::test]
async fn the_audience_can_be_an_id() {
    let provider = Provider::start().await;
    let http = Http::new().oauth(oauth(&provider).audience("api://tools"));
    let url = mount(http, registry()).await;
    let by_id = provider.token(json!({"aud": ["other", "api://tools"]}));
    assert_eq!(status_with(&url, &by_id).await, 200);
    assert_eq!(status_with(&url, &provider.token(json!({}))).await, 401);
}

#[tokio::test]
async fn keys_rotate_under_a_new_id_or_the_same_one() {
    for id in ["second", "first"] {
        let (provider, url) = start().await;
        let old_token = provider.token(json!({}));
        assert_eq!(status_with(&url, &old_token).await, 200);

        provider.state().keys = vec![Key(2).published_as(id)];
        let new_token = Key(2).sign(id, &provider.claims(json!({})));
        assert_eq!(status_with(&url, &new_token).await, 200);
        assert_eq!(status_with(&url, &old_token).await, 401);
    }
}

#[tokio::test]
async fn unknown_key_ids_do_not_reach_the_issuer() {
    let (provider, url) = start().await;
    let claims = provider.claims(json!({}));
    let tokens: Vec<_> = (0..40)
        .map(|id| Key(2).sign(&id.to_string(), &claims))
        .collect();
    let statuses =
        futures_util::future::join_all(tokens.iter().map(|token| status_with(&url, token)));
    assert_eq!(statuses.await, [401; 40]);
    assert!(provider.state().key_fetches <= 3);
}

#[tokio::test]
async fn an_outage_means_503_only_for_keys_that_are_not_known() {
    let provider = Provider::start().await;
    provider.state().is_down = true;
    let url = mount(Http::new().oauth(oauth(&provider)), registry()).await;
    let token = provider.token(json!({}));
    assert_eq!(status_with(&url, &token).await, 503);
    assert_eq!(status_with(&url, "opaque").await, 401);

    provider.state().is_down = false;
    until_status(&url, &token, 200).await;

    provider.state().is_down = true;
    let under_a_new_key = Key(2).sign("second", &provider.claims(json!({})));
    assert_eq!(status_with(&url, &under_a_new_key).await, 503);
    assert_eq!(
        status_with(&url, &provider.token(json!({"sub": "bob"}))).await,
        200
    );
}

#[tokio::test]
async fn scopes_hide_tools_by_default() {
    let (provider, url) = start().await;
    let token = provider.token(json!({"scope": "read write"}));
    let listed = body(list(&url).bearer_auth(&token)).await;
    assert!(listed.contains("peek") && !listed.contains("rewrite"));
    let hidden = call(&url, NEW, "rewrite", json!({})).bearer_auth(&token);
    assert!(body(hidden).await.contains("-32602"));
}

#[tokio::test]
async fn a_client_steps_up_and_keeps_the_scopes_that_it_had() {
    let provider = Provider::start().await;
    let http = || Http::new().oauth(oauth(&provider).step_up());
    let url = mount(http(), registry()).await;
    let on_demand = mount(http(), registry().on_demand()).await;
    let reader = provider.token(json!({"scope": "read profile"}));
    let writer = provider.token(json!({"scp": ["write", "audit"]}));
    assert!(
        body(list(&url).bearer_auth(&reader))
            .await
            .contains("rewrite")
    );

    let expected = format!(
        r#"Bearer error="insufficient_scope", scope="audit read write", resource_metadata="{METADATA}""#
    );
    for request in [
        call(&url, OLD, "rewrite", json!({})),
        call_with_progress(&url, NEW, "rewrite"),
        call(&on_demand, NEW, "call_tool", json!({"name": "rewrite"})),
    ] {
        let refused = request.try_clone().unwrap().bearer_auth(&reader);
        assert_eq!(challenge(&refused.send().await.unwrap()), (403, &*expected));
        assert_eq!(text(request.bearer_auth(&writer)).await, "Done.");
    }
}

#[tokio::test]
async fn the_scopes_of_a_tool_that_is_added_later_are_asked_for() {
    let (provider, registry) = (Provider::start().await, registry());
    let url = mount(Http::new().oauth(oauth(&provider)), registry.clone()).await;
    let tool = toolspec::NewTool::new("late", json!({"type": "object"}), |_, _| async {})
        .what("Come late.")
        .use_when("testing.")
        .not_for("real work.")
        .output("nothing.")
        .gotcha("it is a fake.");
    registry.add_tools([tool.scopes(["late"])]).unwrap();
    let refusal = list(&url).send().await.unwrap();
    assert!(
        challenge(&refusal)
            .1
            .contains(r#"scope="audit late read write""#)
    );
}

#[tokio::test]
async fn a_hook_maps_the_claims_and_the_subject_stays_the_identity() {
    let provider = Provider::start().await;
    let http = Http::new()
        .oauth(oauth(&provider))
        .map_claims(
            async |claims| match claims.get("role").and_then(Value::as_str) {
                Some(role) => Ok(Caller::named(role).with_scopes(["read"])),
                None => Err(StatusCode::FORBIDDEN),
            },
        );
    let http = http.authenticate(|request| {
        assert!(!request.headers.contains_key("authorization"));
        let caller = request.extensions.get::<Caller>().cloned();
        async { caller.ok_or(StatusCode::FORBIDDEN) }
    });
    let url = mount(http, registry()).await;
    let ask = |tool, changes| call(&url, NEW, tool, json!({})).bearer_auth(provider.token(changes));

    assert_eq!(status(ask("peek", json!({}))).await, 403);
    assert_eq!(text(ask("peek", json!({"role": "clerk"}))).await, "Done.");
    let first = text(ask(
        "whoami",
        json!({"role": "clerk", "email": "a@example.com"}),
    ))
    .await;
    let identity = first.strip_prefix("clerk a@example.com ").unwrap();
    let refreshed = text(ask("whoami", json!({"role": "boss", "jti": "2"}))).await;
    assert_eq!(refreshed, format!("boss - {identity}"));
    let other = text(ask("whoami", json!({"role": "clerk", "sub": "bob"}))).await;
    assert!(!other.ends_with(identity));
}

#[tokio::test]
async fn two_flags_turn_it_on_and_no_token_is_logged() {
    let provider = Provider::start().await;
    let flags = format!(
        "serve --oauth-issuer {} --oauth-resource {RESOURCE} --http",
        provider.issuer
    );
    let (server, url) = listening(&flags, &[("RUST_LOG", "trace")]).await;
    let token = provider.token(json!({"scope": "admin"}));
    assert_eq!(
        text(call(&url, NEW, "wipe", json!({})).bearer_auth(&token)).await,
        "Done."
    );
    assert_eq!(status_with(&url, "opaque-0123456789").await, 401);
    let metadata = METADATA.replace("https://tools.example/", url.trim_end_matches("mcp"));
    assert!(body(client().get(metadata)).await.contains(RESOURCE));

    terminate(&server).await;
    let (_, _, log) = finish(server).await;
    assert!(log.contains(r#"caller="ann""#), "{log}");
    assert_eq!(log.matches("not a JWT").count(), 1, "{log}");
    for part in token.split('.').chain(["opaque-0123456789"]) {
        assert!(!log.contains(part), "{log}");
    }
}

#[tokio::test]
async fn faulty_settings_stop_the_start() {
    let shared_token = [("TOOLSPEC_BEARER_TOKEN", "sesame")];
    let local = "http://127.0.0.1:1";
    for (issuer, resource, environment, advice) in [
        (
            "http://login.example",
            RESOURCE,
            &[][..],
            "issuer is faulty: it has to be HTTPS",
        ),
        (
            local,
            "tools.example/mcp",
            &[],
            "resource is faulty: write a whole URL",
        ),
        (local, "https://tools.example/:id", &[], "no segment"),
        (
            local,
            RESOURCE,
            &shared_token,
            "unset TOOLSPEC_BEARER_TOKEN",
        ),
    ] {
        let flags =
            format!("serve --http 127.0.0.1:0 --oauth-issuer {issuer} --oauth-resource {resource}");
        let (code, _, error) = run(&flags, environment).await;
        assert!(code == 1 && error.contains(advice), "{error}");
    }
}
