//! Who is calling, and so which tools exist for them.

use std::collections::BTreeSet;
use std::sync::{Arc, OnceLock};

use http::Extensions;

/// A user, their scopes, and typed values that tools take as [`Extension`](crate::Extension).
///
/// The default is an anonymous caller without scopes.
///
/// ```
/// use toolspec::Caller;
///
/// #[derive(Clone)]
/// struct Tenant(u32);
///
/// let caller = Caller::named("u_7").with_scopes(["billing"]).with_extension(Tenant(3));
/// assert!(caller.has_scope("billing") && !caller.has_scope("admin"));
/// ```
#[derive(Clone, Debug, Default)]
pub struct Caller(Arc<Inner>);

#[derive(Clone, Debug, Default)]
struct Inner {
    user: Option<String>,
    is_owner: bool,
    subject: Option<Subject>,
    scopes: BTreeSet<String>,
    step_up: Option<StepUp>,
    extensions: Extensions,
}

/// Whom a token was issued to. An id is unique only among those of its issuer.
#[derive(Clone, Debug)]
struct Subject {
    issuer: String,
    id: String,
}

/// Tells the adapter which scopes a refused call needed, so that it can ask the client for them.
#[derive(Clone, Debug, Default)]
pub(crate) struct StepUp(Arc<OnceLock<FirstCall>>);

#[derive(Debug)]
enum FirstCall {
    Admitted,
    Refused { needed_scopes: Vec<String> },
}

#[allow(dead_code, reason = "only OAuth steps up")]
impl StepUp {
    /// Every scope of the tool that was refused, if one was.
    pub(crate) fn needed_scopes(&self) -> Option<&[String]> {
        match self.0.get()? {
            FirstCall::Refused { needed_scopes } => Some(needed_scopes),
            FirstCall::Admitted => None,
        }
    }
}

impl Caller {
    /// Nobody in particular, without scopes.
    pub fn anonymous() -> Self {
        Self::default()
    }

    /// A known user, without scopes so far.
    pub fn named(user: impl Into<String>) -> Self {
        Self(Arc::new(Inner {
            user: Some(user.into()),
            ..Inner::default()
        }))
    }

    /// Whoever started the process. The owner has every scope.
    pub fn owner() -> Self {
        Self(Arc::new(Inner {
            is_owner: true,
            ..Inner::default()
        }))
    }

    /// Grants more scopes.
    #[must_use]
    pub fn with_scopes<S: Into<String>>(mut self, scopes: impl IntoIterator<Item = S>) -> Self {
        Arc::make_mut(&mut self.0)
            .scopes
            .extend(scopes.into_iter().map(Into::into));
        self
    }

