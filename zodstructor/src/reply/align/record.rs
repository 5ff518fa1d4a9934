//! Noting issues and mends, and taking them back after a trial.

use super::Aligner;
use super::expected;
use crate::json::{Json, excerpt};
use crate::reply::{Mend, MendKind};
use crate::schema::Dialect;
use crate::shape::Place;
use crate::validate::{Issue, IssueKind};

/// The most bytes of issues, and of mends, that are kept. Further ones are only counted.
const RECORD_BUDGET: usize = 16 << 20;

#[derive(Clone, Copy, Default)]
pub(in crate::reply) struct Tally {
    pub issues: usize,
    /// Issues that serde would raise too.
    pub undecodable: usize,
    pub mends: usize,
    pub dropped_keys: usize,
    /// Tells one set of dropped keys from another.
    pub dropped_ids: usize,
}

/// A state to return to.
#[derive(Clone, Copy)]
pub(super) struct Mark {
    pub out: usize,
    pub issues: usize,
    pub mends: usize,
    pub citations: usize,
    pub tally: Tally,
}

impl<'s> Aligner<'s, '_> {
    #[cold]
    pub(super) fn raise(&mut self, undecodable: bool, issue: impl FnOnce(&Self) -> Issue) {
        self.tally.issues += 1;
        self.tally.undecodable += usize::from(undecodable);
        if !self.quiet && (self.issue_bytes < RECORD_BUDGET || self.issues.is_empty()) {
            let issue = issue(self);
            self.issue_bytes += size_of::<Issue>() + issue.path.0.len() + issue.message.len();
            self.issues.push(issue);
        }
    }

    pub(super) fn raise_here<M: AsRef<str>>(
        &mut self,
        undecodable: bool,
        kind: IssueKind,
        found: Option<&str>,
        message: impl FnOnce() -> M,
    ) {
        self.raise(undecodable, |at| Issue::new(at.path.clone(), kind, message().as_ref(), found));
    }

    /// Raises an issue in place of a value.
    pub(super) fn reject(&mut self, kind: IssueKind, found: Option<&str>, message: impl FnOnce() -> String) {
        self.out.push_str("null");
        self.raise_here(true, kind, found, message);
    }

    /// Rejects a value that is of another sort altogether.
    pub(super) fn mismatch(&mut self, place: &Place<'s, '_>, json: Json<'_>) {
        self.misfit = json.id();
        self.reject(IssueKind::Type, Some(json.source()), || format!("expected {}", expected::expected(place)));
    }

    #[cold]
    pub fn mend(&mut self, kind: MendKind, detail: &str) {
        self.tally.mends += 1;
        if !self.quiet && (self.mend_bytes < RECORD_BUDGET || kind == MendKind::Caught) {
            let mend = Mend { path: self.path.clone(), kind, detail: excerpt(detail, 120) };
            self.mend_bytes += size_of::<Mend>() + mend.path.0.len() + mend.detail.len();
            self.mends.push(mend);
        }
    }

    #[inline]
    pub(super) fn mark(&self) -> Mark {
        Mark {
            out: self.out.len(),
            issues: self.issues.len(),
            mends: self.mends.len(),
            citations: self.citations.len(),
            tally: self.tally,
        }
    }

    pub(super) fn rewind(&mut self, mark: Mark) {
        self.out.truncate(mark.out);
        self.issues.truncate(mark.issues);
        self.mends.truncate(mark.mends);
        self.citations.truncate(mark.citations);
        self.tally = mark.tally;
    }

    /// Counts what `read` would find, and leaves no trace of it.
    pub(super) fn trial(&mut self, read: impl FnOnce(&mut Self)) -> Tally {
        let (mark, was_quiet) = (self.mark(), self.quiet);
        (self.quiet, self.tally, self.misfit) = (true, Tally::default(), 0);
        read(self);
        let tally = self.tally;
        self.rewind(mark);
        self.quiet = was_quiet;
        tally
    }

    /// Runs `read` on a tree that is about to be dropped, whose ids must not be remembered.
    pub(super) fn on_other_tree<R>(&mut self, read: impl FnOnce(&mut Self) -> R) -> R {
        let choices = std::mem::take(&mut self.choices);
        let result = read(self);
        self.choices = choices;
        result
    }

    /// Runs `read` with no mends and no wire forms, to see canonical JSON as serde will.
    pub(super) fn as_serde<R>(&mut self, read: impl FnOnce(&mut Self) -> R) -> R {
        let saved = (self.mending, self.dialect);
        (self.mending, self.dialect) = (false, &Dialect::GENERIC);
        let result = self.on_other_tree(read);
        (self.mending, self.dialect) = saved;
        result
    }
}
