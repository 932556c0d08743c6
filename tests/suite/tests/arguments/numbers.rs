//! Bounds hold for a number however it is written, in the call or in the attribute.

use std::borrow::Cow;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::Deserialize;
use serde_json::{Value, json};
use suite::{answer, registry};
use toolspec::tools;

/// Has the schema of `rust_decimal`'s and `bigdecimal`'s types.
#[derive(Deserialize)]
struct Decimal(Value);

impl JsonSchema for Decimal {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> Cow<'static, str> {
        "Decimal".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({"type": ["string", "number"], "pattern": r"^-?\d+(\.\d+)?([eE]\d+)?$"})
    }
}

#[derive(Deserialize, JsonSchema)]
struct Payment {
    /// In euros.
    #[schemars(range(min = 1, max = 100))]
    amount: Decimal,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(untagged)]
enum Lenient<A, B> {
    Usual(A),
    Other(B),
}

#[derive(serde::Serialize, JsonSchema)]
struct Balance {
    #[schemars(pattern(r"^-?\d+(\.\d+)?$"))]
    dust: &'static str,
}

#[derive(Deserialize, JsonSchema)]
#[serde(tag = "kind")]
enum Line {
    Item { price: Option<Decimal> },
    Weight { kilos: f64 },
}

#[derive(Deserialize, JsonSchema)]
struct Rate {
    /// Its deserializer takes no text.
    #[schemars(with = "Decimal")]
    rate: serde_json::Number,
}

const LEAST: f32 = 0.1;
const MOST: f32 = 0.7;

suite::tools_for_tests! {
    async fn mix(
        /** A share. */ #[arg(min = LEAST, max = MOST)] share: f32,
        /** More. */ #[arg(each(max = LEAST), default = [LEAST])] _others: Vec<f32>,
        /** A cap. */ #[arg(default = f32::MAX)] _cap: f32,
        /** Any. */ #[arg(max = u128::MAX)] _seed: Option<u128>,
    ) -> String {
        share.to_string()
    }

    async fn pay(/** In euros. */ #[arg(min = 1, max = 100)] amount: Decimal) -> String {
        amount.0.to_string()
    }

    async fn tip(/** In euros. */ #[arg(min = 5, default = 5.1)] amount: Decimal) -> String {
        amount.0.to_string()
    }

    async fn rest(
        /** Seconds. */ #[arg(max = 60)] seconds: Option<Lenient<u64, String>>,
        /** Days. */ #[arg(each(max = 5))] days: Option<Lenient<Vec<u8>, u8>>,
    ) -> String {
        format!("{seconds:?} {days:?}")
    }

    async fn bill(/** The lines. */ lines: Vec<Line>) -> String {
        let line = |line| match line {
            Line::Item { price } => json!(price.map(|it| it.0)),
            Line::Weight { kilos } => json!(kilos),
        };
        Value::from_iter(lines.into_iter().map(line)).to_string()
    }

    async fn quote(
        /** A name or a price. */ named: Lenient<String, Decimal>,
        /** A float or a price. */ float: Lenient<f64, Decimal>,
        /** A count or a price. */ count: Lenient<u8, Decimal>,
    ) -> String {
        let readings = [
            matches!(named, Lenient::Usual(_)),
            matches!(float, Lenient::Usual(_)),
            matches!(count, Lenient::Other(Decimal(Value::String(_)))),
        ];
        format!("{readings:?}")
    }

    async fn convert(#[arg(flatten)] at: Rate) -> String {
        at.rate.to_string()
    }

    async fn balance() -> toolspec::Json<Balance> {
        toolspec::Json(Balance { dust: "1E-8" })
    }

    async fn settle(#[arg(flatten)] payment: Payment) -> String {
        payment.amount.0.to_string()
    }
}

