//! `subscriptions/listen`, whose streams stay open until the server ends them.

use axum::Router;
use serde_json::json;
use toolspec::http::Http;
use toolspec::mcp::Server;
use toolspec::mcp::rmcp::model::{ServerCapabilities, ServerConfig, SubscriptionFilter};
use toolspec::mcp::rmcp::{ServerHandler, service::SubscriptionContext};

use super::process::{finish, listening, terminate};
use super::requests::*;
use super::unruly::Unruly;

async fn subscribe(url: &str) -> reqwest::Response {
    let wanted = json!({"notifications": {"toolsListChanged": true}});
    let request = post(url, NEW, "subscriptions/listen", wanted);
    request.send().await.unwrap()
}

#[tokio::test]
async fn a_subscription_hears_of_changes_and_ends_with_a_result_at_shutdown() {
    let registry = suite_tools().build().unwrap();
    let service = Http::new().service(registry.clone()).unwrap();
    let url = serve(Router::new().fallback_service(service.clone())).await;
    let mut stream = subscribe(&url).await;
    read_until(&mut stream, "subscriptions/acknowledged").await;
    registry.disable_tools(["echo"]).unwrap();
    read_until(&mut stream, "tools/list_changed").await;
    service.begin_shutdown();
    assert!(stream.text().await.unwrap().contains(r#""result""#));
}

#[tokio::test]
async fn a_subscription_does_not_hold_up_the_end() {
    let (server, url) = listening("serve --http", &[]).await;
    let _stream = subscribe(&url).await.error_for_status().unwrap();
    terminate(&server).await;
    assert_eq!(finish(server).await.0, 0);
}

async fn read_until(stream: &mut reqwest::Response, text: &str) {
    let mut events = Vec::new();
    while !String::from_utf8_lossy(&events).contains(text) {
        events.extend(stream.chunk().await.unwrap().expect("the stream ended"));
    }
}

#[tokio::test]
async fn subscriptions_leave_half_of_the_connections_for_calls() {
    let (_server, url) = Unruly::on_http().await;
    let mut streams = Vec::new();
    for _ in 0..48 {
        streams.push(subscribe(&url).await.error_for_status().unwrap());
    }
    assert_eq!(subscribe(&url).await.status(), 503);
    assert_eq!(status(list(&url)).await, 200);
}

/// A team's handler whose subscriptions never end by themselves.
#[derive(Clone)]
struct Watcher(Server);

impl ServerHandler for Watcher {
    fn get_info(&self) -> ServerConfig {
        let capabilities = ServerCapabilities::builder()
            .enable_tools()
            .enable_tool_list_changed();
        ServerConfig::new(capabilities.build()).with_server_info(self.0.get_info().server_info)
    }

    fn accepted_subscription_filter(
        &self,
        wanted: &SubscriptionFilter,
    ) -> Option<SubscriptionFilter> {
        Some(wanted.clone())
    }

    async fn listen(
        &self,
        subscription: SubscriptionContext,
    ) -> Result<(), toolspec::mcp::rmcp::ErrorData> {
        subscription
            .sink()
            .notify_tool_list_changed()
            .await
            .unwrap();
        std::future::pending().await
    }
}

#[tokio::test]
async fn a_teams_handler_is_served_and_its_subscriptions_can_be_ended() {
    let registry = suite_tools().build().unwrap();
    let service = Http::new().handler(Watcher).service(registry).unwrap();
    let url = serve(Router::new().fallback_service(service.clone())).await;

    let stream = subscribe(&url).await;
    service.begin_shutdown();
    let events = stream.text().await.unwrap();
    assert!(
        events.contains("notifications/tools/list_changed"),
        "{events}"
    );
}
