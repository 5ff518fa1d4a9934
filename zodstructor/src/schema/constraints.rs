//! Checks in a schema: as keywords where the dialect has them, else as words in the description.

use super::Dialect;
use super::wire::Form;
use super::writer::{Head, Writer};
use crate::shape::{Bound, Keyword, Kind, Limit, Measure, Place, Rule, Shape, Tagging};
use crate::text::{Text, each, same};

/// Decides, check by check, whether the dialect can state it.
struct Stater<'s> {
    dialect: &'s Dialect,
    measure: Measure,
    /// Nothing may stand beside a `$ref`.
    mute: bool,
    // A schema has room for one of each of these, and for more only in `allOf`.
    has_pattern: bool,
    has_multiple: bool,
}

enum Statement<'s> {
    Keyword,
    Pattern(&'s str),
    /// The keyword is taken, so it goes into `allOf`.
    Further(Option<&'s str>),
    Words,
    /// Bounds are stated once, as a range, and `verbatim` is no matter for a schema.
    Elsewhere,
}

impl<'s> Stater<'s> {
    const fn new(dialect: &'s Dialect, place: &Place<'s, '_>, mute: bool) -> Self {
        Self { dialect, measure: place.measure(), mute, has_pattern: false, has_multiple: false }
    }

    const fn state(&mut self, rule: &Rule<'s>) -> Statement<'s> {
        let complete = self.dialect.complete;
        let stated = match *rule {
            Rule::Min(_) | Rule::Max(_) | Rule::Gt(_) | Rule::Lt(_) | Rule::Length(_) => return Statement::Elsewhere,
            Rule::Verbatim => return Statement::Elsewhere,
            _ if self.mute => false,
            Rule::Pattern(pattern) => return self.pattern(pattern.source),
            Rule::Format(format) => match format.keyword {
                Keyword::Pattern(source) | Keyword::Encoding(_, source) => return self.pattern(source),
                Keyword::Either(..) => complete,
                Keyword::Format(name) => {
                    let mut known = complete;
                    each!(format in self.dialect.formats => { known |= same(format, name) });
                    known
                }
            },
            Rule::MultipleOf(_) if !matches!(self.measure, Measure::Number) => false,
            Rule::MultipleOf(_) if self.has_multiple => {
                return if complete { Statement::Further(None) } else { Statement::Words };
            }
            Rule::MultipleOf(_) => {
                self.has_multiple = true;
                self.dialect.number_extras
            }
            Rule::NonZero | Rule::Unique => complete,
        };
        if stated { Statement::Keyword } else { Statement::Words }
    }

    const fn pattern(&mut self, source: &'s str) -> Statement<'s> {
        match (self.dialect.complete, self.has_pattern) {
            (true, true) => Statement::Further(Some(source)),
            (false, taken) if taken || !self.dialect.patterns || !is_basic(source) => Statement::Words,
            _ => {
                self.has_pattern = true;
                Statement::Pattern(source)
            }
        }
    }

    /// The keywords for the lower and the upper bound, where the dialect has them.
    const fn range_keywords(&self, form: Form, exclusive: bool) -> Option<[&'static str; 2]> {
        let dialect = self.dialect;
        match (self.measure, form) {
            _ if self.mute => None,
            (Measure::Number, _) if exclusive && dialect.number_extras => {
                Some(["exclusiveMinimum", "exclusiveMaximum"])
            }
            (Measure::Number, _) if !exclusive && dialect.number_bounds => Some(["minimum", "maximum"]),
            (Measure::Characters, _) if dialect.string_lengths => Some(["minLength", "maxLength"]),
            (Measure::Items, _) | (Measure::Entries, Form::Entries) if dialect.item_counts => {
                Some(["minItems", "maxItems"])
            }
            (Measure::Entries, Form::Plain) if dialect.complete => Some(["minProperties", "maxProperties"]),
            _ => None,
        }
    }

    const fn unstated(&self, bound: Option<Bound<'s>>, form: Form) -> Option<Bound<'s>> {
        match bound {
            Some(Bound { exclusive, .. }) if self.range_keywords(form, exclusive).is_none() => bound,
            _ => None,
        }
    }
}

/// Whether a pattern does without look-around, word boundaries and Unicode classes, which
/// providers refuse.
const fn is_basic(source: &str) -> bool {
    let mut rest = source.as_bytes();
    loop {
        rest = match rest {
            [] => return true,
            [b'\\', b'b' | b'B' | b'p' | b'P', ..] | [b'(', b'?', b'=' | b'!' | b'<', ..] => return false,
            [b'\\', _, tail @ ..] | [_, tail @ ..] => tail,
        };
    }
}

/// The declared range, narrowed by that of an integer type of at most `bits`.
const fn range<'s>(place: &Place<'s, '_>, bits: u32) -> [Option<Bound<'s>>; 2] {
    let (mut lower, mut upper) = place.range();
    if let Kind::Integer(integer) = place.shape.core().kind {
        // Saying "at least 0" of a plain count would cost tokens and tell a model nothing.
        if integer.bits <= bits || (!integer.signed && (bits > 8 || upper.is_some())) {
            lower = Some(Bound::inclusive(integer.min()).tighter_lower(lower));
        }
        if integer.bits <= bits {
            upper = Some(Bound::inclusive(integer.max() as i128).tighter_upper(upper));
        }
    }
    [lower, upper]
}

/// A description that is opened by its first words.
struct Description {
    open: bool,
    separator: &'static str,
}

impl Description {
    const fn next(&mut self, then: &'static str, out: &mut Text<'_>) {
        if self.open {
            out.push(self.separator);
        } else {
            out.key("description");
            out.open_string();
        }
        (self.open, self.separator) = (true, then);
    }
}

impl<'s> Writer<'s, '_, '_> {
    pub const fn constraints(&mut self, place: &Place<'s, '_>, form: Form) {
        let mut stater = Stater::new(self.dialect, place, false);
        let (bounds, mut end) = (range(place, 32), 0);
        while end < 2 {
            if let Some(bound) = bounds[end]
                && let Some(keywords) = stater.range_keywords(form, bound.exclusive)
            {
                self.limit(keywords[end], bound.limit);
            }
            end += 1;
        }

        let (mut checks, mut further) = (place.checks(), false);
        while let Some(check) = checks.next() {
            let statement = stater.state(&check.rule);
            further |= matches!(statement, Statement::Further(_));
            if let Statement::Keyword | Statement::Pattern(_) = statement {
                self.keyword(&check.rule, &statement);
            }
        }
        if further {
            let (mut stater, mut checks) = (Stater::new(self.dialect, place, false), place.checks());
            self.out.open_key("allOf", b'[');
            while let Some(check) = checks.next() {
                if let statement @ Statement::Further(_) = stater.state(&check.rule) {
                    self.out.open(b'{');
                    self.keyword(&check.rule, &statement);
                    self.out.close(b'}');
                }
            }
            self.out.close(b']');
        }
    }

    const fn keyword(&mut self, rule: &Rule<'s>, statement: &Statement<'s>) {
        if let Statement::Pattern(source) | Statement::Further(Some(source)) = statement {
            self.text("pattern", source);
        }
        match rule {
            Rule::MultipleOf(limit) => self.limit("multipleOf", *limit),
            Rule::NonZero => self.out.raw(r#""not":{"const":0}"#),
            Rule::Unique => self.out.raw(r#""uniqueItems":true"#),
            Rule::Format(format) => match format.keyword {
                Keyword::Format(name) => self.text("format", name),
                Keyword::Encoding(name, _) if self.dialect.complete => self.text("contentEncoding", name),
                Keyword::Either(first, second) => {
                    self.out.open_key("anyOf", b'[');
                    let names = [first, second];
                    each!(name in names.as_slice() => {
                        self.out.open(b'{');
                        self.text("format", name);
                        self.out.close(b'}');
                    });
                    self.out.close(b']');
                }
                _ => {}
            },
            _ => {}
        }
    }

    const fn text(&mut self, keyword: &str, value: &str) {
        self.out.key(keyword);
        self.out.string(value);
    }

    const fn limit(&mut self, keyword: &str, limit: Limit<'_>) {
        self.out.key(keyword);
        self.out.next();
        limit.write(self.out);
    }

    pub const fn has_description(&self, place: &Place<'s, '_>, head: &Head<'s>, form: Form) -> bool {
        describe(self.dialect, place, head, form, &mut Text::new(&mut []))
    }

    pub const fn annotations(&mut self, place: &Place<'s, '_>, head: &Head<'s>, form: Form) {
        describe(self.dialect, place, head, form, self.out);
        if self.dialect.complete && !head.examples.is_empty() {
            self.out.open_key("examples", b'[');
            each!(example in head.examples => { self.out.raw(example) });
            self.out.close(b']');
        }
    }
}

/// Writes the `description`, if there is anything to say.
const fn describe<'s>(
    dialect: &'s Dialect,
    place: &Place<'s, '_>,
    head: &Head<'s>,
    form: Form,
    out: &mut Text<'_>,
) -> bool {
    let mut description = Description { open: false, separator: "" };
    if !head.description.is_empty() {
        description.next(if matches!(head.description.as_bytes(), [.., b'.']) { " " } else { "; " }, out);
        out.push(head.description);
    }
    if let Form::JsonText = form {
        description.next(", ", out);
        out.push("any JSON value, written as JSON text");
    }

    let mut stater = Stater::new(dialect, place, head.reference.is_some());
    let [lower, upper] = range(place, 8);
    let (lower, upper) = (stater.unstated(lower, form), stater.unstated(upper, form));
    if lower.is_some() || upper.is_some() {
        description.next(", ", out);
        Bound::phrase(lower, upper, stater.measure, out);
    }
    let mut checks = place.checks();
    while let Some(check) = checks.next() {
        if let Statement::Words = stater.state(&check.rule) {
            description.next(", ", out);
            check.rule.phrase(stater.measure, out);
        }
    }
    if !dialect.complete {
        each!(example in head.examples => {
            description.next(", ", out);
            out.push("e.g. ");
            out.push(example);
        });
    }
    if head.reference.is_none() {
        describe_literals(head.core, &mut description, out);
    }
    if description.open {
        out.close_string();
    }
    description.open
}

/// `enum` has no room for the descriptions of its values, nor for the names of numbers.
const fn describe_literals(shape: &Shape<'_>, description: &mut Description, out: &mut Text<'_>) {
    let Kind::Enum(choice) = shape.kind else { return };
    each!(variant in choice.variants => {
        let words = variant.shape.description;
        let number = if let Tagging::Number(number) = variant.tagging { Some(number) } else { None };
        if variant.is_literal() && (number.is_some() || !words.is_empty()) {
            description.separator = "\n";
            description.next("\n", out);
            if let Some(number) = number {
                out.integer(number);
                out.push(" = ");
            }
            out.push(variant.name);
            out.push(if words.is_empty() { "" } else { ": " });
            out.push(words);
        }
    });
}
