//! One trial: shows a model the tools and a request, and judges what it calls.

use serde_json::Value;

use super::compare::differences;
use super::conversation::Conversation;
use super::{Case, Error, Eval, Mode, Sender, Trial, Verdict};
use crate::arguments::unwrap_arguments;
use crate::call::{Caller, ToolError};
use crate::catalog::Tool;
use crate::on_demand::{CALL_TOOL, gather_arguments};
use crate::providers::{ResponseKind, turn};
use crate::registry::Registry;

/// How many responses a model gets, on demand, to search and read before it must call.
const MAX_TURNS: usize = 8;

/// What all trials of a run share.
pub(super) struct Bench<'e, 's> {
    eval: &'e Eval,
    send: &'e Sender<'s>,
    /// Repairs arguments. It has no state, and no call is made on it.
    registry: Registry,
}

/// A call of one of the user's tools.
struct Pick {
    name: String,
    arguments: Value,
}

/// How the model's part ended.
enum Ending {
    /// It called these, or answered without a call.
    Picked(Vec<Pick>),
    /// It reached a token limit before any call.
    CutOff,
    /// It made no call that could run, for this reason.
    Unfinished(String),
}

/// What one call, or the lack of one, amounts to.
struct Finding {
    verdict: Verdict,
    called: Option<String>,
    arguments: Option<Value>,
    details: Vec<String>,
}

impl<'e, 's> Bench<'e, 's> {
    pub(super) fn new(eval: &'e Eval, send: &'e Sender<'s>) -> Self {
        let registry = Registry::stateless(eval.catalog.clone());
        Self {
            eval,
            send,
            registry,
        }
    }

    /// The case with its arguments repaired, or the reason why no model could pass it.
    pub(super) fn checked(&self, case: &Case) -> Result<Case, Error> {
        if case.request.trim().is_empty() {
            return Err(case.fault("the request is blank"));
        }
        let found = case.tool.as_deref().map(|name| self.find(name));
        let tool = found.transpose().map_err(|error| case.fault(error))?;
        let (tool, arguments) = match (tool, &case.arguments) {
            (Some(tool), Some(arguments)) => (tool, arguments),
            (None, Some(Value::Object(entries))) if !entries.is_empty() => {
                return Err(case.fault("it has arguments but no tool"));
            }
            _ => return Ok(case.clone()),
        };
        let refusal = match self.registry.resolve(tool, arguments.clone()) {
            Ok(repaired) => return Ok(case.clone().with_arguments(repaired)),
            Err(refusal) => refusal.to_string(),
        };
        // A case may leave out arguments that it does not care about.
        let is_example = tool.examples().iter().any(|e| e.arguments == *arguments);
        match refusal.lines().find(|line| !line.starts_with("Missing ")) {
            Some(fault) if !is_example => Err(case.fault(fault)),
            _ => Ok(case.clone()),
        }
    }

    pub(super) async fn trial(&self, mode: Mode, case: &Case) -> Result<Trial, Error> {
        let (api, owner) = (self.eval.api, Caller::owner());
        let shown = self.shown(mode, case);
        let tools = api.definitions(shown.catalog());
        let mut conversation = Conversation::new(api, shown.prompt(&owner), tools, &case.request);
        let ending = self.converse(&mut conversation, &shown, mode).await?;
        let finding = self.judge(case, ending);
        Ok(Trial {
            request: case.request.clone(),
            mode,
            expected: case.tool.clone(),
            called: finding.called,
            passed: finding.verdict == Verdict::Passed,
            verdict: finding.verdict,
            arguments: finding.arguments,
            details: finding.details,
            tokens: conversation.tokens,
        })
    }

    /// The tools as the model gets them, without the examples that would give the answer away.
    fn shown(&self, mode: Mode, case: &Case) -> Registry {
        let mut catalog = self.eval.catalog.without_example(&case.request);
        if mode == Mode::OnDemand {
            let hidden = Registry::stateless(catalog);
            return match &self.eval.embeddings {
                Some(embeddings) => hidden.on_demand_with(embeddings.clone()),
                None => hidden.on_demand(),
            };
        }
        // Another wording of the request, perhaps in another language, has the same arguments.
        if let Some(tool) = case.tool.as_deref().and_then(|name| self.find(name).ok()) {
            for example in tool.examples() {
                let repaired = self.registry.resolve(tool, example.arguments.clone()).ok();
                if repaired == case.arguments {
                    catalog = catalog.without_example(&example.request);
                }
            }
        }
        Registry::stateless(catalog.with_compact(mode == Mode::Compact))
    }

