//! What is extracted: a derived type, or a schema given at run time.

use std::sync::Arc;

use crate::reply::{Plan, Reader};
use crate::shape::Shape;
use crate::validate::Judge;

#[derive(Clone)]
pub(crate) struct Subject {
    pub shape: &'static Shape<'static>,
    pub plan: &'static Plan,
    pub judge: Option<&'static dyn Judge>,
    /// What a client knows the subject by.
    pub id: Id,
    /// Owns the shape, the plan and the judge of a run-time schema. They must not outlive this.
    _storage: Option<Arc<dyn Send + Sync>>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Id {
    Address(usize),
    /// The address of a run-time shape may be used again by another.
    #[cfg(feature = "dynamic")]
    Serial(u64),
}

impl Subject {
    pub fn of(shape: &'static Shape<'static>) -> Self {
        Self {
            shape,
            plan: Plan::of_type(shape),
            judge: None,
            id: Id::Address(std::ptr::from_ref(shape).addr()),
            _storage: None,
        }
    }

    /// A reader of plain JSON, with the default limits and no input.
    pub fn reader(&self) -> Reader<'static, 'static> {
        Reader { judge: self.judge, ..Reader::plain(self.shape) }
    }

    #[cfg(feature = "dynamic")]
    pub fn dynamic(
        shape: &'static Shape<'static>,
        plan: &'static Plan,
        judge: &'static dyn Judge,
        storage: Arc<dyn Send + Sync>,
    ) -> Self {
        static SERIAL: std::sync::atomic::AtomicU64 = std::sync::atomic::AtomicU64::new(0);
        let id = Id::Serial(SERIAL.fetch_add(1, std::sync::atomic::Ordering::Relaxed));
        Self { shape, plan, judge: Some(judge), id, _storage: Some(storage) }
    }
}
