//! A call's answers, sealed into the `requestState` that a client of 2026-07-28 sends back.
//!
//! The state is signed, and the client can read it. It holds the questions and the answers, which
//! the client has seen, and none of the arguments. There are two seals. The outer one shows that
//! the whole is ours. Inside, each question is a ticket, sealed for one caller, tool and set of
//! arguments, and for ten minutes. So a state that is not ours is an error, while a ticket that no
//! longer holds only means that the user is asked again.

use std::sync::LazyLock;
use std::time::Duration;

use rmcp::ErrorData;
use rmcp::model::{RequestStateCodec, SealOptions};
use serde_json::{Value, json};
use uuid::Uuid;

use crate::call::{Answer, Call, Caller, Question};

const KEY_VARIABLE: &str = "TOOLSPEC_STATE_KEY";
const TICKET_LIFETIME: Duration = Duration::from_secs(600);

/// Without the variable, the key is this process's own.
pub(super) fn codec() -> Result<&'static RequestStateCodec, String> {
    static CODEC: LazyLock<Option<RequestStateCodec>> = LazyLock::new(|| {
        let key = match std::env::var_os(KEY_VARIABLE) {
            Some(key) => key.as_encoded_bytes().trim_ascii().to_vec(),
            None => [Uuid::new_v4().into_bytes(), Uuid::new_v4().into_bytes()].concat(),
        };
        RequestStateCodec::try_new(key).ok()
    });
    CODEC.as_ref().ok_or_else(|| {
        format!(
            "{KEY_VARIABLE} needs at least 32 random bytes, such as from `openssl rand -hex 32`"
        )
    })
}

/// The rounds that one call has been through.
pub(super) struct Rounds<'a> {
    codec: &'a RequestStateCodec,
    /// What a ticket is sealed for.
    binding: Vec<u8>,
    /// Each a ticket and the client's response, in the order in which they were answered.
    answered: Vec<Value>,
}

impl<'a> Rounds<'a> {
    pub(super) fn new(
        codec: &'a RequestStateCodec,
        server: &str,
        caller: &Caller,
        tool: &str,
        arguments: &Value,
    ) -> Self {
        let mut binding = json!([server, caller.identity(), tool, arguments]);
        // Some crate may have turned on serde_json's `preserve_order`.
        binding.sort_all_objects();
        Self {
            codec,
            binding: binding.to_string().into_bytes(),
            answered: Vec::new(),
        }
    }

    /// Gives `call` the answers in `state` that still count. `response_to` has this request's own
    /// responses, of which only the one to the question that `state` waits for is read.
    pub(super) fn resume(
        &mut self,
        mut call: Call,
        state: &str,
        response_to: &dyn Fn(&str) -> Option<Value>,
    ) -> Result<Call, ErrorData> {
        let state: Value = self.codec.open_json(state).map_err(|_| {
            let message = format!(
                "The tool did not run: its requestState is damaged, or was sealed with another key. \
                 Replicas have to share {KEY_VARIABLE}, and without it a restart changes the key."
            );
            ErrorData::invalid_params(message, None)
        })?;
        for round in state.as_array().into_iter().flatten() {
            let Some((name, message)) = self.open_ticket(&round["ticket"]) else {
                // The later answers were given with this one in mind.
                break;
            };
            let response = round
                .get("response")
                .cloned()
                .or_else(|| response_to(&name));
            let Some(answer) = response.as_ref().and_then(read_answer) else {
                break;
            };
            let earlier = self
                .answered
                .iter()
                .position(|earlier| earlier["name"] == name);
            self.answered.truncate(earlier.unwrap_or(usize::MAX));
            self.answered
                .push(json!({"name": name, "ticket": round["ticket"], "response": response}));
            call = call.with_answer(name, message, answer);
        }
        Ok(call)
    }

    /// The state that waits for an answer to `question`.
    pub(super) fn seal(mut self, question: &Question) -> String {
        let options = SealOptions::new()
            .associated_data(&self.binding)
            .ttl(TICKET_LIFETIME);
        let asked = json!([question.name(), question.message()]).to_string();
        let ticket = self.codec.seal_with(asked.as_bytes(), &options);
        self.answered.push(json!({ "ticket": ticket }));
        self.codec
            .seal(Value::Array(self.answered).to_string().as_bytes())
    }

    /// The question's name and message, if the ticket is for this call and has not expired.
    fn open_ticket(&self, ticket: &Value) -> Option<(String, String)> {
        let asked: Value = self
            .codec
            .open_json_with(ticket.as_str()?, &self.binding)
            .ok()?;
        Some((asked[0].as_str()?.into(), asked[1].as_str()?.into()))
    }
}

/// An elicitation's result as an answer. None if it is no such result.
pub(super) fn read_answer(response: &Value) -> Option<Answer> {
    match (response["action"].as_str()?, &response["content"]) {
        ("accept", Value::Object(fields)) => Some(Answer::Accept(fields.clone())),
        ("accept", Value::Null) => Some(Answer::yes()),
        ("decline", _) => Some(Answer::Decline),
        ("cancel", _) => Some(Answer::Cancel),
        _ => None,
    }
}
