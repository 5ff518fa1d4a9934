//! Has the examples in `docs/` compiled and run as doctests.

macro_rules! pages {
    ($($page:ident)*) => {$(
        #[doc = include_str!(concat!("../../docs/", stringify!($page), ".md"))]
        mod $page {}
    )*};
}

pages!(attributes errors flatten grounding local many options providers replies streaming testing tracing types);

#[cfg(all(feature = "blocking", feature = "dynamic", feature = "split"))]
mod optional {
    pages!(dynamic runtimes split);
}