    /// Talks until the model picks a tool or gives up. On demand, its searches are answered.
    async fn converse(
        &self,
        conversation: &mut Conversation,
        shown: &Registry,
        mode: Mode,
    ) -> Result<Ending, Error> {
        let api = self.eval.api;
        for _ in 0..MAX_TURNS {
            let sent = (self.send)(conversation.request()).await;
            let response = sent.map_err(|error| Error::of_request(&*error))?;
            conversation.count(&response);
            let calls = match turn::calls(api, &response) {
                Ok(calls) => calls,
                Err(error) => {
                    return match error.kind() {
                        ResponseKind::CutOff => Ok(Ending::CutOff),
                        ResponseKind::Malformed => Ok(Ending::Unfinished(error.to_string())),
                        _ => Err(Error::of_request(&error)),
                    };
                }
            };
            if let Some(obstacle) = calls.iter().find_map(|call| call.obstacle()) {
                return Ok(Ending::Unfinished(obstacle.into()));
            }
            let picks = calls.iter().map(|call| Pick {
                name: call.name.into(),
                arguments: call.arguments.clone(),
            });
            if mode != Mode::OnDemand || calls.is_empty() {
                return Ok(Ending::Picked(picks.collect()));
            }
            // `call_tool` is the only way to a user's tool, so a turn that has one is never run.
            let wrapped: Vec<_> = picks.filter(|pick| pick.name == CALL_TOOL).collect();
            if !wrapped.is_empty() {
                return Ok(unwrap_picks(shown, wrapped));
            }
            let results = api.run_calls(shown, &Caller::owner(), &response).await;
            let results = results.map_err(|error| Error::of_request(&error))?;
            conversation.append(&response, results);
        }
        let reason = format!("the model was still searching after {MAX_TURNS} turns");
        Ok(Ending::Unfinished(reason))
    }

    /// Of several calls, each must be a valid call of the expected tool, and one must have the right
    /// arguments.
    fn judge(&self, case: &Case, ending: Ending) -> Finding {
        let without_call = |verdict, details| Finding {
            verdict,
            called: None,
            arguments: None,
            details,
        };
        let picks = match ending {
            Ending::Picked(picks) => picks,
            Ending::CutOff if case.tool.is_none() => Vec::new(),
            Ending::CutOff => {
                let reason = "the model reached its token limit before any call";
                return without_call(Verdict::Unfinished, vec![reason.into()]);
            }
            Ending::Unfinished(reason) => return without_call(Verdict::Unfinished, vec![reason]),
        };
        let findings = picks.into_iter().map(|pick| self.judge_call(case, pick));
        let decisive = findings.min_by_key(|finding| match finding.verdict {
            Verdict::WrongTool => 0,
            Verdict::Refused => 1,
            Verdict::Passed => 2,
            _ => 3,
        });
        decisive.unwrap_or_else(|| match case.tool {
            Some(_) => without_call(Verdict::NoCall, Vec::new()),
            None => without_call(Verdict::Passed, Vec::new()),
        })
    }

    fn judge_call(&self, case: &Case, pick: Pick) -> Finding {
        let mut finding = Finding {
            verdict: Verdict::WrongTool,
            called: Some(pick.name.clone()),
            arguments: None,
            details: Vec::new(),
        };
        let Ok(tool) = self.find(&pick.name) else {
            finding.details.push("there is no such tool".into());
            return finding;
        };
        let resolved = self.registry.resolve(tool, pick.arguments);
        if let Ok(arguments) = &resolved {
            finding.arguments = Some(tool.signature().without_secrets(arguments));
        }
        if finding.called != case.tool {
            return finding;
        }
        match (resolved, &case.arguments) {
            (Err(refusal), _) => {
                finding.verdict = Verdict::Refused;
                finding.details = refusal.to_string().lines().map(String::from).collect();
            }
            (Ok(_), None) => finding.verdict = Verdict::Passed,
            (Ok(sent), Some(expected)) => {
                let schema = &tool.signature().schema;
                finding.details = differences(schema, &case.request, expected, &sent);
                finding.verdict = match finding.details[..] {
                    [] => Verdict::Passed,
                    _ => Verdict::WrongArguments,
                };
            }
        }
        finding
    }

    fn find(&self, name: &str) -> Result<&'e Tool, ToolError> {
        self.eval.catalog.find(&Caller::owner(), name)
    }
}

/// The calls inside calls of `call_tool`.
fn unwrap_picks(front: &Registry, wrapped: Vec<Pick>) -> Ending {
    let call_tool = front.catalog().get(CALL_TOOL);
    let call_tool = call_tool.expect("on demand, there is a `call_tool`");
    let mut picks = Vec::new();
    for mut pick in wrapped {
        unwrap_arguments(&mut pick.arguments);
        gather_arguments(&mut pick.arguments);
        match front.resolve(call_tool, pick.arguments) {
            Ok(inner) => picks.push(Pick {
                name: inner["name"].as_str().unwrap_or_default().into(),
                arguments: inner["arguments"].clone(),
            }),
            Err(refusal) => return Ending::Unfinished(format!("{CALL_TOOL} refused: {refusal}")),
        }
    }
    Ending::Picked(picks)
}
