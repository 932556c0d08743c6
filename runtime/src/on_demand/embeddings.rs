//! How near in meaning a request is to each tool, by the user's embedding model.

use std::collections::HashMap;
use std::error::Error;
use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use futures_util::future::BoxFuture;
use tokio::sync::Mutex;
use tokio::time::{Instant, timeout};

use crate::call::{BoxError, describe_chain};
use crate::catalog::{Catalog, Tool};
use crate::text::cut;
use crate::text::terms::words;

/// The most texts in one call of the function. Some servers take no more.
const BATCH: usize = 32;
/// Small models read no more than this, and some servers refuse what a model cannot read.
const MAX_CHARACTERS: usize = 1000;
const TIMEOUT: Duration = Duration::from_secs(15);
/// How long a model that did not answer is left alone, so that not every search waits for it.
const REST_AFTER_TIMEOUT: Duration = Duration::from_secs(60);
/// How long the searches that waited for a failed batch go without the model, and do not each try it.
const REST_AFTER_FAILED_BATCH: Duration = Duration::from_secs(5);

type Vector = Vec<f32>;
type Embed = dyn Fn(Vec<String>) -> BoxFuture<'static, Result<Vec<Vector>, BoxError>> + Send + Sync;
type Compare =
    dyn Fn(Catalog, String) -> BoxFuture<'static, Result<Vec<f32>, String>> + Send + Sync;

/// An embedding model, with which [`Registry::on_demand_with`](crate::Registry::on_demand_with)
/// searches by meaning. Clones share the tools' vectors.
///
/// Each tool's text and example requests are embedded once, at the first search that sees them. If
/// the model fails, or takes more than 15 seconds, keywords answer and the log says why.
///
/// ```
/// use toolspec::{Embeddings, Registry};
///
/// # async fn embed(_: &[String]) -> std::io::Result<Vec<Vec<f32>>> { Ok(Vec::new()) }
/// fn search_by_meaning(registry: Registry) -> Registry {
///     registry.on_demand_with(Embeddings::new(|texts| async move { embed(&texts).await }))
/// }
/// ```
// The model is behind a `dyn`, so that a program which makes none links none of this file.
#[derive(Clone)]
pub struct Embeddings(Arc<Compare>);

impl Embeddings {
    /// `embed` gets up to 32 texts, and gives one vector for each, in order.
    pub fn new<F, E>(embed: impl Fn(Vec<String>) -> F + Send + Sync + 'static) -> Self
    where
        F: Future<Output = Result<Vec<Vec<f32>>, E>> + Send + 'static,
        E: Into<Box<dyn Error + Send + Sync>>,
    {
        Self::from_boxed(Box::new(move |texts| {
            let vectors = embed(texts);
            Box::pin(async { vectors.await.map_err(Into::into) })
        }))
    }

    fn from_boxed(embed: Box<Embed>) -> Self {
        let model = Arc::new(Model {
            embed,
            known: Mutex::default(),
            rests_until: Mutex::default(),
        });
        Self(Arc::new(move |catalog, query| {
            let model = Arc::clone(&model);
            Box::pin(async move { model.similarities(catalog.tools(), query).await })
        }))
    }

    /// The cosine between `query` and each tool, or a clause that says why there is none.
    pub(super) fn similarities(
        &self,
        catalog: &Catalog,
        query: &str,
    ) -> BoxFuture<'static, Result<Vec<f32>, String>> {
        (self.0)(catalog.clone(), query.into())
    }
}

impl fmt::Debug for Embeddings {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Embeddings").finish_non_exhaustive()
    }
}

struct Model {
    embed: Box<Embed>,
    /// The unit vector of each text of a tool. It stays locked while texts are added, so that
    /// searches which start together do not all embed the catalog.
    known: Mutex<HashMap<String, Vector>>,
    rests_until: Mutex<Option<Instant>>,
}

