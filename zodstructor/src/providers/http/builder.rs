//! The settings that all HTTP providers share.

/// Gives a provider, which has a field `http` and a method `send`, its builder and its `Provider` impl.
macro_rules! http_provider {
    ($provider:ident, home = $home:expr, unknown = $unknown:expr $(, $field:ident)*) => {
        impl $provider {
            /// The provider at its own address. The key may be empty for a server that needs none.
            pub fn new(key: impl AsRef<str>) -> Self {
                Self { http: $crate::providers::http::Http::new($home, key.as_ref()), $($field: Default::default()),* }
            }

            /// Sets the address, which ends with the version, as in `http://localhost:8080/v1`.
            ///
            /// A server that is not known by its host is not trusted to enforce a schema or to show it to the model.
            #[must_use]
            pub fn base_url(mut self, url: impl AsRef<str>) -> Self {
                self.http.set_base_url(url.as_ref());
                self
            }

            /// Says that the `base_url` set before this leads to the protocol's maker, through a proxy.
            #[must_use]
            pub fn gateway(mut self) -> Self {
                self.http.trust();
                self
            }

            /// Sets a header on every request. Its value is kept out of errors, as the key is.
            #[must_use]
            pub fn header(mut self, name: impl Into<String>, value: impl Into<String>) -> Self {
                self.http.add_header(name.into(), value.into());
                self
            }

            /// Sets a field of every request body. Objects are merged, and `null` removes a field.
            #[must_use]
            pub fn extra_body(mut self, key: impl Into<String>, value: impl Into<serde_json::Value>) -> Self {
                self.http.extra_body.push((key.into(), value.into()));
                self
            }

            /// Uses your own client. Build it with `redirect::Policy::none()`: reqwest would carry a
            /// key in `x-api-key` and the like to another host.
            #[cfg(not(target_family = "wasm"))]
            #[must_use]
            pub fn http_client(mut self, client: reqwest::Client) -> Self {
                self.http.connector = client.into();
                self
            }

            /// Sets how often one call is sent again after a fault of transport, a 429 or a 5xx. The default is 2.
            #[must_use]
            pub fn transport_retries(mut self, retries: u32) -> Self {
                self.http.transport_retries = retries;
                self
            }

            /// Sets how long one HTTP request may take. The default is 10 minutes.
            #[must_use]
            pub fn call_timeout(mut self, timeout: std::time::Duration) -> Self {
                self.http.call_timeout = timeout;
                self
            }

            /// Sets how long a stream may be silent once its answer has begun. The default is 2 minutes.
            #[must_use]
            pub fn stall_timeout(mut self, timeout: std::time::Duration) -> Self {
                self.http.stall_timeout = timeout;
                self
            }

            #[allow(dead_code)]
            pub(super) fn known_as(mut self, server: Option<&'static $crate::providers::servers::Server>) -> Self {
                self.http.server = server.or(self.http.server);
                self
            }
        }

        impl $crate::Provider for $provider {
            fn name(&self) -> &str {
                self.http.name()
            }

            fn capabilities(&self) -> $crate::providers::Capabilities {
                self.http.capabilities($unknown)
            }

            async fn complete(&self, request: &Request) -> Result<Reply, Error> {
                self.send(request, None).await
            }

            async fn stream(&self, request: &Request, deltas: &Deltas) -> Result<Reply, Error> {
                self.send(request, Some(deltas)).await
            }

            async fn models(&self) -> Result<Vec<String>, Error> {
                self.http.models().await
            }

            fn redact(&self, text: &mut String) {
                self.http.redact(text);
            }
        }
    };
}
pub(in crate::providers) use http_provider;
