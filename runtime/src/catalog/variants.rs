//! The same catalog, shown otherwise: for trials with a model.

use std::sync::Arc;

use super::{Catalog, Tool};

#[allow(dead_code, reason = "only the feature `eval` makes trials")]
impl Catalog {
    /// The same tools, described in one sentence or in full.
    pub(crate) fn with_compact(&self, is_compact: bool) -> Self {
        self.changing(&|tool| tool.is_compact = is_compact)
    }

    /// The same tools, without the examples that have this request.
    pub(crate) fn without_example(&self, request: &str) -> Self {
        self.changing(&|tool| {
            if tool
                .examples()
                .iter()
                .any(|example| example.request == request)
            {
                let others = tool
                    .examples()
                    .iter()
                    .filter(|example| example.request != request);
                tool.examples = others.cloned().collect();
            }
        })
    }

    fn changing(&self, change: &dyn Fn(&mut Tool)) -> Self {
        let mut tools = self.tools().to_vec();
        for tool in &mut tools {
            change(tool);
        }
        Self::of(
            &tools,
            Arc::clone(&self.0.hidden),
            Arc::clone(&self.0.source),
        )
    }
}
