//! All the issues of one value.

use std::fmt;

use super::{Issue, IssueKind, Pointer};

/// Everything that is wrong with a value or a reply. It holds at least one [`Issue`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ValidationError {
    pub(crate) issues: Vec<Issue>,
    pub(crate) omitted: usize,
}

/// The most issues that `Display` lists.
const SHOWN: usize = 50;

impl ValidationError {
    pub(crate) fn new(issues: Vec<Issue>) -> Self {
        Self { issues, omitted: 0 }
    }

    /// An error about the reply as a whole.
    pub(crate) fn whole(kind: IssueKind, message: &str, found: Option<&str>) -> Self {
        Self::new(vec![Issue::new(Pointer::default(), kind, message, found)])
    }

    /// The issues, in the order of the type's fields.
    pub fn issues(&self) -> &[Issue] {
        &self.issues
    }

    /// How many more issues were found after 16 MiB of them had been kept.
    pub fn omitted(&self) -> usize {
        self.omitted
    }
}

impl fmt::Display for ValidationError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let total = self.issues.len() + self.omitted;
        if let ([issue], 1) = (&self.issues[..], total) {
            return issue.fmt(f);
        }
        write!(f, "{total} issues:")?;
        for issue in self.issues.iter().take(SHOWN) {
            write!(f, "\n- {issue}")?;
        }
        match total - self.issues.len().min(SHOWN) {
            0 => Ok(()),
            more => write!(f, "\n- and {more} more"),
        }
    }
}

impl std::error::Error for ValidationError {}
