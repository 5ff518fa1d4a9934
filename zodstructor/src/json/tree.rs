//! A parsed text as a flat list of spans.

use std::borrow::Cow;
use std::ops::Range;

use super::string::unquote;
use super::{Parser, Progress, Sink, Type};

/// Any number of values from one text, which must be shorter than 4 GiB.
pub(crate) struct Tree<'t> {
    text: &'t str,
    nodes: Vec<Node>,
    unclosed: Vec<usize>,
}

#[derive(Clone, Copy)]
struct Node {
    ty: Type,
    verbatim: bool,
    start: u32,
    end: u32,
    /// The first node that is not inside this one.
    next: u32,
}

impl<'t> Tree<'t> {
    pub fn new(text: &'t str) -> Self {
        Self { text, nodes: Vec::with_capacity((text.len() / 6).min(1 << 16)), unclosed: Vec::new() }
    }

    /// Parses a text that holds one value and nothing else.
    pub fn parse(text: &'t str, max_depth: usize) -> Result<Self, Progress> {
        let (mut tree, mut parser) = (Self::new(text), Parser::new(0, max_depth));
        match parser.advance(text, true, &mut tree) {
            Progress::Done if text[parser.position()..].trim().is_empty() => Ok(tree),
            progress => Err(progress),
        }
    }

    /// Parses JSON that this crate wrote.
    pub fn of_valid(text: &'t str) -> Self {
        Self::parse(text, usize::MAX).expect("the text was written as JSON")
    }

    pub fn root(&self) -> Json<'_> {
        self.at(0)
    }

    pub fn at(&self, index: usize) -> Json<'_> {
        Json { tree: self, index }
    }

    /// The index that the next value will get.
    pub fn len(&self) -> usize {
        self.nodes.len()
    }

    pub fn truncate(&mut self, len: usize) {
        self.nodes.truncate(len);
        self.unclosed.clear();
    }

    /// Closes what a broken value left open, so that its sound members can be looked at.
    pub fn close_all(&mut self, end: usize) {
        while !self.unclosed.is_empty() {
            self.close(end);
        }
    }

    #[inline]
    #[allow(clippy::cast_possible_truncation, reason = "the text is shorter than 4 GiB")]
    fn push(&mut self, ty: Type, span: Range<usize>, verbatim: bool) {
        let next = self.nodes.len() as u32 + 1;
        self.nodes.push(Node { ty, verbatim, start: span.start as u32, end: span.end as u32, next });
    }
}

impl Sink for Tree<'_> {
    #[inline]
    fn open(&mut self, ty: Type, start: usize) {
        self.unclosed.push(self.nodes.len());
        self.push(ty, start..start, false);
    }

    #[inline]
    fn close(&mut self, end: usize) {
        let next = self.nodes.len() as u32;
        if let Some(index) = self.unclosed.pop() {
            (self.nodes[index].end, self.nodes[index].next) = (end as u32, next);
        }
    }

    #[inline]
    fn leaf(&mut self, ty: Type, span: Range<usize>, verbatim: bool) {
        self.push(ty, span, verbatim);
    }
}

/// One value or key in a [`Tree`].
#[derive(Clone, Copy)]
pub(crate) struct Json<'t> {
    tree: &'t Tree<'t>,
    index: usize,
}

impl<'t> Json<'t> {
    #[inline]
    fn node(self) -> &'t Node {
        &self.tree.nodes[self.index]
    }

    /// Differs for any two values of trees that are alive at once.
    pub fn id(self) -> usize {
        std::ptr::from_ref(self.node()).addr()
    }

    #[inline]
    pub fn ty(self) -> Type {
        self.node().ty
    }

    #[inline]
    pub fn span(self) -> Range<usize> {
        self.node().start as usize..self.node().end as usize
    }

    /// The value as it was written.
    #[inline]
    pub fn source(self) -> &'t str {
        &self.tree.text[self.span()]
    }

    /// Whether it is a string that JSON would write the same way.
    #[inline]
    pub fn is_verbatim(self) -> bool {
        self.node().verbatim
    }

    /// The value of a string, or the source of anything else. An error says what was expected.
    #[inline]
    pub fn try_text(self) -> Result<Cow<'t, str>, &'static str> {
        let source = self.source();
        match self.node() {
            Node { verbatim: true, .. } => Ok(Cow::Borrowed(&source[1..source.len() - 1])),
            Node { ty: Type::String, .. } => unquote(source),
            _ => Ok(Cow::Borrowed(source)),
        }
    }

    /// Like `try_text`, with the source for a string that has no single reading.
    #[inline]
    pub fn text(self) -> Cow<'t, str> {
        self.try_text().unwrap_or(Cow::Borrowed(self.source()))
    }

    /// The items of an array; for an object, its keys and values in turn.
    #[inline]
    pub fn items(self) -> impl Iterator<Item = Self> + Clone {
        let (tree, end) = (self.tree, self.node().next as usize);
        let within = move |index| (index < end).then_some(Self { tree, index });
        std::iter::successors(within(self.index + 1), move |item| within(item.node().next as usize))
    }

    /// The keys and values of an object; nothing for any other value.
    #[inline]
    pub fn members(self) -> impl Iterator<Item = (Self, Self)> + Clone {
        let mut items = self.items().take_while(move |_| self.ty() == Type::Object);
        std::iter::from_fn(move || items.next().zip(items.next()))
    }

    /// The number of items or members.
    pub fn len(self) -> usize {
        self.items().count() / if self.ty() == Type::Object { 2 } else { 1 }
    }

    pub fn is_container(self) -> bool {
        matches!(self.ty(), Type::Array | Type::Object)
    }

    pub fn get(self, key: &str) -> Option<Self> {
        self.members().find(|(name, _)| name.text() == key).map(|(_, value)| value)
    }

    /// The key and value of an object with exactly one member.
    pub fn only_member(self) -> Option<(Self, Self)> {
        let mut members = self.members();
        members.next().filter(|_| members.next().is_none())
    }

    /// The item of an array with exactly one.
    pub fn only_item(self) -> Option<Self> {
        let mut items = self.items();
        items.next().filter(|_| self.ty() == Type::Array && items.next().is_none())
    }
}
