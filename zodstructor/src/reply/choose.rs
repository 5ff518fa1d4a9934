//! Picks the one answer among the candidates of a reply, or says why there is none.

use std::cell::LazyCell;
use std::collections::HashSet;
use std::ops::Range;

use super::Limits;
use super::align::{Aligner, Answer};
use super::resemble::{is_schema, resembles, resembles_directly};
use super::scan::{End, Finds, Scanner, Status};
use super::spelling::{fold, knows};
use super::surroundings::{is_continued, is_fragment};
use crate::json::{Fault, Json, Sink, Tree, Type, fingerprint, fingerprint_text};
use crate::shape::{Kind, Shape};
use crate::validate::{IssueKind, ValidationError};

/// Everything in a reply that has the syntax of a value.
pub(super) struct Candidates<'t> {
    text: &'t str,
    tree: Tree<'t>,
    found: Vec<Candidate>,
    /// The nodes that belong to `found`.
    kept: usize,
}

#[derive(Clone)]
struct Candidate {
    root: usize,
    span: Range<usize>,
    status: Status,
}

impl Sink for Candidates<'_> {
    #[inline]
    fn open(&mut self, ty: Type, start: usize) {
        self.tree.open(ty, start);
    }

    #[inline]
    fn close(&mut self, end: usize) {
        self.tree.close(end);
    }

    #[inline]
    fn leaf(&mut self, ty: Type, span: Range<usize>, verbatim: bool) {
        self.tree.leaf(ty, span, verbatim);
    }
}

impl Finds for Candidates<'_> {
    fn keep(&mut self, span: Range<usize>, status: Status) {
        self.tree.close_all(span.end);
        self.found.push(Candidate { root: self.kept, span, status });
        self.kept = self.tree.len();
    }

    fn discard(&mut self) {
        self.tree.truncate(self.kept);
    }

    fn forget(&mut self) {
        self.found.clear();
        self.kept = 0;
        self.discard();
    }
}

/// The answer, and what it took to find it.
pub(super) struct Chosen<'c> {
    pub answer: Answer<'c>,
    pub surrounded: bool,
    pub lenient: bool,
}

/// Candidates that stand or fall together: one value, or the lines of JSON Lines.
type Group<'c> = &'c [Candidate];

impl<'t> Candidates<'t> {
    pub fn scan(text: &'t str, shape: &Shape<'_>, limits: Limits) -> Result<Self, ValidationError> {
        if text.len() > limits.reply_bytes {
            let message = format!(
                "expected a reply within the size limit of {} bytes (`Limits::reply_bytes`)",
                limits.reply_bytes
            );
            return Err(ValidationError::whole(IssueKind::Limit, &message, Some(&format!("{} bytes", text.len()))));
        }
        let bare_words = matches!(shape.resolved().kind, Kind::Enum(choice) if choice.variants.iter().any(|variant| variant.is_literal()));
        let mut candidates = Self { text, tree: Tree::new(text), found: Vec::new(), kept: 0 };
        let (kind, message) = match Scanner::new(limits.depth, bare_words).advance(text, true, &mut candidates) {
            End::Prose if text.trim_end().ends_with("```json") => {
                (IssueKind::CutOff, "the reply is cut off at the start of a code block".to_owned())
            }
            End::Prose => return Ok(candidates),
            End::InsideValue => (IssueKind::CutOff, "the reply is cut off before the end of its JSON".to_owned()),
            End::InsideReasoning => {
                (IssueKind::CutOff, "the reply is cut off inside its reasoning, before any answer".to_owned())
            }
            End::TooDeep => (IssueKind::Limit, limits.too_deep()),
        };
        Err(ValidationError::whole(kind, &message, None))
    }

