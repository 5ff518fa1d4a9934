use crate::schema::Dialect;

/// How the model is held to the type.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Mode {
    /// The best mode that the provider, the model and the type allow.
    #[default]
    Auto,
    /// The provider's structured output.
    JsonSchema,
    /// The provider's JSON mode, with the type listed in the prompt.
    JsonObject,
    /// A forced call of one tool, whose arguments are the value.
    ToolCall,
    /// The type listed in the prompt, and nothing else.
    Prompt,
}

/// One way to ask a provider.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Route {
    /// Never [`Mode::Auto`].
    pub mode: Mode,
    /// The dialect of the schema.
    pub dialect: &'static Dialect,
    /// Whether the provider is asked to enforce the schema.
    pub strict: bool,
    /// Whether the provider shows the schema to the model. If not, the prompt lists the type.
    pub shows_schema: bool,
}

impl Route {
    /// [`Mode::Prompt`], which every provider has.
    pub const PROMPT: Self = Self::new(Mode::Prompt, &Dialect::GENERIC);
    /// [`Mode::JsonObject`].
    pub const JSON_OBJECT: Self = Self::new(Mode::JsonObject, &Dialect::OBJECT);

    /// A route on which the schema is neither enforced nor shown.
    pub const fn new(mode: Mode, dialect: &'static Dialect) -> Self {
        Self { mode, dialect, strict: false, shows_schema: false }
    }

    /// Asks the provider to enforce the schema.
    #[must_use]
    pub const fn strict(self) -> Self {
        Self { strict: true, ..self }
    }

    /// Says that the provider shows the schema to the model.
    #[must_use]
    pub const fn shown(self) -> Self {
        Self { shows_schema: true, ..self }
    }
}

/// The routes of a provider, best first. The default is [`Route::PROMPT`] alone.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Capabilities {
    pub(crate) routes: Vec<Route>,
}

impl Capabilities {
    /// These routes, followed by [`Route::PROMPT`] unless it is among them.
    pub fn new(routes: impl IntoIterator<Item = Route>) -> Self {
        let mut routes: Vec<_> = routes.into_iter().collect();
        if routes.iter().all(|route| route.mode != Mode::Prompt) {
            routes.push(Route::PROMPT);
        }
        Self { routes }
    }

    /// The routes, best first.
    pub fn routes(&self) -> &[Route] {
        &self.routes
    }
}

impl Default for Capabilities {
    fn default() -> Self {
        Self::new([])
    }
}
