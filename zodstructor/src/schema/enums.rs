//! Enums in all of serde's representations.

use super::marks::MARKS;
use super::objects::{Extent, alternatives, count_variant};
use super::wire::Form;
use super::writer::{Role, Writer, primitive_name};
use crate::shape::{Enum, Kind, Place, Shape, Tagging, Variant};
use crate::text::{each, same};

impl<'s> Writer<'s, '_, '_> {
    pub const fn variants(&mut self, shape: &'s Shape<'s>, form: Form) {
        let Kind::Enum(choice) = shape.kind else { return };
        // `other` takes any string, which only a complete schema should admit to.
        let open_ended =
            self.dialect.complete && matches!(choice.variants, [.., last] if last.other && last.is_literal());
        if (choice.is_literals() && !open_ended) || self.folds_to_enum(&choice) {
            return self.literals(&choice);
        }
        if self.folds_to_types(&choice) {
            return self.type_list(&choice);
        }

        let exclusive = !choice.has_untagged() && !open_ended && alternatives(shape) == choice.variants.len();
        self.size.unions += 1;
        self.out.open_key(if exclusive && self.dialect.complete { "oneOf" } else { "anyOf" }, b'[');
        let (mut first_alternative, mut wrote_literals) = (0, false);
        each!(variant in choice.variants => {
            let end = first_alternative + count_variant(variant, 0);
            if variant.is_literal() {
                if !wrote_literals {
                    self.out.open(b'{');
                    self.literals(&choice);
                    self.out.close(b'}');
                }
                wrote_literals = true;
            } else if variant.is_untagged() {
                self.out.open(b'{');
                match form {
                    Form::Named => self.record(&[(variant.name, Place::new(&variant.shape))]),
                    _ => self.keywords(&Place::new(&variant.shape), Role::Plain),
                }
                self.out.close(b'}');
            } else if self.dialect.complete || choice.variants.len() == 1 || !matches!(variant.shape.peel(), (core, false) if core.is_never()) {
                while first_alternative < end {
                    self.out.open(b'{');
                    self.object(shape, first_alternative, Extent::Whole, false);
                    self.variant_description(variant);
                    if self.dialect.marks {
                        self.out.key(MARKS);
                        self.out.raw(r#"{"struct":true}"#);
                    }
                    self.out.close(b'}');
                    first_alternative += 1;
                }
            }
            first_alternative = end;
        });
        if open_ended {
            self.out.raw(r#"{"type":"string"}"#);
        }
        self.out.close(b']');
    }

    /// Describes a variant whose content has no schema of its own to carry the description.
    const fn variant_description(&mut self, variant: &'s Variant<'s>) {
        if variant.is_unit() || matches!(variant.tagging, Tagging::Internal(_)) {
            let description = self.head(&variant.shape, Role::Body).description;
            if !description.is_empty() {
                self.out.key("description");
                self.out.string(description);
            }
        }
    }

    pub const fn tag(&mut self, choice: &Enum<'s>, variant: &Variant<'s>) {
        self.out.raw(r#""type":"string""#);
        if !(variant.other && self.dialect.complete) {
            self.out.open_key("enum", b'[');
            self.literal(variant);
            self.out.close(b']');
        } else if let [known @ .., _] = choice.variants
            && !known.is_empty()
        {
            self.out.open_key("not", b'{');
            self.out.open_key("enum", b'[');
            each!(variant in known => { self.literal(variant) });
            self.out.close(b']');
            self.out.close(b'}');
        }
    }

    const fn literals(&mut self, choice: &Enum<'s>) {
        let numbers = is_numbers(choice);
        self.out.raw(if numbers { r#""type":"integer""# } else { r#""type":"string""# });
        if !numbers || self.dialect.integer_enums {
            self.out.open_key("enum", b'[');
            self.literal_values(choice);
            self.out.close(b']');
        }
    }

    const fn literal_values(&mut self, choice: &Enum<'s>) {
        let folded = self.folds_to_enum(choice);
        each!(variant in choice.variants => {
            match variant.shape.core().kind {
                Kind::Enum(inner) if folded => self.literal_values(&inner),
                _ if variant.is_literal() => self.literal(variant),
                _ => {}
            }
        });
    }

    const fn literal(&mut self, variant: &Variant<'s>) {
        self.size.enum_values += 1;
        self.size.characters += variant.name.len();
        if let Tagging::Number(number) = variant.tagging {
            self.out.next();
            self.out.integer(number);
        } else {
            self.out.string(variant.name);
        }
    }

    /// Whether every variant is an untagged, undescribed enum of names.
    const fn folds_to_enum(&self, choice: &Enum<'s>) -> bool {
        each!(variant in choice.variants => {
            let head = self.head(&variant.shape, Role::Plain);
            let Kind::Enum(inner) = head.core.kind else { return false };
            if !variant.is_untagged() || head.nullable || !head.description.is_empty() || is_numbers(&inner) {
                return false;
            }
            each!(literal in inner.variants => {
                if !literal.is_literal() || literal.other || !literal.shape.description.is_empty() {
                    return false;
                }
            });
        });
        true
    }

    /// Whether every variant is an untagged primitive that its `type` describes in full.
    const fn folds_to_types(&self, choice: &Enum<'s>) -> bool {
        each!(variant in choice.variants => {
            let head = self.head(&variant.shape, Role::Plain);
            let has_range = matches!(head.core.kind, Kind::Integer(integer) if !integer.signed || integer.bits < 64);
            let plain = !has_range && !head.nullable && head.description.is_empty();
            if !(variant.is_untagged() && plain && self.is_bare(&Place::new(&variant.shape), &head)) {
                return false;
            }
        });
        self.dialect.complete
    }

    const fn type_list(&mut self, choice: &Enum<'s>) {
        self.out.open_key("type", b'[');
        let mut index = 0;
        each!(variant in choice.variants => {
            let name = type_name(variant);
            let mut earlier = 0;
            while !same(type_name(&choice.variants[earlier]), name) {
                earlier += 1;
            }
            if earlier == index {
                self.out.string(name);
            }
            index += 1;
        });
        self.out.close(b']');
    }
}

const fn is_numbers(choice: &Enum<'_>) -> bool {
    matches!(choice.variants, [Variant { tagging: Tagging::Number(_), .. }, ..])
}

const fn type_name(variant: &Variant<'_>) -> &'static str {
    if let Some(name) = primitive_name(variant.shape.core().kind) { name } else { "" }
}