    /// Adds a value, in place of an earlier one of its type.
    #[must_use]
    pub fn with_extension<T: Clone + Send + Sync + 'static>(mut self, value: T) -> Self {
        Arc::make_mut(&mut self.0).extensions.insert(value);
        self
    }

    /// Bases [`Self::identity`] on a token's issuer and subject, whatever the user is called.
    #[must_use]
    pub fn with_subject(mut self, issuer: impl Into<String>, subject: impl Into<String>) -> Self {
        Arc::make_mut(&mut self.0).subject = Some(Subject {
            issuer: issuer.into(),
            id: subject.into(),
        });
        self
    }

    /// Lets the caller see tools whose scopes they lack. A call of one is noted in `step_up`.
    #[allow(dead_code, reason = "only OAuth steps up")]
    pub(crate) fn with_step_up(mut self, step_up: StepUp) -> Self {
        Arc::make_mut(&mut self.0).step_up = Some(step_up);
        self
    }

    /// Adds what a request's layers inserted. The caller's own values win.
    #[allow(dead_code, reason = "only the servers have requests")]
    pub(crate) fn over_request(mut self, mut request: Extensions) -> Self {
        let own = &mut Arc::make_mut(&mut self.0).extensions;
        request.extend(std::mem::take(own));
        *own = request;
        self
    }

    /// The user's id, if known.
    pub fn user(&self) -> Option<&str> {
        self.0.user.as_deref()
    }

    /// Whether the caller was granted `scope`, or is the owner.
    pub fn has_scope(&self, scope: &str) -> bool {
        self.0.is_owner || self.0.scopes.contains(scope)
    }

    /// Whether tools that need `scope` are listed for the caller. A caller who can step up sees
    /// them all, and [`Self::authorize`] then refuses the call.
    pub(crate) fn sees(&self, scope: &str) -> bool {
        self.0.step_up.is_some() || self.has_scope(scope)
    }

    /// Checks that the caller has all of a tool's `scopes`. The error lists them all, and a caller
    /// who can step up is asked for them.
    pub(crate) fn authorize<'a>(
        &self,
        scopes: impl Iterator<Item = &'a str> + Clone,
    ) -> Result<(), Vec<String>> {
        if scopes.clone().all(|scope| self.has_scope(scope)) {
            return Ok(());
        }
        let needed: Vec<String> = scopes.map(String::from).collect();
        if let Some(StepUp(first_call)) = &self.0.step_up {
            let needed_scopes = needed.clone();
            let _ = first_call.set(FirstCall::Refused { needed_scopes });
        }
        Err(needed)
    }

    /// Notes that a tool is about to run. If that tool calls another and is refused, the client is
    /// not asked to step up: it would repeat the request, and so the first tool's work.
    pub(crate) fn rule_out_step_up(&self) {
        if let Some(StepUp(first_call)) = &self.0.step_up {
            let _ = first_call.set(FirstCall::Admitted);
        }
    }

    /// A key for what belongs to this caller, such as their tasks. It stays the same when their
    /// token is refreshed or their scopes change, and no user's name can imitate another's key.
    ///
    /// ```
    /// use toolspec::Caller;
    ///
    /// assert_ne!(Caller::named("owner").identity(), Caller::owner().identity());
    /// ```
    pub fn identity(&self) -> String {
        match (&self.0.subject, self.user()) {
            // The length says where the issuer ends.
            (Some(Subject { issuer, id }), _) => format!("subject:{}:{issuer}:{id}", issuer.len()),
            (None, Some(user)) => format!("user:{user}"),
            (None, None) => self.label().to_owned(),
        }
    }

    /// The value of type `T`, if there is one.
    pub fn extension<T: Send + Sync + 'static>(&self) -> Option<&T> {
        self.0.extensions.get()
    }

    /// What the log calls the caller.
    pub(crate) fn label(&self) -> &str {
        match self.user() {
            Some(user) => user,
            None if self.0.is_owner => "owner",
            None => "anonymous",
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn different_callers_have_different_identities() {
        let callers = [
            Caller::anonymous(),
            Caller::owner(),
            Caller::named("anonymous"),
            Caller::named("owner"),
            Caller::named("subject:1:a:b:c"),
            Caller::anonymous().with_subject("a", "b:c"),
            Caller::anonymous().with_subject("a:b", "c"),
        ];
        let identities: BTreeSet<_> = callers.iter().map(Caller::identity).collect();
        assert_eq!(identities.len(), callers.len());
    }

    #[test]
    fn a_subject_keeps_its_identity_under_another_name() {
        let before = Caller::named("ann").with_subject("issuer", "7");
        let after = Caller::named("anne").with_subject("issuer", "7");
        assert_eq!(before.identity(), after.with_scopes(["write"]).identity());
    }

    #[test]
    fn a_caller_who_can_step_up_sees_a_tool_but_may_not_call_it() {
        let reader = Caller::named("ann").with_scopes(["read"]);
        assert!(!reader.sees("write"));

        let step_up = StepUp::default();
        let reader = reader.with_step_up(step_up.clone());
        assert!(reader.sees("write") && !reader.has_scope("write"));
        assert!(reader.authorize(["read"].into_iter()).is_ok());
        assert_eq!(step_up.needed_scopes(), None);
        assert!(reader.authorize(["read", "write"].into_iter()).is_err());
        assert_eq!(step_up.needed_scopes().unwrap(), ["read", "write"]);
    }

    #[test]
    fn a_refusal_inside_a_running_tool_is_no_step_up() {
        let step_up = StepUp::default();
        let caller = Caller::named("ann").with_step_up(step_up.clone());
        caller.rule_out_step_up();
        assert!(caller.authorize(["write"].into_iter()).is_err());
        assert_eq!(step_up.needed_scopes(), None);
    }
}