#[tokio::test]
async fn a_decimal_is_bounded_as_a_text_too() {
    let registry = registry(tools!(self));
    for tool in ["pay", "settle"] {
        let paid = answer(&registry, tool, json!({"amount": "12.50"})).await;
        assert_eq!(paid, r#""12.50""#);
        for (amount, nearest) in [
            ("1000", 100),
            ("-5", 1),
            ("0100.01", 100),
            ("100.0000000000000000001", 100),
        ] {
            let refusal = answer(&registry, tool, json!({"amount": amount})).await;
            let (_, example) = refusal.split_once("Example: amount=").unwrap();
            assert_eq!(example.parse(), Ok(f64::from(nearest)), "{refusal}");
        }
        let paid = answer(&registry, tool, json!({"amount": "100.00"})).await;
        assert_eq!(paid, r#""100.00""#);
        let refusal = answer(&registry, tool, json!({"amount": "1e999"})).await;
        assert!(refusal.starts_with("Invalid amount"), "{refusal}");
    }
}

#[tokio::test]
async fn a_decimal_gets_the_digits_of_a_float() {
    let registry = registry(tools!(self));
    let mut random = fastrand::Rng::with_seed(7);
    for _ in 0..200 {
        let digits = format!("{}.{:03}7", random.u8(1..100), random.u16(..1000));
        let arguments = json!({"amount": digits.parse::<f64>().unwrap()});
        for tool in ["pay", "settle"] {
            let paid = answer(&registry, tool, arguments.clone()).await;
            assert_eq!(paid, format!("{digits:?}"));
        }
    }
    assert_eq!(answer(&registry, "tip", json!({})).await, r#""5.1""#);
    let lines = json!({"lines": [
        {"kind": "Item", "price": 1e-7},
        {"kind": "Weight", "kilos": 19.99},
        {"kind": "Item", "price": null},
    ]});
    let billed = answer(&registry, "bill", lines).await;
    assert_eq!(billed, r#"["0.0000001",19.99,null]"#);
}

#[tokio::test]
async fn a_float_goes_to_the_same_variant_or_field_as_without_decimals() {
    let registry = registry(tools!(self));
    let arguments = json!({"named": 1.5, "float": 1.5, "count": 1.5});
    let readings = answer(&registry, "quote", arguments).await;
    assert_eq!(readings, "[false, true, true]");
    let converted = answer(&registry, "convert", json!({"rate": 1.5})).await;
    assert_eq!(converted, "1.5");
}

#[tokio::test]
async fn a_const_bound_takes_its_own_value() {
    let registry = registry(tools!(self));
    for share in [0.1, 0.7] {
        let mixed = answer(&registry, "mix", json!({"share": share})).await;
        assert_eq!(mixed, share.to_string());
    }
}

macro_rules! charging {
    ($price:expr) => {
        #[toolspec::tool(
            what = "Charge.", use_when = "testing.", not_for = "work.", output = "a sum.", gotcha = "it is fake.",
            confirm = format!("Charge {} for {extras:?}?", count * $price)
        )]
        async fn charge(
            /** How many. */ #[arg(default = $price * 2)] count: u32,
            /** Extras. */ #[arg(default = [$price * 3])] extras: Vec<u32>,
        ) -> u32 {
            count * $price + extras.iter().sum::<u32>()
        }
    };
}
charging!(10 + 5);

#[tokio::test]
async fn a_macros_expression_stays_one_operand() {
    let call = toolspec::Call::new("charge", json!({}));
    let toolspec::Outcome::NeedsAnswer(paused) = registry(tools!(self)).dispatch(call).await else {
        panic!("it did not ask");
    };
    assert_eq!(paused.question().message(), "Charge 450 for [45]?");
}

#[tokio::test]
async fn a_decimals_example_is_within_its_bounds() {
    let refusal = answer(&registry(tools!(self)), "tip", json!({"amount": "abc"})).await;
    assert!(refusal.contains("with a value of at least 5"), "{refusal}");
    assert!(refusal.ends_with(r#"Example: amount="5""#), "{refusal}");
}

#[tokio::test]
async fn a_bound_holds_for_the_other_form_of_a_lenient_type() {
    let registry = registry(tools!(self));
    for (arguments, start) in [
        (json!({"seconds": "600"}), "Invalid seconds"),
        (json!({"days": 9}), "Invalid days"),
        (
            json!({"seconds": "soon", "days": 5}),
            r#"Some(Other("soon")) Some(Other(5))"#,
        ),
    ] {
        let got = answer(&registry, "rest", arguments).await;
        assert!(got.starts_with(start), "{got}");
    }
}

#[test]
fn a_decimal_in_a_result_may_have_an_exponent() {
    let catalog = suite::catalog(tools!(self::balance));
    let schema = catalog.tools()[0].output_schema().unwrap();
    assert_eq!(schema["properties"]["dust"], json!({"type": "string"}));
}
