//! No refusal repeats a secret, wherever the caller put it.

use fastrand::Rng;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value, json};
use suite::{answer, catalog, registry};
use toolspec::{Secret, ToolError, tools};

const SECRET: &str = "Zq9XZq9XZq9X";

#[derive(Deserialize, JsonSchema)]
#[expect(dead_code, reason = "only refusals are read")]
struct Account {
    /// The name.
    user: String,
    /// The password.
    #[serde(alias = "pass")]
    password: Secret<String>,
    /// The port.
    port: Option<u16>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(tag = "by")]
#[expect(dead_code, reason = "only refusals are read")]
enum Proof {
    Key { key: Secret<std::net::SocketAddrV4> },
    Accounts { accounts: Vec<Account> },
}

suite::tools_for_tests! {
    async fn sign_in(/** A token. */ #[arg(secret, min_len = 14)] token: String, /** Where to fail. */ step: Option<u8>) -> Result<(), ToolError> {
        Err(match step {
            Some(1) => ToolError::invalid("token", &token, "a token that has not expired", &token),
            _ => ToolError::new(format!("The service said: {token:?} is wrong.")),
        })
    }

    async fn unlock(/** A PIN. */ #[arg(secret)] pin: u32) -> Result<(), ToolError> {
        Err(ToolError::new(format!("{pin} is wrong.")))
    }

    async fn connect(#[arg(flatten)] _account: Account, /** A proof. */ _proof: Option<Proof>) {}

    async fn forward(/** A tool. */ _name: String, /** Its arguments. */ _arguments: Option<Map<String, Value>>) {}

    async fn fall_back(/** An account. */ #[arg(default = {"user": "u", "password": SECRET})] _account: Account) {}
}

#[tokio::test]
async fn a_refusal_of_a_secret_tells_the_model_to_ask_the_user() {
    const END: &str = r#"It is a secret: get the value from the user, and never make one up. Example: token="ASK-THE-USERxx""#;
    let registry = registry(tools!(self));
    for (arguments, right) in [
        (
            json!({"token": "hunter2"}),
            format!("Invalid token. Expected a string of at least 14 characters. {END}"),
        ),
        (
            json!({"tokn": "hunter2-hunter2"}),
            format!("Unknown argument tokn. Did you mean token? {END}"),
        ),
        (
            json!({"token": "hunter2-hunter2", "step": 1}),
            format!("Invalid token. Expected a token that has not expired. {END}"),
        ),
        (
            json!({"token": "hunter2\"hunter2"}),
            "The service said: <secret> is wrong.".into(),
        ),
    ] {
        assert_eq!(answer(&registry, "sign_in", arguments).await, right);
    }
}

#[tokio::test]
async fn a_secret_is_hidden_as_repair_spelt_it() {
    let registry = registry(tools!(self));
    for pin in [json!(482913.0), json!("482913.0"), json!("4.82913e5")] {
        assert_eq!(
            answer(&registry, "unlock", json!({"pin": pin})).await,
            "<secret> is wrong."
        );
    }
}

/// Wraps, quotes, cuts or renames one place in `value`. A secret stays under some key of its own.
fn misplace(value: &mut Value, random: &mut Rng) {
    let choice = random.u8(..12);
    match &mut *value {
        Value::Array(items) if choice < 7 && !items.is_empty() => misplace(&mut items[0], random),
        Value::Object(entries) if choice < 8 && !entries.is_empty() => {
            let key = random.choice(entries.keys()).unwrap().clone();
            if choice < 5 {
                return misplace(&mut entries[&key], random);
            }
            let member = entries.remove(&key).unwrap();
            match choice {
                5 => entries.insert(format!("{key}s"), member),
                6 => entries.insert("other".into(), member),
                _ => None,
            };
        }
        _ => {
            let json = value.to_string();
            *value = match choice % 4 {
                0 => json!([value]),
                1 => json!({ "input": value }),
                2 => json[..json.len() - 1].into(),
                _ => json.into(),
            };
        }
    }
}

#[tokio::test]
async fn no_refusal_of_a_damaged_call_holds_its_secret() {
    let registry = registry(tools!(self));
    let account = json!({"user": "u", "password": SECRET});
    let calls = [
        (
            "connect",
            json!({"user": "u", "pass": SECRET, "port": SECRET}),
        ),
        (
            "connect",
            json!({"user": "u", "password": SECRET, "_proof": {"by": "Key", "key": SECRET}}),
        ),
        (
            "connect",
            json!({"user": account, "_proof": {"by": "Accounts", "accounts": [account]}}),
        ),
        (
            "forward",
            json!({"_name": "connect", "_arguments": account}),
        ),
        ("forward", json!({"password": SECRET})),
        ("fall_back", json!({"_account": account})),
    ];
    let mut refused = 0;
    for seed in 0..3000 {
        let mut random = Rng::with_seed(seed);
        let (name, mut arguments) = random.choice(&calls).unwrap().clone();
        // The port repeats the secret, which can be known only while the secret is in its place.
        let rounds = if arguments["port"].is_null() {
            random.usize(..4)
        } else {
            0
        };
        for _ in 0..rounds {
            misplace(&mut arguments, &mut random);
        }
        if let Err(refusal) = registry.call(name, arguments.clone()).await {
            refused += 1;
            assert!(
                !refusal.to_string().to_lowercase().contains("zq9x"),
                "{arguments}\n{refusal}"
            );
        }
    }
    assert!(refused > 2000, "only {refused} calls were refused");
}

#[tokio::test]
async fn what_is_no_secret_is_still_repeated() {
    let registry = registry(tools!(self));
    let refusal = answer(
        &registry,
        "connect",
        json!({"input": {"user": "ann", "password": SECRET}}),
    )
    .await;
    assert!(refusal.contains(r#"Example: user="ann""#), "{refusal}");
    let refusal = answer(
        &registry,
        "forward",
        json!({"_name": "a", "_arguments": "none"}),
    )
    .await;
    assert!(
        refusal.starts_with(r#"Invalid _arguments "none"."#),
        "{refusal}"
    );
}

#[test]
fn a_default_with_a_secret_inside_is_not_published() {
    let catalog = catalog(tools!(self));
    let tool = catalog.get("fall_back").unwrap();
    assert!(!json!(**tool.input_schema()).to_string().contains(SECRET));
}
