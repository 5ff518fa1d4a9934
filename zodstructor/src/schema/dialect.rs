//! What each consumer of a schema can take, as plain data.

/// The subset of JSON Schema that a provider takes.
///
/// What a dialect cannot express travels in another form, or goes into a description. Either way
/// the reply is held to the whole type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Dialect {
    /// Has all of draft 2020-12: `oneOf`, `allOf`, `not`, `propertyNames` and the rest.
    pub(crate) complete: bool,
    /// The root must be a single object.
    pub(crate) object_root: bool,
    /// Every key is required, and `null` stands for an absent one.
    pub(crate) all_required: bool,
    pub(crate) closing: Closing,
    pub(crate) nullable: Nullable,
    pub(crate) maps: bool,
    pub(crate) tuples: bool,
    /// Takes `{}` for any JSON.
    pub(crate) free_json: bool,
    pub(crate) integer_enums: bool,
    pub(crate) property_ordering: bool,
    pub(crate) number_bounds: bool,
    /// `exclusiveMinimum`, `exclusiveMaximum` and `multipleOf`.
    pub(crate) number_extras: bool,
    pub(crate) string_lengths: bool,
    pub(crate) item_counts: bool,
    pub(crate) patterns: bool,
    pub(crate) formats: &'static [&'static str],
    pub(crate) capacity: Size,
    /// Leaves notes for the passes of `SchemaOptions`.
    pub(crate) marks: bool,
}

/// Which objects get `additionalProperties: false`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Closing {
    AsDeclared,
    All,
    None,
}

/// How "or null" is said.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Nullable {
    /// A `type` list for a bare primitive, else `anyOf`.
    TypeList,
    AnyOf,
    /// OpenAPI's `nullable: true`.
    Keyword,
}

/// What providers count when they limit a schema.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Size {
    pub properties: usize,
    pub depth: usize,
    pub enum_values: usize,
    /// The characters of names and literals.
    pub characters: usize,
    pub unions: usize,
    pub references: usize,
}

impl Size {
    pub const ZERO: Self = Self::all(0);
    const UNLIMITED: Self = Self::all(usize::MAX);

    const fn all(count: usize) -> Self {
        Self {
            properties: count,
            depth: count,
            enum_values: count,
            characters: count,
            unions: count,
            references: count,
        }
    }

    pub fn fits(self, capacity: Self) -> bool {
        self.properties <= capacity.properties
            && self.depth <= capacity.depth
            && self.enum_values <= capacity.enum_values
            && self.characters <= capacity.characters
            && self.unions <= capacity.unions
            && self.references <= capacity.references
    }
}

impl Dialect {
    /// Plain draft 2020-12, as in `JSON_SCHEMA`.
    pub const GENERIC: Self = Self {
        complete: true,
        object_root: false,
        all_required: false,
        closing: Closing::AsDeclared,
        nullable: Nullable::TypeList,
        maps: true,
        tuples: true,
        free_json: true,
        integer_enums: true,
        property_ordering: false,
        number_bounds: true,
        number_extras: true,
        string_lengths: true,
        item_counts: true,
        patterns: true,
        formats: &[],
        capacity: Size::UNLIMITED,
        marks: false,
    };

    /// Plain draft 2020-12 with an object at the root, for tools and JSON modes.
    pub const OBJECT: Self = Self { object_root: true, ..Self::GENERIC };

    /// Structure alone, in the forms of [`OPENAI`](Self::OPENAI): for servers that compile a
    /// grammar, and for any unknown one.
    ///
    /// Patterns and long bounds crash such servers, and a grammar that does enforce a bound bends
    /// the value to fit.
    pub const CAUTIOUS: Self = Self {
        complete: false,
        object_root: true,
        all_required: true,
        closing: Closing::All,
        nullable: Nullable::AnyOf,
        maps: false,
        tuples: false,
        free_json: false,
        ..Self::GENERIC.in_words()
    };

    /// OpenAI's strict mode, as in `STRICT_JSON_SCHEMA`.
    pub const OPENAI: Self = Self {
        number_bounds: true,
        number_extras: true,
        string_lengths: true,
        item_counts: true,
        patterns: true,
        formats: &["date-time", "time", "date", "duration", "email", "hostname", "ipv4", "ipv6", "uuid"],
        capacity: Size { properties: 5000, depth: 10, enum_values: 1000, characters: 120_000, ..Size::UNLIMITED },
        ..Self::CAUTIOUS
    };

    /// Anthropic's structured outputs and strict tools.
    pub const ANTHROPIC: Self = Self {
        patterns: true,
        formats: &["date-time", "time", "date", "duration", "email", "hostname", "ipv4", "ipv6", "uuid", "uri"],
        // The documented limit is 16 unions, but a schema with 16 is refused.
        capacity: Size { unions: 15, references: 0, ..Size::UNLIMITED },
        ..Self::CAUTIOUS
    };

    /// [`CAUTIOUS`](Self::CAUTIOUS) within the limits of [`ANTHROPIC`](Self::ANTHROPIC), for a server that may be either.
    pub(crate) const CAUTIOUS_ANTHROPIC: Self = Self { capacity: Self::ANTHROPIC.capacity, ..Self::CAUTIOUS };

    /// Gemini's `responseJsonSchema`.
    pub const GEMINI: Self = Self {
        all_required: false,
        closing: Closing::AsDeclared,
        maps: true,
        tuples: true,
        property_ordering: true,
        number_bounds: true,
        item_counts: true,
        formats: &["date-time", "date", "time"],
        ..Self::CAUTIOUS
    };

    /// Gemini's older `responseSchema`, a subset of OpenAPI 3.0.
    pub const GEMINI_OPENAPI: Self = Self {
        closing: Closing::None,
        nullable: Nullable::Keyword,
        maps: false,
        tuples: false,
        integer_enums: false,
        formats: &["date-time"],
        capacity: Size { references: 0, ..Size::UNLIMITED },
        ..Self::GEMINI
    };

    /// The same wire forms, with every check in a description.
    pub(crate) const fn in_words(self) -> Self {
        Self {
            complete: false,
            nullable: Nullable::AnyOf,
            integer_enums: true,
            number_bounds: false,
            number_extras: false,
            string_lengths: false,
            item_counts: false,
            patterns: false,
            formats: &[],
            ..self
        }
    }
}