impl Model {
    async fn similarities(&self, tools: &[Tool], query: String) -> Result<Vec<f32>, String> {
        self.check_rest().await?;
        let query = self.unit_vectors(&[query]).await?.remove(0);
        let texts: Vec<_> = tools.iter().map(texts_of).collect();
        let mut known = self.known.lock().await;
        self.learn(&texts, &mut known).await?;

        let mut similarities = Vec::new();
        for texts in &texts {
            // A tool stands for the mean of its texts, which points the same way as their sum.
            let mut sum = vec![0.0; query.len()];
            for vector in texts.iter().map(|text| &known[text]) {
                if vector.len() != sum.len() {
                    known.clear();
                    return Err("the embedding model gave vectors of different lengths".into());
                }
                for (total, part) in sum.iter_mut().zip(vector) {
                    *total += part;
                }
            }
            similarities.push(dot(&query, &unit(sum)));
        }
        Ok(similarities)
    }

    /// Adds the texts that are not known yet. What was learnt before a failure is kept.
    async fn learn(
        &self,
        texts: &[Vec<String>],
        known: &mut HashMap<String, Vector>,
    ) -> Result<(), String> {
        let needed = || texts.iter().flatten();
        // Tools that are made at run time come and go.
        if known.len() > 2 * needed().count() + 1000 {
            *known = needed()
                .filter_map(|text| known.remove_entry(text))
                .collect();
        }
        let missing = needed().filter(|text| !known.contains_key(*text));
        let missing: Vec<_> = missing.cloned().collect();
        for batch in missing.chunks(BATCH) {
            self.check_rest().await?;
            let vectors = self.unit_vectors(batch).await;
            if vectors.is_err() {
                self.rest(REST_AFTER_FAILED_BATCH).await;
            }
            known.extend(batch.iter().cloned().zip(vectors?));
        }
        Ok(())
    }

    async fn rest(&self, time: Duration) {
        let mut until = self.rests_until.lock().await;
        *until = until.max(Some(Instant::now() + time));
    }

    async fn check_rest(&self) -> Result<(), String> {
        if *self.rests_until.lock().await > Some(Instant::now()) {
            return Err("the embedding model has just failed, and is left alone for now".into());
        }
        Ok(())
    }

    async fn unit_vectors(&self, texts: &[String]) -> Result<Vec<Vector>, String> {
        let Ok(answer) = timeout(TIMEOUT, (self.embed)(texts.to_vec())).await else {
            self.rest(REST_AFTER_TIMEOUT).await;
            return Err(format!(
                "the embedding model did not answer within {TIMEOUT:?}"
            ));
        };
        let vectors = answer
            .map_err(|error| format!("the embedding model failed: {}", describe_chain(&*error)))?;
        let is_usable = |vector: &Vector| dot(vector, vector).is_finite() && !vector.is_empty();
        if vectors.len() != texts.len() || !vectors.iter().all(is_usable) {
            return Err("the embedding model did not give one vector of numbers a text".into());
        }
        Ok(vectors.into_iter().map(unit).collect())
    }
}

/// What the tool is for, then each of its example requests. `not_for` would pull the wrong way.
fn texts_of(tool: &Tool) -> Vec<String> {
    let name = words(tool.bare_name()).join(" ");
    let parts = tool.parts();
    let purpose = format!("{name}: {} {}", parts.what, parts.use_when.join(" "));
    let requests = tool.examples().iter().map(|example| &example.request);
    let texts = std::iter::once(&purpose).chain(requests);
    texts.map(|text| cut(text, MAX_CHARACTERS).into()).collect()
}

fn dot(left: &[f32], right: &[f32]) -> f32 {
    left.iter().zip(right).map(|(a, b)| a * b).sum()
}

fn unit(mut vector: Vector) -> Vector {
    let length = dot(&vector, &vector).sqrt().max(f32::MIN_POSITIVE);
    for part in &mut vector {
        *part /= length;
    }
    vector
}
