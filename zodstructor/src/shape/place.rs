//! A shape in context, with the checks that reach it from outside.

use super::{Check, Format, Kind, Limit, MAX_LAYERS, Measure, Rule, Shape};

/// A shape, and the enclosing places whose `#[each(..)]` checks apply to it.
#[derive(Clone, Copy)]
pub(crate) struct Place<'s, 'p> {
    pub shape: &'s Shape<'s>,
    outer: Option<&'p Place<'s, 'p>>,
    /// How many lists lie between `outer` and here.
    step: u8,
}

/// One end of a range.
#[derive(Clone, Copy)]
pub(crate) struct Bound<'s> {
    pub limit: Limit<'s>,
    pub exclusive: bool,
}

impl<'s, 'p> Place<'s, 'p> {
    pub const fn new(shape: &'s Shape<'s>) -> Self {
        Self { shape, outer: None, step: 0 }
    }

    /// The same value under another shape.
    pub const fn alias(&'p self, shape: &'s Shape<'s>) -> Self {
        Self { shape, outer: Some(self), step: 0 }
    }

    /// An item of this list, or a value of this map.
    pub const fn item(&'p self, shape: &'s Shape<'s>) -> Self {
        let mut checks = self.checks();
        while let Some((check, depth)) = checks.advance() {
            if check.depth > depth {
                return Self { shape, outer: Some(self), step: 1 };
            }
        }
        Self::new(shape)
    }

    /// Whether checks of an enclosing place may apply here.
    pub fn inherits(&self) -> bool {
        self.outer.is_some()
    }

    #[inline]
    pub const fn checks(&self) -> Checks<'s, 'p> {
        Checks { place: *self, pending: self.shape.checks, depth: 0, layers: 0 }
    }

    pub const fn format(&self) -> Option<&'s Format<'s>> {
        let mut checks = self.checks();
        while let Some(check) = checks.next() {
            if let Rule::Format(format) = check.rule {
                return Some(format);
            }
        }
        None
    }

    pub const fn unique(&self) -> Option<&'s Check<'s>> {
        let mut checks = self.checks();
        while let Some(check) = checks.next() {
            if let Rule::Unique = check.rule {
                return Some(check);
            }
        }
        None
    }

    pub const fn measure(&self) -> Measure {
        match self.shape.core().kind {
            Kind::Integer(_) | Kind::F32 | Kind::F64 => Measure::Number,
            Kind::List(_) => Measure::Items,
            Kind::Map(..) => Measure::Entries,
            Kind::String => match self.format() {
                Some(format) => format.measure,
                None => Measure::Characters,
            },
            _ => Measure::Nothing,
        }
    }

    /// The tightest lower and upper bound among the checks.
    pub const fn range(&self) -> (Option<Bound<'s>>, Option<Bound<'s>>) {
        let (mut lower, mut upper) = (None, None);
        let mut checks = self.checks();
        while let Some(Check { rule, .. }) = checks.next() {
            let exclusive = matches!(rule, Rule::Gt(_) | Rule::Lt(_));
            if let Rule::Min(limit) | Rule::Gt(limit) | Rule::Length(limit) = *rule {
                lower = Some(Bound { limit, exclusive }.tighter_lower(lower));
            }
            if let Rule::Max(limit) | Rule::Lt(limit) | Rule::Length(limit) = *rule {
                upper = Some(Bound { limit, exclusive }.tighter_upper(upper));
            }
        }
        (lower, upper)
    }
}

impl Bound<'_> {
    pub const fn inclusive(value: i128) -> Self {
        Self { limit: Limit::Integer(value), exclusive: false }
    }

    pub const fn tighter_lower(self, other: Option<Self>) -> Self {
        match other {
            Some(other) if other.limit.exceeds(self.limit) => other,
            Some(other) if !self.exclusive && !self.limit.exceeds(other.limit) => other,
            _ => self,
        }
    }

    pub const fn tighter_upper(self, other: Option<Self>) -> Self {
        match other {
            Some(other) if self.limit.exceeds(other.limit) => other,
            Some(other) if !self.exclusive && !other.limit.exceeds(self.limit) => other,
            _ => self,
        }
    }
}

/// The checks that apply at a place, from all its layers and from enclosing lists.
pub(crate) struct Checks<'s, 'p> {
    place: Place<'s, 'p>,
    pending: &'s [Check<'s>],
    depth: u8,
    layers: usize,
}

impl<'s> Checks<'s, '_> {
    /// The next check of any depth, and the depth that would make it apply.
    #[inline]
    const fn advance(&mut self) -> Option<(&'s Check<'s>, u8)> {
        loop {
            if let [check, rest @ ..] = self.pending {
                self.pending = rest;
                return Some((check, self.depth));
            }
            self.layers += 1;
            match (self.place.shape.inner(), self.place.outer) {
                (Some(inner), _) if self.layers < MAX_LAYERS => self.place.shape = inner,
                (_, Some(outer)) => {
                    self.depth = self.depth.saturating_add(self.place.step);
                    (self.place, self.layers) = (*outer, 0);
                }
                (_, None) => return None,
            }
            self.pending = self.place.shape.checks;
        }
    }

    #[allow(clippy::should_implement_trait, reason = "trait methods cannot be `const`")]
    #[inline]
    pub const fn next(&mut self) -> Option<&'s Check<'s>> {
        while let Some((check, depth)) = self.advance() {
            if check.depth == depth {
                return Some(check);
            }
        }
        None
    }
}

impl<'s> Iterator for Checks<'s, '_> {
    type Item = &'s Check<'s>;

    fn next(&mut self) -> Option<Self::Item> {
        Self::next(self)
    }
}
