//! Has the examples in `docs/` compiled and run as doctests.

macro_rules! pages {
    ($($page:ident)*) => {$(
        #[doc = include_str!(concat!("../../docs/", stringify!($page), ".md"))]
        mod $page {}
    )*};
}

pages!(attributes errors flatten local options providers replies streaming types);
#[cfg(feature = "dynamic")]
pages!(dynamic);