    /// The only valid answer or, if none is valid, the one whose issues should be reported.
    pub fn choose<'s>(
        &self,
        shape: &'s Shape<'s>,
        aligner: &mut Aligner<'s, '_>,
    ) -> Result<Chosen<'_>, ValidationError> {
        let groups = self.groups(shape);
        let is_echo = |group| !matches!(shape.resolved().kind, Kind::Any) && is_schema(self.json(group));
        // The usual reply has one candidate, which needs no trial.
        if let [group] = groups[..]
            && self.fault(shape, group).is_none()
            && self.json(group).is_container()
            && !is_echo(group)
        {
            return self.chosen(group);
        }

        let mut valid: Option<(Group<'_>, String, Option<String>)> = None;
        let mut invalid = Vec::new();
        let mut saw_schema = false;
        for &group in &groups {
            if valid.as_ref().is_some_and(|(first, ..)| self.source(first) == self.source(group)) {
                continue;
            }
            let trial =
                self.fault(shape, group).is_none().then(|| aligner.try_answer(shape, &self.answer(group))).flatten();
            match (trial, &mut valid) {
                (trial, _) if trial.as_ref().is_none_or(|trial| trial.dropped_keys) && is_echo(group) => {
                    saw_schema = true
                }
                (None, _) => invalid.push(group),
                (Some(trial), None) => valid = Some((group, trial.json, None)),
                (Some(trial), Some((_, json, print))) => {
                    if trial.json != *json
                        && fingerprint_text(&trial.json) != *print.get_or_insert_with(|| fingerprint_text(json))
                    {
                        return Err(two_answers());
                    }
                }
            }
        }

        let mut rivals = invalid.iter().filter(|group| self.is_attempt(shape, group));
        if let Some((group, json, _)) = valid {
            let answer = LazyCell::new(|| members(Tree::of_valid(&json).root()).collect());
            return match rivals.find(|rival| !self.is_quotation(rival, &answer)) {
                Some(rival) => Err(self.fault(shape, rival).unwrap_or_else(two_answers)),
                None if self.is_retracted(shape, group, &json) => Err(two_answers()),
                None => self.chosen(group),
            };
        }
        let is_reportable = |group: &&Group<'_>| {
            let json = self.json(group);
            !saw_schema
                && (json.ty() == Type::Object
                    || self.source(group) == self.text.trim() && (json.ty() != Type::Word || json.source().len() < 40))
        };
        match rivals.next_back().or_else(|| invalid.iter().rfind(is_reportable)) {
            Some(group) => self.fault(shape, group).map_or_else(|| self.chosen(group), Err),
            None if saw_schema => Err(ValidationError::whole(
                IssueKind::NoAnswer,
                "expected a value that fits the schema",
                Some("the schema itself"),
            )),
            None => {
                let text = self.text.trim();
                Err(ValidationError::whole(
                    IssueKind::NoAnswer,
                    "expected the answer as JSON",
                    Some(if text.is_empty() { "an empty reply" } else { text }),
                ))
            }
        }
    }

    fn groups(&self, shape: &Shape<'_>) -> Vec<Group<'_>> {
        let item = if let Kind::List(item) = shape.resolved().kind { Some(item.get()) } else { None };
        let json = |candidate: &Candidate| self.tree.at(candidate.root);
        let is_line = |candidate: &Candidate| {
            matches!(candidate.status, Status::Complete { .. })
                && json(candidate).ty() != Type::Array
                && !is_schema(json(candidate))
        };
        let adjoin = |a: &Candidate, b: &Candidate| {
            item.is_some()
                && self.text[a.span.end.min(b.span.start)..b.span.start].trim().is_empty()
                && is_line(a)
                && is_line(b)
        };

        let mut groups = Vec::new();
        for run in self.found.chunk_by(adjoin) {
            if run.len() > 1 && item.is_some_and(|item| run.iter().any(|line| resembles_directly(item, json(line)))) {
                groups.push(run);
            } else {
                groups.extend(run.chunks(1).filter(|group| !self.is_prose(shape, group)));
            }
        }
        // A quotation on its own line is no rival of the list or object that was asked for.
        if !matches!(shape.resolved().kind, Kind::Enum(_))
            && groups.iter().any(|group| self.json(group).is_container() && resembles_directly(shape, self.json(group)))
        {
            groups.retain(|group| {
                self.json(group).is_container()
                    || self.json(group).ty() == Type::Null
                    || self.source(group).contains(['{', '['])
            });
        }
        groups
    }

    /// Whether brackets are a footnote mark, a check box, or an empty pair that a sentence speaks of.
    fn is_prose(&self, shape: &Shape<'_>, group: Group<'_>) -> bool {
        let (json, span) = (self.json(group), &group[0].span);
        let before = self.text[..span.start].trim_end_matches([' ', '\t']);
        let after = self.text[span.end..].trim_start_matches([' ', '\t', '\r']);
        let has_line_to_itself =
            (before.is_empty() || before.ends_with('\n')) && (after.is_empty() || after.starts_with('\n'));
        let is_footnote =
            json.only_item().is_some_and(|item| item.ty() == Type::Number) && !resembles_directly(shape, json);
        let is_code = before.ends_with('`') && !before.ends_with("``");
        let is_mid_sentence = before.trim_end_matches(['`', ' ']).ends_with(|c: char| c.is_alphabetic() || c == ')')
            && (after.trim_start_matches(['`', ' ']).starts_with(char::is_lowercase)
                || before.ends_with(')')
                || (is_code && self.found.len() > 1));
        !has_line_to_itself
            && (is_footnote || json.source() == "[ ]" || (json.is_container() && json.len() == 0 && is_mid_sentence))
    }

    /// Whether the prose after a bare word names another variant.
    fn is_retracted(&self, shape: &Shape<'_>, group: Group<'_>, answer: &str) -> bool {
        let (Kind::Enum(choice), Type::Word) = (shape.resolved().kind, self.json(group).ty()) else { return false };
        let others: HashSet<_> = choice
            .variants
            .iter()
            .map(|variant| fold(variant.name))
            .filter(|name| *name != fold(answer.trim_matches('"')))
            .collect();
        let words: Vec<_> = self.text[group[0].span.end..]
            .split(|c: char| !c.is_alphanumeric())
            .filter(|word| word.len() > 1)
            .collect();
        words.iter().any(|word| others.contains(&fold(word)))
            || words.windows(2).any(|pair| others.contains(&fold(&pair.concat())))
    }

    fn json(&self, group: Group<'_>) -> Json<'_> {
        self.tree.at(group[0].root)
    }

    fn span(group: Group<'_>) -> Range<usize> {
        group[0].span.start..group[group.len() - 1].span.end
    }

    fn source(&self, group: Group<'_>) -> &'t str {
        &self.text[Self::span(group)]
    }

    fn answer(&self, group: Group<'_>) -> Answer<'_> {
        match group {
            [_] => Answer::One(self.json(group)),
            lines => Answer::Lines(lines.iter().map(|line| self.tree.at(line.root)).collect()),
        }
    }

    fn chosen(&self, group: Group<'_>) -> Result<Chosen<'_>, ValidationError> {
        let mut prints = group.iter().map(|line| fingerprint(self.tree.at(line.root)));
        if group.len() > 1 && prints.next().is_some_and(|first| prints.all(|print| print == first)) {
            let message = "expected one list in `[` and `]`; equal lines may be several items or one answer repeated";
            return Err(ValidationError::whole(IssueKind::Ambiguous, message, None));
        }
        Ok(Chosen {
            answer: self.answer(group),
            surrounded: self.source(group).len() != self.text.trim().len(),
            lenient: group.iter().any(|candidate| candidate.status == Status::Complete { lenient: true }),
        })
    }

    /// Why a group cannot be read at all: it is broken, or it is a piece of something broken.
    fn fault(&self, shape: &Shape<'_>, group: Group<'_>) -> Option<ValidationError> {
        let span = Self::span(group);
        let (before, after) = (self.text[..span.start].trim_end(), self.text[span.end..].trim_start());
        let lacks_list = matches!(shape.resolved().kind, Kind::List(_)) && self.json(group).ty() != Type::Array;
        let fault = match group[0].status {
            Status::Broken(fault) => fault,
            Status::Complete { .. } if lacks_list && is_continued(after) => Fault::Placeholder,
            Status::Complete { .. } if lacks_list && after.starts_with(',') => {
                Fault::Expected("one list in `[` and `]`")
            }
            Status::Complete { .. } if is_fragment(before, after) => Fault::Expected("brackets that match"),
            Status::Complete { .. } => return None,
        };
        let context = &self.text[self.text.ceil_char_boundary(span.end.saturating_sub(30).max(span.start))..span.end];
        let message = format!("expected {fault} after `{}`", context.trim());
        Some(ValidationError::whole(
            IssueKind::Syntax,
            &message,
            Some(&format!("`{}`", &after[..after.floor_char_boundary(30)])),
        ))
    }

    /// Whether an invalid group was meant as the answer.
    fn is_attempt(&self, shape: &Shape<'_>, group: Group<'_>) -> bool {
        let json = self.json(group);
        let item = if let Kind::List(item) = shape.resolved().kind { item.get() } else { shape };
        // What follows a fault is unknown, so one known key is enough, unless it starts a template.
        let breaks_early = matches!(group[0].status, Status::Broken(Fault::Expected(_)))
            && json.items().next().is_some_and(|key| key.ty() == Type::String && knows(item, &key.text()))
            && !json.items().nth(1).is_some_and(|value| value.source().starts_with('<'));
        group.len() > 1 || breaks_early || resembles(shape, json)
    }

    /// Whether an object only repeats some members of the answer.
    fn is_quotation(&self, group: Group<'_>, answer: &HashSet<(String, String)>) -> bool {
        matches!(group, [Candidate { status: Status::Complete { .. }, .. }])
            && self.json(group).ty() == Type::Object
            && members(self.json(group)).all(|member| answer.contains(&member))
    }
}

/// The members of an object in a form that can be compared.
fn members(json: Json<'_>) -> impl Iterator<Item = (String, String)> {
    json.members().map(|(key, value)| (fold(&key.text()), fingerprint(value)))
}

fn two_answers() -> ValidationError {
    ValidationError::whole(IssueKind::Ambiguous, "expected exactly one answer", Some("two that differ"))
}
