use std::borrow::Cow;
use std::fmt;
use std::sync::Arc;

/// One turn of a conversation.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Message {
    /// Who speaks.
    pub role: Role,
    /// What is said.
    pub parts: Vec<Part>,
    /// On the model's turn in a re-ask: the [`echo`](crate::providers::Reply::echo) of its reply.
    pub echo: Option<Arc<str>>,
}

/// Who speaks in a [`Message`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Role {
    /// Instructions.
    System,
    /// The user.
    User,
    /// The model.
    Assistant,
}

impl Role {
    /// `system`, `user` or `assistant`.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::System => "system",
            Self::User => "user",
            Self::Assistant => "assistant",
        }
    }
}

/// A piece of a [`Message`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Part {
    /// Text.
    Text(String),
    /// An image or a PDF.
    Media(Media),
}

/// An image or a PDF.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Media {
    /// Such as `image/png` or `application/pdf`.
    pub media_type: String,
    /// Where its content is.
    pub source: Source,
}

/// The content of [`Media`].
#[derive(Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum Source {
    /// The bytes of the file.
    Bytes(Arc<[u8]>),
    /// A URL that the provider fetches.
    Url(String),
}

impl fmt::Debug for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Bytes(bytes) => write!(f, "Bytes({} bytes)", bytes.len()),
            Self::Url(url) => f.debug_tuple("Url").field(url).finish(),
        }
    }
}

impl Media {
    /// Whether it is a PDF, and not an image.
    pub fn is_pdf(&self) -> bool {
        self.media_type.eq_ignore_ascii_case("application/pdf")
    }
}

impl Message {
    fn new(role: Role, text: String) -> Self {
        Self { role, parts: vec![Part::Text(text)], echo: None }
    }

    /// Instructions for the model.
    pub fn system(text: impl Into<String>) -> Self {
        Self::new(Role::System, text.into())
    }

    /// A turn of the user, such as the text to extract from.
    pub fn user(text: impl Into<String>) -> Self {
        Self::new(Role::User, text.into())
    }

    /// A turn of the model.
    pub fn assistant(text: impl Into<String>) -> Self {
        Self::new(Role::Assistant, text.into())
    }

    /// Adds an image of a type such as `image/png`.
    #[must_use]
    pub fn image(self, media_type: impl Into<String>, bytes: impl AsRef<[u8]>) -> Self {
        self.media(media_type.into(), Source::Bytes(bytes.as_ref().into()))
    }

    /// Adds an image that the provider fetches.
    #[must_use]
    pub fn image_url(self, media_type: impl Into<String>, url: impl Into<String>) -> Self {
        self.media(media_type.into(), Source::Url(url.into()))
    }

    /// Adds a PDF.
    #[must_use]
    pub fn pdf(self, bytes: impl AsRef<[u8]>) -> Self {
        self.image("application/pdf", bytes)
    }

    fn media(mut self, media_type: String, source: Source) -> Self {
        self.parts.retain(|part| !matches!(part, Part::Text(text) if text.is_empty()));
        self.parts.push(Part::Media(Media { media_type, source }));
        self
    }

    /// Its text parts, with a blank line between them.
    pub fn text(&self) -> Cow<'_, str> {
        let texts =
            self.parts.iter().filter_map(|part| if let Part::Text(text) = part { Some(text.as_str()) } else { None });
        match &self.parts[..] {
            [Part::Text(text)] => Cow::Borrowed(text),
            _ => Cow::Owned(texts.collect::<Vec<_>>().join("\n\n")),
        }
    }

    /// Whether it holds an image or a PDF.
    pub fn has_media(&self) -> bool {
        self.parts.iter().any(|part| matches!(part, Part::Media(_)))
    }
}

/// What [`extract`](crate::Structured::extract) takes: a string, a [`Message`], or a `Vec`, array
/// or slice of either. A string is a turn of the user.
pub trait IntoMessages {
    /// The conversation.
    fn into_messages(self) -> Vec<Message>;
}

macro_rules! single {
    ($($ty:ty: |$value:ident| $message:expr;)*) => {$(
        impl IntoMessages for $ty {
            fn into_messages(self) -> Vec<Message> {
                let $value = self;
                vec![$message]
            }
        }
    )*};
}

single! {
    Message: |message| message;
    &Message: |message| message.clone();
    String: |text| Message::user(text);
    &String: |text| Message::user(text);
    &str: |text| Message::user(text);
    Cow<'_, str>: |text| Message::user(text);
}

impl<M: IntoMessages> IntoMessages for Vec<M> {
    fn into_messages(self) -> Vec<Message> {
        self.into_iter().flat_map(M::into_messages).collect()
    }
}

impl<M: IntoMessages, const N: usize> IntoMessages for [M; N] {
    fn into_messages(self) -> Vec<Message> {
        Vec::from(self).into_messages()
    }
}

impl<M: IntoMessages + Clone> IntoMessages for &[M] {
    fn into_messages(self) -> Vec<Message> {
        self.to_vec().into_messages()
    }
}

impl<M: IntoMessages + Clone> IntoMessages for &Vec<M> {
    fn into_messages(self) -> Vec<Message> {
        self.as_slice().into_messages()
    }
}

impl<M: IntoMessages + Clone, const N: usize> IntoMessages for &[M; N] {
    fn into_messages(self) -> Vec<Message> {
        self.as_slice().into_messages()
    }
}
