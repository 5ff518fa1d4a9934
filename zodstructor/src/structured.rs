//! The trait that ties a Rust type to its shape.

use serde::de::DeserializeOwned;

use crate::call::IntoMessages;
use crate::extract::{Client, Extract, ExtractEach};
use crate::json::from_json;
use crate::reply::decode::Decode;
use crate::reply::{Limits, Plan, Reader};
use crate::schema::SchemaOptions;
use crate::schema::constant::{Draft, finish};
use crate::shape::{Link, Refusal};
use crate::validate::{self, Issue, Scope, ValidationError, Validator};

/// A type that has a JSON Schema, can be validated, and can be extracted from a model.
///
/// Derive it. `docs/types.md` shows how to implement it by hand.
#[diagnostic::on_unimplemented(
    message = "`{Self}` has no schema",
    label = "this type does not implement `Structured`",
    note = "derive `Structured` for it, or describe the field with `#[structured(as = OtherType)]`",
    note = "types of chrono, indexmap, jiff, rust_decimal, time, url and uuid need zodstructor's feature of that name"
)]
pub trait Structured {
    /// What the type accepts as JSON.
    const SHAPE: Link<'static>;

    /// The type's JSON Schema, in draft 2020-12.
    const JSON_SCHEMA: &'static str = {
        let () = Self::__CHECKED;
        finish!(Self::__GENERIC)
    };

    /// The type's schema in the subset of OpenAI's strict mode.
    ///
    /// Maps, tuples, free JSON and roots that are not objects take another form in it, which
    /// [`from_reply`](Self::from_reply) reads as well, except that it leaves the text of free JSON a string.
    const STRICT_JSON_SCHEMA: &'static str = {
        let () = Self::__CHECKED;
        finish!(Self::__STRICT)
    };

    // The derive repeats these two, because only the user's crate can allow a long evaluation.
    #[doc(hidden)]
    const __GENERIC: Draft = Draft::generic(Self::SHAPE);
    #[doc(hidden)]
    const __STRICT: Draft = Draft::strict(Self::SHAPE);
    /// Fails the build if an attribute does not fit the arguments of a generic type.
    #[doc(hidden)]
    const __CHECKED: () = ();

    /// The type's schema for another consumer, such as OpenAPI or a draft-07 validator.
    fn schema_with(options: &SchemaOptions) -> serde_json::Value {
        options.schema(Self::SHAPE)
    }

    /// Shows the value to a validator. By default it shows nothing, and only replies are checked.
    fn visit(&self, validator: &mut Validator<'_>) {
        validator.opaque();
    }

    /// Runs the checks and refinements on a value that you built.
    ///
    /// # Errors
    ///
    /// Every issue of the value.
    fn validate(&self) -> Result<(), ValidationError> {
        let issues = issues_of(self, Scope::default());
        if issues.is_empty() { Ok(()) } else { Err(ValidationError::new(issues)) }
    }

    /// Finds the value in the text of a reply, mends what has only one reading, and validates it.
    ///
    /// # Errors
    ///
    /// Every issue of the value, or why the text holds none.
    fn from_reply(text: impl AsRef<str>) -> Result<Self, ValidationError>
    where
        Self: DeserializeOwned,
    {
        Self::from_reply_within(text.as_ref(), Limits::default())
    }

    /// Like [`from_reply`](Self::from_reply), with other limits of size and depth.
    ///
    /// # Errors
    ///
    /// As for `from_reply`.
    fn from_reply_within(text: &str, limits: Limits) -> Result<Self, ValidationError>
    where
        Self: DeserializeOwned,
    {
        let shape = Self::SHAPE.get();
        read(Reader { limits, ..Reader::plain(shape) }, Plan::of_type(shape), text)
    }

    /// Asks a model for a value of this type, and asks again until it is valid.
    ///
    /// Nothing is sent until the result is awaited or streamed.
    fn extract(client: &Client, messages: impl IntoMessages) -> Extract<Self>
    where
        Self: DeserializeOwned,
    {
        Extract::new(client, messages.into_messages())
    }

    /// Asks a model for a list of values of this type, and yields each as soon as it is written and valid.
    fn extract_each(client: &Client, messages: impl IntoMessages) -> ExtractEach<Self>
    where
        Self: DeserializeOwned,
    {
        ExtractEach::new(client, messages.into_messages())
    }

    /// Extracts a value from each input of an iterator or a stream, several at a time.
    #[cfg(feature = "many")]
    fn extract_many<K, I: crate::Inputs<K>>(client: &Client, inputs: I) -> crate::ExtractMany<Self, I::Stream>
    where
        Self: DeserializeOwned,
    {
        crate::ExtractMany::of(crate::extract::Subject::of(Self::SHAPE.get()), client, inputs.into_stream())
    }
}

pub(crate) fn read<T: Structured + DeserializeOwned>(
    reader: Reader<'_, '_>,
    plan: &Plan,
    text: &str,
) -> Result<T, ValidationError> {
    let mut value = None;
    let decode: Decode<'_> = &mut |json, scope| decode_into(&mut value, json, scope);
    if reader.read_fast(plan, text, decode).is_none()
        && let Some(error) = reader.read(text, &[], decode).error
    {
        return Err(error);
    }
    Ok(value.expect("a reading without issues has a value"))
}

fn issues_of<T: Structured + ?Sized>(value: &T, scope: Scope) -> Vec<Issue> {
    validate::visit(T::SHAPE, scope, &mut |validator| value.visit(validator))
}

/// All the code that reading adds for each type.
pub(crate) fn decode_into<T: Structured + DeserializeOwned>(
    slot: &mut Option<T>,
    json: &str,
    scope: Option<Scope>,
) -> Result<Vec<Issue>, serde_json::Error> {
    let value = slot.insert(from_json(json)?);
    Ok(scope.map(|scope| issues_of(value, scope)).unwrap_or_default())
}

/// A [`Confirm`](crate::shape::Confirm) that has `T`'s `Deserialize` judge each value.
///
/// With it, a refusal is an issue at the value's own path, beside all other issues.
pub fn decodes_as<T: DeserializeOwned>(json: &str) -> Vec<Refusal> {
    from_json::<T>(json).err().iter().map(Refusal::by_serde).collect()
}
