//! The stages of reading, put together.

use std::collections::{HashMap, HashSet};

use super::align::{Aligner, Answer, Part};
use super::choose::Candidates;
use super::decode::{self, Decode};
use super::{Citation, Grounds, Limits, Mend, MendKind};
use crate::json::{Json, Tree, from_json};
use crate::schema::Dialect;
use crate::schema::wire;
use crate::shape::{ANY, Shape};
use crate::validate::{Judge, Pointer, Scope, ValidationError};

/// Reads replies of one shape, asked for in one dialect.
#[derive(Clone, Copy)]
pub(crate) struct Reader<'s, 'i> {
    /// The input that `#[verbatim]` values must occur in, if there is one.
    pub grounds: Option<&'i dyn Grounds>,
    pub shape: &'s Shape<'s>,
    /// For a run-time schema, which says more than its shape and keeps unknown keys.
    pub judge: Option<&'static dyn Judge>,
    pub dialect: &'s Dialect,
    pub limits: Limits,
}

/// A value from a later reply that replaces the one at `path`.
#[derive(Clone)]
pub(crate) struct Patch {
    pub path: Pointer,
    /// As the model wrote it, which is known to parse.
    pub json: String,
}

/// What came of a reply.
pub(crate) struct Reading {
    pub error: Option<ValidationError>,
    pub mends: Vec<Mend>,
    pub citations: Vec<Citation>,
    /// The answer as canonical JSON, with `null` for what could not be read. Empty if there is no answer.
    pub json: String,
}

impl<'s> Reader<'s, '_> {
    pub fn plain(shape: &'s Shape<'s>) -> Self {
        Self { grounds: None, shape, judge: None, dialect: &Dialect::GENERIC, limits: Limits::default() }
    }

    /// Writes a valid value as a model would have to in `dialect`.
    pub fn encode(&self, json: &str, dialect: &Dialect) -> Result<String, ValidationError> {
        let Reading { error, json, .. } = self.read(json, &[], &mut |_, _| Ok(Vec::new()));
        error.map_or_else(|| Ok(self.aligner().encode_root(self.shape, Tree::of_valid(&json).root(), dialect)), Err)
    }

    pub fn read(&self, text: &str, patches: &[Patch], decode: Decode<'_>) -> Reading {
        // The shape of a run-time schema may be narrower than the schema, and must not mend what is valid.
        let has_wire_forms = !self.dialect.free_json || wire::wraps_root(self.shape, self.dialect);
        if self.judge.is_some() && !has_wire_forms && patches.is_empty() {
            let reading = Self { shape: &ANY, ..*self }.read_shaped(text, &[], decode);
            if reading.error.is_none() {
                return reading;
            }
        }
        self.read_shaped(text, patches, decode)
    }

    fn read_shaped(&self, text: &str, patches: &[Patch], decode: Decode<'_>) -> Reading {
        let aligned = self.align(text, patches, HashSet::new(), |aligner| {
            let Aligner { out: json, mut issues, mends, citations, tally, refined, sizes, .. } = aligner;
            let omitted = tally.issues - issues.len();
            if let Some(judge) = self.judge.filter(|_| tally.undecodable == 0) {
                let known: HashSet<_> = issues.iter().map(|issue| issue.path.clone()).collect();
                let judged = from_json(&json).map(|value| judge.issues(&value)).unwrap_or_default();
                issues.extend(judged.into_iter().filter(|issue| !known.contains(&issue.path)));
            }
            // Refinements run beside failed checks too, so that one re-ask can name everything.
            if tally.issues == 0 || (refined && tally.undecodable == 0 && omitted == 0) {
                let scope = refined.then(|| Scope {
                    after_reading: true,
                    sizes,
                    judge: None,
                    invalid: issues.iter().map(|issue| issue.path.0.clone()).collect(),
                });
                match decode(&json, scope) {
                    Ok(refused) => issues.extend(refused),
                    Err(error) if issues.is_empty() => issues.push(decode::issue(&json, &error)),
                    Err(_) => {}
                }
            }
            Reading {
                error: (!issues.is_empty()).then_some(ValidationError { issues, omitted }),
                mends,
                citations,
                json,
            }
        });
        aligned.unwrap_or_else(|error| Reading {
            error: Some(error),
            mends: Vec::new(),
            citations: Vec::new(),
            json: String::new(),
        })
    }

    /// Those of the `wanted` paths that a patch could replace.
    pub fn parts(&self, text: &str, patches: &[Patch], wanted: HashSet<Pointer>) -> HashMap<Pointer, Part<'s>> {
        self.align(text, patches, wanted, |aligner| aligner.parts).unwrap_or_default()
    }

    /// Shows `look` the one JSON value of the reply that was meant as the answer, valid or not.
    pub fn find<R>(&self, text: &str, look: impl FnOnce(Json<'_>) -> Option<R>) -> Option<R> {
        let candidates = Candidates::scan(text, self.shape, self.limits).ok()?;
        let Answer::One(json) = candidates.choose(self.shape, &mut self.aligner()).ok()?.answer else { return None };
        look(json)
    }

    fn aligner(&self) -> Aligner<'s, 's> {
        Aligner::new(self.dialect, self.limits, self.judge.is_some())
    }

    fn align<R>(
        &self,
        text: &str,
        patches: &[Patch],
        wanted: HashSet<Pointer>,
        finish: impl FnOnce(Aligner<'s, '_>) -> R,
    ) -> Result<R, ValidationError> {
        let trees: Vec<_> = patches.iter().map(|patch| Tree::of_valid(&patch.json)).collect();
        let candidates = Candidates::scan(text, self.shape, self.limits)?;
        let mut aligner = self.aligner();
        aligner.patches = patches.iter().zip(&trees).map(|(patch, tree)| (patch.path.as_str(), tree.root())).collect();
        (aligner.wanted, aligner.grounds) = (wanted, self.grounds);

        let chosen = candidates.choose(self.shape, &mut aligner)?;
        for (kind, applies) in [(MendKind::Surroundings, chosen.surrounded), (MendKind::Syntax, chosen.lenient)] {
            if applies {
                aligner.mend(kind, "");
            }
        }
        aligner.answer(self.shape, &chosen.answer);
        Ok(finish(aligner))
    }
}
