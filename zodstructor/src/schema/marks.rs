//! Notes that the writer leaves for the passes of `SchemaOptions`, which no longer see shapes.

use super::writer::{Role, Writer};
use crate::shape::{Kind, MAX_LAYERS, Measure, Place, Rule};

/// The key of the notes. It is removed before a schema is returned.
pub(super) const MARKS: &str = "$marks";

impl<'s> Writer<'s, '_, '_> {
    pub const fn marks(&mut self, place: &Place<'s, '_>) {
        self.out.open_key(MARKS, b'{');
        let (mut next, mut layers) = (Some(place.shape), 0);
        let (mut has_effect, mut output) = (false, None);
        self.out.open_key("types", b'[');
        while let (Some(layer), ..MAX_LAYERS) = (next, layers) {
            if let Some(name) = layer.name {
                self.out.string(name.site);
            }
            has_effect |= layer.refined || layer.output.is_some();
            output = if output.is_some() { output } else { layer.output };
            (next, layers) = (layer.inner(), layers + 1);
        }
        self.out.close(b']');
        if has_effect {
            self.out.raw(r#""effect":true"#);
        }
        if let Measure::Moment = place.measure() {
            self.out.raw(r#""date":true"#);
        }
        if let Kind::Struct(_) = place.shape.core().kind {
            self.out.raw(r#""struct":true"#);
        }
        if let Some(output) = output {
            self.out.open_key("output", b'{');
            self.keywords(&Place::new(output.get()), Role::Plain);
            self.out.close(b'}');
        }

        self.out.open_key("checks", b'[');
        let mut checks = place.checks();
        while let Some(check) = checks.next() {
            self.out.open(b'{');
            self.out.key("message");
            self.out.string(check.message);
            // The keywords of a rule start with this.
            self.out.key("keyword");
            self.out.string(match check.rule {
                Rule::Min(_) => "min",
                Rule::Max(_) => "max",
                Rule::Length(_) => "min max",
                Rule::Gt(_) => "exclusiveMinimum",
                Rule::Lt(_) => "exclusiveMaximum",
                Rule::MultipleOf(_) => "multipleOf",
                Rule::NonZero => "not",
                Rule::Unique => "uniqueItems",
                Rule::Format(_) => "format pattern",
                Rule::Pattern(_) => "pattern",
                Rule::Verbatim => "verbatim",
            });
            if let Rule::Pattern(pattern) = check.rule {
                self.out.key("source");
                self.out.string(pattern.source);
                self.out.key(if pattern.is_literal { "literal" } else { "regex" });
                self.out.string(pattern.written);
            }
            self.out.close(b'}');
        }
        self.out.close(b']');
        self.out.close(b'}');
    }
}
